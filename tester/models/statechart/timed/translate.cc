#include "tester/models/statechart/timed/translate.h"

#include <algorithm>
#include <map>
#include <memory>
#include <numeric>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "tester/models/statechart/core/doubts.h"
#include "tester/models/statechart/core/listeners.h"
#include "tester/models/statechart/core/tree.h"
#include "tester/models/statechart/steps/build.h"
#include "tester/models/statechart/steps/lower.h"
#include "tester/models/statechart/timed/automata.h"
#include "tester/models/statechart/timed/functions.h"
#include "tester/models/statechart/timed/inputs.h"
#include "tester/models/statechart/timed/outline.h"
#include "tester/models/statechart/timed/queries.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/status_macros.h"

namespace lockstep::statechart::timed {
namespace {

constexpr vclock::Duration kSecond = std::chrono::seconds(1);
constexpr int64_t kMostUnits = 1'000'000'000;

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
      if (time.unit / unit_ <= kMostUnits / std::max<int64_t>(LongestOf(program_, time), 1))
        continue;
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

absl::StatusOr<Translation> Translate(const Design& design, const Options& options) {
  const std::set<int> inner = InnerEvents(design, options.inputs);
  const Design apart = WithListenersApart(design, inner);
  ASSIGN_OR_RETURN(steps::Program program, steps::Lower(apart, {.delayed_copies = kDelayedCopies}));
  RETURN_IF_ERROR(CheckValues(apart, program, options.inputs));
  return Translator(apart, options, std::move(program)).Run(inner);
}

}  // namespace lockstep::statechart::timed
