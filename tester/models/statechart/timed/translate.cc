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
#include "tester/models/statechart/core/tree.h"
#include "tester/models/statechart/steps/build.h"
#include "tester/models/statechart/steps/formula.h"
#include "tester/models/statechart/steps/program.h"
#include "tester/models/statechart/timed/automata.h"
#include "tester/models/statechart/timed/functions.h"
#include "tester/models/statechart/timed/outline.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/status_macros.h"

namespace lockstep::statechart::timed {
namespace {

constexpr vclock::Duration kSecond = std::chrono::seconds(1);
constexpr int64_t kMostUnits = 1'000'000'000;

std::set<int> CellsSet(const Design& design, const steps::Program& program,
                       const std::vector<DeclaredInput>& inputs) {
  std::set<int> cells;
  for (const DeclaredInput& input : inputs) {
    if (input.values.empty()) continue;
    for (const auto& [cell, name] : VariableNames(design, program)) {
      if (std::ranges::count(input.values, name) > 0) cells.insert(cell);
    }
  }
  return cells;
}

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

// One for each timer.
std::vector<SetTime> SetTimes(const Design& design, const steps::Program& program,
                              const std::vector<DeclaredInput>& inputs) {
  const std::set<int> set = CellsSet(design, program, inputs);
  std::vector<SetTime> times;
  for (const steps::Timer& timer : program.timers) {
    SetTime& time = times.emplace_back();
    const Chart& chart = design.ChartOf(timer.object);
    for (const Transition& transition : chart.transitions) {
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
                         const std::vector<DeclaredInput>& inputs) {
  const std::set<int> set = CellsSet(design, program, inputs);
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
    status_.Update(absl::InvalidArgumentError(
        absl::StrCat(model.file, ": this design cannot be made into timed automata: ", message)));
  }
  void ReportUnsupported(text::Place place, absl::string_view feature) override {
    ReportInvalid(place, feature);
  }

  absl::Status status_;
};

struct ParsedQuery {
  model::Query::Kind kind = model::Query::Kind::kPossibly;
  steps::Term goal;  // As model::Query has it.
};

// Unless the query sees inside steps, the program learns to remember a goal that held in a
// transient state. An error has no place.
absl::StatusOr<ParsedQuery> ParseQuery(const Design& design, steps::Program& program,
                                       std::string query, bool sees_inside_steps) {
  RE2::GlobalReplace(&query, R"(("[^"]*"|'[^']*')|//.*|(?s:/\*.*?\*/))", R"(\1)");
  re2::StringPiece rest = query;
  const bool always = RE2::Consume(&rest, R"(\s*A\s*\[\s*\])");
  if (!always && !RE2::Consume(&rest, R"(\s*E\s*<\s*>)")) {
    return absl::InvalidArgumentError(
        "a query starts with E<> or A[], as in 'A[] not deadlock'; lockstep verify --ltl has more");
  }
  steps::NamedStates named;
  const steps::Term deadlock = steps::Read(kNone);  // It stands for the word, until it is replaced.
  ASSIGN_OR_RETURN(
      const steps::Formula condition,
      steps::ParseFormula({rest.data(), rest.size()}, design, program, deadlock, &named));
  if (condition.kind != steps::Formula::Kind::kAtom) {
    return absl::InvalidArgumentError(
        "it speaks of more than one moment, which needs lockstep verify --ltl");
  }
  const steps::Term wanted = always ? steps::Not(condition.atom) : condition.atom;
  steps::Term goal = steps::Replace(wanted, deadlock, steps::All({program.idle, program.stuck}));
  if (!sees_inside_steps) {
    // No design is deadlocked in the middle of a step.
    const steps::Term inside = steps::Replace(wanted, deadlock, steps::Number(0));
    goal = steps::Any({goal, steps::HeldInPassing(program, named, inside)});
  }
  return ParsedQuery{always ? model::Query::Kind::kAlways : model::Query::Kind::kPossibly,
                     std::move(goal)};
}

class Translator {
 public:
  Translator(const Design& design, const Options& options, steps::Program program)
      : design_(design),
        options_(options),
        program_(std::move(program)),
        set_times_(SetTimes(design, program_, options.inputs)),
        model_{.file = design.files.empty() ? "design" : design.files[0],
               .warnings = design.warnings} {
    model_.sources.push_back({model_.file, 0});
  }

  absl::StatusOr<Translation> Run(const std::set<int>& inner) && {
    RETURN_IF_ERROR(ChooseUnit());
    AddPorts(inner);
    std::vector<absl::StatusOr<ParsedQuery>> queries;  // First, since they may add to the program.
    for (const text::Source& query : options_.queries) {
      queries.push_back(
          ParseQuery(design_, program_, query.text, options_.queries_see_inside_steps));
    }
    Functions functions(builder_, program_, set_times_, VariableNames(design_, program_));
    const Wiring wiring = {ports_, Listens(), set_times_, unit_, options_.is_closed};
    model::Outline outline = OutlineOf(design_);
    outline.meanings = AddAutomata(design_, program_, wiring, functions, builder_);
    for (size_t i = 0; i < queries.size(); ++i)
      AddQuery(options_.queries[i], queries[i], functions);
    outline.active = ActiveStates(functions);
    outline.listens = builder_.Compile(functions.Holds(wiring.listens));
    RETURN_IF_ERROR(builder_.status());

    outline.units_per_second = kSecond / unit_;
    outline.missing_action = DoubtAboutActions(design_, {}, ValuesOfInputs());
    outline.unread_actions = UnreadActionsOf(design_, ports_);
    outline.doubtful_guards = DoubtAboutAssuming(design_);
    model_.outline = std::make_shared<const model::Outline>(std::move(outline));
    return Translation{std::move(model_), unit_, std::move(ports_)};
  }

 private:
  absl::Status ChooseUnit() {
    for (const steps::Timer& timer : program_.timers) {
      unit_ = vclock::Duration(std::gcd(unit_.count(), timer.time.count()));
    }
    for (const SetTime& time : set_times_) {
      unit_ = vclock::Duration(std::gcd(unit_.count(), time.unit.count()));
    }
    for (int timer = 0; timer < std::ssize(set_times_); ++timer) {
      const SetTime& time = set_times_[timer];
      if (time.cell == kNone) continue;
      if (time.unit / unit_ <= kMostUnits / std::max<int64_t>(time.longest, 1)) continue;
      return absl::InvalidArgumentError(absl::StrCat(
          model_.file, ": ", TimerName(design_, program_.timers[timer]), " can be more than ",
          kMostUnits, " times ", vclock::FormatDuration(unit_),
          ", the step that the design's times need; give its ", "variable a smaller range"));
    }
    for (const steps::Timer& timer : program_.timers) {
      if (timer.time / unit_ <= kMostUnits) continue;
      return absl::InvalidArgumentError(
          absl::StrCat(model_.file, ": the time ", vclock::FormatDuration(timer.time),
                       " is more than ", kMostUnits, " times ", vclock::FormatDuration(unit_),
                       ", the step that the design's times need"));
    }
    return absl::OkStatus();
  }

  std::set<std::string> ValuesOfInputs() const {
    std::set<std::string> names;
    for (const DeclaredInput& input : options_.inputs) {
      for (const std::string& value : input.values)
        names.insert(value.substr(value.rfind('.') + 1));
    }
    return names;
  }

  steps::Term Listens() const {
    std::map<std::pair<int, int>, std::vector<steps::Term>> copies;
    for (const steps::Timer& timer : program_.timers) {
      if (timer.delayed == kNone || !options_.spares_delayed_sends) continue;
      copies[{timer.object, timer.delayed}].push_back(steps::Read(timer.cell));
    }
    std::vector<steps::Term> full;
    full.reserve(copies.size());
    for (auto& [send, running] : copies) full.push_back(steps::All(std::move(running)));
    return steps::Not(steps::Any(std::move(full)));
  }

  // Events whose names can be labels as they are choose first.
  void AddPorts(const std::set<int>& inner) {
    for (const bool is_input : {true, false}) {
      for (int event = 0; const Event& one : design_.events) {
        if (is_input ? one.from_outside && !inner.contains(event) : one.to_outside) {
          ports_.push_back({event, is_input, text::OneLine(one.name)});
          builder_.AddChannel({});
        }
        ++event;
      }
    }
    std::set<std::string> taken;
    for (const bool as_they_are : {true, false}) {
      for (size_t port = 0; port < ports_.size(); ++port) {
        std::string name = LabelOf(ports_[port].name);
        if ((name == ports_[port].name) != as_they_are) continue;
        while (name.empty() || !taken.insert(name).second) name += '_';
        model_.channels[port].name = name;
      }
    }
  }

  void AddQuery(const text::Source& written, const absl::StatusOr<ParsedQuery>& parsed,
                Functions& functions) {
    model::Query& query = model_.queries.emplace_back(model::Query{text::OneLine(written.text)});
    if (!parsed.ok()) {
      query.status = absl::InvalidArgumentError(
          text::PointAt({written.file, written.first_line}, 0, parsed.status().message()) +
          "\n    " + query.text);
      return;
    }
    query.kind = parsed->kind;
    const model::Term* goal = functions.Holds(parsed->goal);
    if (!options_.queries_see_inside_steps) {
      goal = builder_.terms.Make(model::Term::Kind::kAnd, {}, {IsBetweenSteps(builder_), goal});
    }
    builder_.SetGoal(query, goal);
  }

  std::vector<std::vector<model::Code>> ActiveStates(Functions& functions) {
    std::vector<std::vector<model::Code>> active(design_.objects.size());
    for (int object = 0; object < std::ssize(active); ++object) {
      for (int vertex = 0; const Vertex& one : design_.ChartOf(object).vertices) {
        const steps::Term& term = program_.objects[object].active[vertex++];
        active[object].push_back(builder_.Compile(IsState(one) ? functions.Holds(term) : nullptr));
      }
    }
    return active;
  }

  const Design& design_;
  const Options& options_;
  steps::Program program_;
  std::vector<SetTime> set_times_;
  vclock::Duration unit_ = kSecond;
  std::vector<Port> ports_;
  model::Model model_;
  DesignBuilder builder_{model_};
};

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

absl::StatusOr<Translation> Translate(const Design& design, const Options& options) {
  const std::set<int> inner = InnerEvents(design, options.inputs);
  const Design apart = WithListenersApart(design, inner);
  ASSIGN_OR_RETURN(steps::Program program, steps::Lower(apart));
  RETURN_IF_ERROR(CheckValues(apart, program, options.inputs));
  return Translator(apart, options, std::move(program)).Run(inner);
}

}  // namespace lockstep::statechart::timed
