#include "tester/models/statechart/timed/translate.h"

#include <algorithm>
#include <map>
#include <memory>
#include <numeric>
#include <set>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "re2/re2.h"
#include "tester/models/statechart/core/compile.h"
#include "tester/models/statechart/core/doubts.h"
#include "tester/models/statechart/core/hierarchy.h"
#include "tester/models/statechart/core/names.h"
#include "tester/models/statechart/steps/build.h"
#include "tester/models/statechart/steps/formula.h"
#include "tester/models/statechart/steps/program.h"
#include "tester/models/statechart/timed/automata.h"
#include "tester/models/statechart/timed/outline.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/errors.h"

namespace lockstep::statechart::timed {
namespace {

constexpr vclock::Duration kSecond = std::chrono::seconds(1);
constexpr int64_t kMostUnits = 1'000'000'000;

// The name of an event as a log can have it.
std::string LabelOf(const std::string& name) {
  std::string label = text::OneLine(name);
  std::ranges::replace_if(
      label, [](char letter) { return absl::StrContains(" []();,#", letter); }, '_');
  return label;
}

// The made-up events that no input declares. They happen inside the program, unseen.
std::set<int> InnerEvents(const Design& design, const std::vector<DeclaredInput>& inputs) {
  std::set<int> inner = MadeUpEvents(design);
  std::erase_if(inner, [&](int event) {
    return std::ranges::any_of(
        inputs, [&](const DeclaredInput& one) { return Declares(design, one, event); });
  });
  return inner;
}

// One for each timer. `set` has the cells that inputs set.
std::vector<SetTime> SetTimes(const Design& design, const steps::Program& program,
                              const std::set<int>& set) {
  std::vector<SetTime> times;
  for (const steps::Timer& timer : program.timers) {
    SetTime& time = times.emplace_back();
    for (const Transition& transition : design.ChartOf(timer.object).transitions) {
      for (const Trigger& trigger : transition.triggers) {
        if (trigger.variable == kNone || TimerText(trigger) != timer.about) continue;
        const int cell = program.objects[timer.object].variables[trigger.variable];
        if (!set.contains(cell)) continue;
        time = {cell, trigger.unit, std::max<int64_t>(program.cells[cell].high, 0)};
      }
    }
  }
  return times;
}

// A tester draws from a variable's whole range, so it cannot set an enumeration that has gaps.
absl::Status CheckValues(const Design& design, const steps::Program& program,
                         const std::set<int>& set) {
  for (size_t i = 0; i < design.variables.size(); ++i) {
    const Variable& variable = design.variables[i];
    const std::set<int64_t> values(variable.literals.begin(), variable.literals.end());
    if (values.empty() || std::ssize(values) > variable.high - variable.low) continue;
    for (const steps::ObjectView& object : program.objects) {
      if (!set.contains(object.variables[i])) continue;
      return ErrorAt(variable.place,
                     "an input cannot set " + Excerpt(variable.name) +
                         ", since the values of its literals have gaps; to have any number sent, "
                         "give it a range in a system file");
    }
  }
  return absl::OkStatus();
}

// A design that compiles can only be too large, and for that no place in it is to blame.
class DesignBuilder final : public model::Builder {
 public:
  using Builder::Builder;

  bool ok() const override { return status_.ok(); }
  const absl::Status& status() const { return status_; }

 private:
  void ReportInvalid(text::Place /*place*/, absl::string_view message) override {
    status_.Update(
        Invalid(model.file, ": this design cannot be made into timed automata: ", message));
  }
  void ReportUnsupported(text::Place place, absl::string_view feature) override {
    ReportInvalid(place, feature);
  }

