#include "tester/models/statechart/timed/translate.h"

#include <algorithm>
#include <map>
#include <memory>
#include <numeric>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "tester/models/statechart/core/listeners.h"
#include "tester/models/statechart/core/tree.h"
#include "tester/models/statechart/steps/build.h"
#include "tester/models/statechart/steps/lower.h"
#include "tester/models/statechart/timed/automata.h"
#include "tester/models/statechart/timed/functions.h"
#include "tester/models/statechart/timed/inputs.h"
#include "tester/models/statechart/timed/outline.h"
#include "tester/models/statechart/timed/queries.h"
#include "tester/models/statechart/timed/unread_actions.h"
#include "tester/models/statechart/verify/doubts.h"
#include "tester/models/timed/uppaal/reader.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/status_macros.h"

namespace lockstep::statechart::timed {
namespace {

constexpr vclock::Duration kSecond = std::chrono::seconds(1);
constexpr int64_t kMostUnits = 1'000'000'000;

// What the reader says about the text that we printed, without the place in that text.
std::string Complaint(const absl::Status& status) {
  const absl::string_view line = status.message().substr(0, status.message().find('\n'));
  return std::string(line.substr(line.find(": ") + 2));
}

class Translator {
 public:
  Translator(const Design& design, const Options& options, steps::Program program,
             std::set<int> inner)
      : design_(design),
        options_(options),
        program_(std::move(program)),
        inner_(std::move(inner)),
        set_times_(SetTimes(design, program_, options.inputs)) {}

  absl::StatusOr<Translation> Run() && {
    RETURN_IF_ERROR(ChooseUnit());
    for (const bool is_input : {true, false}) {
      for (int event = 0; const Event& one : design_.events) {
        if (is_input ? one.from_outside && !inner_.contains(event) : one.to_outside)
          ports_.push_back({event, is_input, OneLine(one.name)});
        ++event;
      }
    }
    std::vector<std::string> queries = Queries();  // They may add to the program.
    const Automata automata =
        PrintAutomata(program_, {ports_, Listens(), set_times_, unit_, options_.is_closed});
    absl::StatusOr<model::Model> read =
        uppaal::ReadModel(automata.text, "automata", {.queries = std::move(queries)});
    if (!read.ok()) {
      return absl::InvalidArgumentError(absl::StrCat(
          File(), ": this design cannot be made into timed automata: ", Complaint(read.status())));
    }
    model_ = *std::move(read);
    model_.file = File();
    model_.warnings = design_.warnings;
    model::Outline outline = OutlineOf(design_);
    outline.units_per_second = kSecond / unit_;
    outline.missing_action = verify::DoubtAboutActions(design_, {}, ValuesOfInputs());
    outline.unread_actions = UnreadActionsOf(design_, ports_);
    outline.doubtful_guards = verify::DoubtAboutAssuming(design_);
    TakeActiveStates(outline);
    PlaceFailures();
    RestoreQueries();
    NameData();
    NameChannels();
    for (const Deeds& deeds : automata.deeds) {
      outline.meanings.push_back({deeds.transitions, EventOf(deeds)});
    }
    model_.outline = std::make_shared<const model::Outline>(std::move(outline));
    return Translation{std::move(model_), unit_, std::move(ports_)};
  }