  absl::Status status_;
};

// Gives `query` its kind, and returns its goal. Unless it sees inside steps, the program learns to
// remember a goal that held in a transient state. An error has no place.
absl::StatusOr<steps::Term> ParseQuery(const Design& design, steps::Program& program,
                                       std::string text, bool sees_inside_steps,
                                       model::Query& query) {
  RE2::GlobalReplace(&text, R"(("[^"]*"|'[^']*')|//.*|(?s:/\*.*?\*/))", R"(\1)");
  re2::StringPiece rest = text;
  const bool always = RE2::Consume(&rest, R"(\s*A\s*\[\s*\])");
  if (!always && !RE2::Consume(&rest, R"(\s*E\s*<\s*>)")) {
    return Invalid(
        "a query starts with E<> or A[], as in 'A[] not deadlock'; lockstep verify --ltl has more");
  }
  steps::NamedStates named;
  const steps::Term deadlock = steps::Read(kNone);  // It stands for the word, until it is replaced.
  ASSIGN_OR_RETURN(
      const steps::Formula condition,
      steps::ParseFormula({rest.data(), rest.size()}, design, program, named, deadlock));
  if (condition.kind != steps::Formula::Kind::kAtom) {
    return Invalid("it speaks of more than one moment, which needs lockstep verify --ltl");
  }
  query.kind = always ? model::Query::Kind::kAlways : model::Query::Kind::kPossibly;
  const steps::Term wanted = always ? steps::Not(condition.atom) : condition.atom;
  const steps::Term goal = Replace(wanted, deadlock, steps::All({program.idle, program.stuck}));
  if (sees_inside_steps) return goal;

  // No design is deadlocked in the middle of a step.
  const steps::Term inside = Replace(wanted, deadlock, steps::Number(0));
  return steps::Any({goal, HeldInPassing(program, named, inside)});
}

// The longest that divides a second and every time that a timer can have.
absl::StatusOr<vclock::Duration> UnitOf(const steps::Program& program,
                                        const std::vector<SetTime>& set_times,
                                        const std::string& file) {
  vclock::Duration unit = kSecond;
  for (size_t i = 0; i < set_times.size(); ++i) {
    const int64_t own = std::gcd(program.timers[i].time.count(), set_times[i].unit.count());
    unit = vclock::Duration(std::gcd(unit.count(), own));
  }
  const std::string too_long =
      absl::StrCat("more than ", kMostUnits, " times ", vclock::FormatDuration(unit),
                   ", the step that the design's times need");
  for (size_t i = 0; i < set_times.size(); ++i) {
    if (set_times[i].unit / unit <= kMostUnits / std::max<int64_t>(set_times[i].longest, 1))
      continue;
    return Invalid(file, ": ", program.timers[i].label, " can be ", too_long,
                   "; give its variable a smaller range");
  }
  for (const steps::Timer& timer : program.timers) {
    if (timer.time / unit <= kMostUnits) continue;
    return Invalid(file, ": the time ", vclock::FormatDuration(timer.time), " is ", too_long);
  }
  return unit;
}

// Events whose names can be labels as they are choose first.
std::vector<Port> AddPorts(const Design& design, const std::set<int>& inner,
                           model::Builder& builder) {
  std::vector<Port> ports;
  for (const bool is_input : {true, false}) {
    for (int event = 0; event < std::ssize(design.events); ++event) {
      const Event& one = design.events[event];
      if (is_input ? !one.from_outside || inner.contains(event) : !one.to_outside) continue;
      ports.push_back({event, is_input, text::OneLine(one.name)});
      builder.AddChannel({});
    }
  }
  std::set<std::string> taken;
  for (const bool as_they_are : {true, false}) {
    for (size_t port = 0; port < ports.size(); ++port) {
      std::string name = LabelOf(ports[port].name);
      if ((name == ports[port].name) != as_they_are) continue;
      while (name.empty() || !taken.insert(name).second) name += '_';
      builder.model.channels[port].name = name;
    }
  }
  return ports;
}

}  // namespace

bool Declares(const Design& design, const DeclaredInput& input, int event) {
  if (const int named = FindNamed(design.events, input.channel); named != kNone) {
    return named == event;
  }

  // A label that is taken gets underscores at its end.
  const std::string label = LabelOf(design.events[event].name);
  return input.channel == text::OneLine(design.events[event].name) ||
         (input.channel.starts_with(label) &&
          input.channel.find_first_not_of('_', label.size()) == std::string::npos);
}

absl::StatusOr<Translation> Translate(const Design& compiled, const Options& options) {
  const std::set<int> inner = InnerEvents(compiled, options.inputs);
  const Design design = WithListenersApart(compiled, inner);
  ASSIGN_OR_RETURN(steps::Program program, steps::Lower(design));
  const std::map<int, std::string> names = VariableNames(design, program);
  std::set<int> set_cells;
  std::set<std::string> set_variables;  // Without their objects.
  for (const DeclaredInput& input : options.inputs) {
    for (const std::string& value : input.values) {
      set_variables.insert(value.substr(value.rfind('.') + 1));
      for (const auto& [cell, name] : names) {
        if (name == value) set_cells.insert(cell);
      }
    }
  }
  RETURN_IF_ERROR(CheckValues(design, program, set_cells));

  const std::string file = design.files.empty() ? "design" : design.files[0];
  model::Model model = {.file = file, .warnings = design.warnings};
  model.sources.push_back({file, 0});
  DesignBuilder builder(model);
  Wiring wiring = {options, AddPorts(design, inner, builder), SetTimes(design, program, set_cells)};
  ASSIGN_OR_RETURN(wiring.unit, UnitOf(program, wiring.set_times, file));

  // Queries come first, since they add to the program.
  for (const text::Source& written : options.queries) {
    model::Query& query = model.queries.emplace_back(model::Query{text::OneLine(written.text)});
    const absl::StatusOr<steps::Term> goal =
        ParseQuery(design, program, written.text, options.queries_see_inside_steps, query);
    if (goal.ok()) {
      wiring.goals[model.queries.size() - 1] = *goal;
    } else {
      query.status =
          Invalid(text::PointAt({written.file, written.first_line}, 0, goal.status().message()) +
                  "\n    " + query.text);
    }
  }
  model::Outline outline = OutlineOf(design);
  AddAutomata(design, program, wiring, builder, outline);
  RETURN_IF_ERROR(builder.status());

  outline.units_per_second = kSecond / wiring.unit;
  outline.missing_action = DoubtAboutActions(design, {}, set_variables);
  outline.unread_actions = UnreadActionsOf(design, wiring.ports);
  outline.doubtful_guards = DoubtAboutAssuming(design);
  model.outline = std::make_shared<const model::Outline>(std::move(outline));
  return Translation{std::move(model), wiring.unit, std::move(wiring.ports)};
}

}  // namespace lockstep::statechart::timed