 private:
  std::string File() const { return design_.files.empty() ? "design" : design_.files[0]; }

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
          File(), ": ", TimerName(timer), " can be more than ", kMostUnits, " times ",
          vclock::FormatDuration(unit_), ", the step that the design's times need; give its ",
          "variable a smaller range"));
    }
    for (const steps::Timer& timer : program_.timers) {
      if (timer.time / unit_ <= kMostUnits) continue;
      return absl::InvalidArgumentError(absl::StrCat(
          File(), ": the time ", vclock::FormatDuration(timer.time), " is more than ", kMostUnits,
          " times ", vclock::FormatDuration(unit_), ", the step that the design's times need"));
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

  // The caller's, one for each state, and one for Listens(): the way to have a test compiled.
  std::vector<std::string> Queries() {
    std::vector<std::string> queries;
    for (const model::Source& query : options_.queries) {
      const absl::StatusOr<std::string> rewritten =
          RewriteQuery(design_, program_, query.text, options_.queries_see_inside_steps);
      query_errors_.emplace_back(rewritten.status().message());
      queries.push_back(rewritten.value_or("E<> true"));
    }
    for (int object = 0; object < std::ssize(design_.objects); ++object) {
      for (int vertex = 0; const Vertex& one : design_.ChartOf(object).vertices) {
        if (IsState(one))
          queries.push_back("E<> " + Print(program_.objects[object].active[vertex]));
        ++vertex;
      }
    }
    queries.push_back("E<> " + Print(Listens()));
    return queries;
  }

  void TakeActiveStates(model::Outline& outline) {
    size_t query = options_.queries.size();
    for (int object = 0; object < std::ssize(design_.objects); ++object) {
      std::vector<model::Code>& active = outline.active.emplace_back();
      for (const Vertex& vertex : design_.ChartOf(object).vertices) {
        active.push_back(IsState(vertex) ? model_.queries[query++].goal : model::Code());
      }
    }
    outline.listens = model_.queries[query].goal;
    model_.queries.resize(options_.queries.size());
  }

  // No message may point into text that the designer has never seen.
  void PlaceFailures() {
    model::Program& code = model_.program;
    const size_t printed = model_.sources.size();
    for (size_t i = 0; i < code.instructions.size(); ++i) {
      model::Place& place = code.places[i];
      if (code.instructions[i].op != model::Op::kFail) continue;
      const model::Source& source = model_.sources[place.source];
      const int line = model::LineAt(source, place.offset);
      if (source.first_line == 0 || line > std::ssize(program_.faults)) continue;
      const steps::Fault& fault = program_.faults[line - 1];
      code.instructions[i].a = static_cast<int32_t>(code.messages.size());
      code.messages.push_back(absl::StrCat(
          fault.kind == steps::Fault::Kind::kLimit ? "too large: " : "a fault of the design: ",
          OneLine(fault.about)));
      place = {static_cast<int32_t>(model_.sources.size())};
      model_.sources.push_back({fault.place.empty() ? File() : fault.place, 0});
    }
    for (model::Source& source : std::span(model_.sources).first(printed)) {
      source = {source.first_line == 0 ? "query" : File(), 0};
    }
  }

  void RestoreQueries() {
    for (size_t i = 0; i < options_.queries.size(); ++i) {
      const model::Source& written = options_.queries[i];
      model::Query& query = model_.queries[i];
      query.text = OneLine(written.text);
      if (query_errors_[i].empty()) continue;
      query.status = absl::InvalidArgumentError(
          model::PointAt({written.file, written.first_line}, 0, query_errors_[i]) + "\n    " +
          query.text);
    }
  }

  std::string TimerName(int number) const {
    const steps::Timer& timer = program_.timers[number];
    const Chart& chart = design_.ChartOf(timer.object);
    const std::string own =
        timer.delayed == kNone
            ? absl::StrCat(chart.vertices[timer.state].label, ".", timer.about)
            : absl::StrCat("delay(", design_.events[chart.delayed_sends[timer.delayed].event].name,
                           ")");
    return OneLine(absl::StrCat(design_.objects[timer.object].name, ".", own));
  }

  void NameData() {
    const std::map<int, std::string> names = VariableNames(design_, program_);
    for (int cell = 0; cell < std::ssize(model_.variables); ++cell) {
      model::Variable& variable = model_.variables[cell];
      if (cell < std::ssize(program_.cells)) variable.name = program_.cells[cell].name;
      if (names.contains(cell)) {
        variable.name = names.at(cell);
      } else {
        variable = {"(" + variable.name + ")", variable.range, variable.initial, /*process=*/0};
      }
    }
    for (int timer = 0; timer < std::ssize(program_.timers); ++timer) {
      model_.clocks[timer + 1].name = TimerName(timer);
    }
  }

  // Events whose names can be labels as they are choose first.
  void NameChannels() {
    for (model::Channel& channel : model_.channels) channel.name = "(" + channel.name + ")";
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

  std::string EventOf(const Deeds& deeds) const {
    if (deeds.timer != kNone) return "timeout " + TimerName(deeds.timer);
    if (deeds.inner_event != kNone) return OneLine(design_.events[deeds.inner_event].name);
    if (deeds.port == kNone) return "";
    return (ports_[deeds.port].is_input ? "input " : "output ") + model_.channels[deeds.port].name;
  }

  const Design& design_;
  const Options& options_;
  steps::Program program_;
  std::set<int> inner_;
  std::vector<SetTime> set_times_;
  vclock::Duration unit_ = kSecond;
  std::vector<Port> ports_;
  std::vector<std::string> query_errors_;  // Empty for a query that can be read.
  model::Model model_;
};

}  // namespace

absl::StatusOr<Translation> Translate(const Design& design, const Options& options) {
  std::set<int> inner = InnerEvents(design, options.inputs);
  const Design apart = WithListenersApart(design, inner);
  ASSIGN_OR_RETURN(steps::Program program, steps::Lower(apart, {.delayed_copies = kDelayedCopies}));
  RETURN_IF_ERROR(CheckValues(apart, program, options.inputs));
  return Translator(apart, options, std::move(program), std::move(inner)).Run();
}

}  // namespace lockstep::statechart::timed
