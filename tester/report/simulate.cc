#include "tester/report/simulate.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <span>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "tester/report/format.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/terminal.h"

namespace lockstep::report {
namespace {

using absl::StrCat;
using statechart::Chart;
using statechart::Design;
using statechart::kNone;
using statechart::Lifecycle;
using statechart::Occurrence;
using statechart::PlayedTurn;
using statechart::StepRecord;
using statechart::Stimulus;
using statechart::VariableValue;
using vclock::OnOneLine;
using Phrases = std::vector<std::string>;

// The names in a turn.
struct Namer {
  const std::string& Object(int object) const { return design.objects[object].name; }
  const std::string& Event(int event) const { return design.events[event].name; }
  const std::string& Vertex(int object, int vertex) const {
    return simulator.ChartOf(object).vertices[vertex].label;
  }

  Phrases Vertices(int object, const std::vector<int>& vertices) const {
    return Map(vertices, [&](int vertex) { return Vertex(object, vertex); });
  }

  Phrases Leaves(int object) const {
    return Vertices(object, simulator.ActiveLeaves(played.state, object));
  }

  Phrases Deferred(int object) const {
    return Map(played.state.objects[object].deferred, [&](int event) { return Event(event); });
  }

  // An object is named only if there are several.
  std::string Qualified(int object, const char* separator, const std::string& text) const {
    return object == kNone || design.objects.size() == 1 ? text : Object(object) + separator + text;
  }

  std::string Variable(const VariableValue& it) const {
    return Qualified(it.object, ".", design.variables[it.variable].name);
  }

  std::string StimulusOf(const StepRecord& step) const {
    const auto [kind, object, index, event, queue] = step.stimulus;
    switch (kind) {
      case Stimulus::Kind::kStart:
      case Stimulus::Kind::kCreated:
        return "start";
      case Stimulus::Kind::kCompletion:
        return Vertex(object, index) + " is complete";
      case Stimulus::Kind::kChange:
        return simulator.HierarchyOf(object).watches[index].text;
      case Stimulus::Kind::kTimer:
        return simulator.HierarchyOf(object).timers[index].text;
      case Stimulus::Kind::kReleased:
        return "deferred " + Event(event);
      case Stimulus::Kind::kDelayed:
        return "delayed " + Event(event);
      default:
        return Event(event);
    }
  }

  // Empty for what the text leaves out.
  std::string Phrase(const Occurrence& it) const {
    switch (it.kind) {
      case Occurrence::Kind::kTook: {
        const Chart& chart = simulator.ChartOf(it.object);
        const statechart::Transition& arrow = chart.transitions[it.index];
        if (chart.vertices[arrow.source].kind == statechart::Vertex::Kind::kInitial) return "";
        if (arrow.targets.empty()) return "stays in " + Vertex(it.object, arrow.source);
        return StrCat(Vertex(it.object, arrow.source), " -> ",
                      absl::StrJoin(Vertices(it.object, arrow.targets), " and "));
      }
      case Occurrence::Kind::kSent:
        if (it.other == kNone) return "broadcasts " + Event(it.index);
        return StrCat("sends ", Event(it.index), " to ",
                      it.other == it.object ? "itself" : Object(it.other));
      case Occurrence::Kind::kOutput:
        return "outputs " + Event(it.index);
      case Occurrence::Kind::kDeferred:
        return "defers it";
      case Occurrence::Kind::kIgnored:
        return "ignores it";
      case Occurrence::Kind::kAssumed:
        return StrCat("assumes [", design.free_guards[it.index].text, "] is ",
                      it.other != 0 ? "true" : "false");
      case Occurrence::Kind::kCreated:
        return "creates " + Object(it.index);
      case Occurrence::Kind::kMoved:
        return StrCat("moves ", Object(it.index), " to ", design.queues[it.other].name);
      case Occurrence::Kind::kFinished:
        return "finishes";
      default:
        return "";
    }
  }

  // The JSON of an occurrence, after its object and its kind.
  Json Details(const Occurrence& it) const {
    switch (it.kind) {
      case Occurrence::Kind::kTook: {
        const statechart::Transition& arrow = simulator.ChartOf(it.object).transitions[it.index];
        return {{"source", Vertex(it.object, arrow.source)},
                {"targets", Vertices(it.object, arrow.targets)},
                {"place", arrow.place}};
      }
      case Occurrence::Kind::kEntered:
      case Occurrence::Kind::kLeft:
        return {{"state", Vertex(it.object, it.index)}};
      case Occurrence::Kind::kSent:
        return {{"event", Event(it.index)},
                {"to", it.other == kNone ? Json() : Json(Object(it.other))}};
      case Occurrence::Kind::kAssumed:
        return {{"guard", design.free_guards[it.index].text}, {"value", it.other != 0}};
      case Occurrence::Kind::kCreated:
        return {{"created", Object(it.index)}};
      case Occurrence::Kind::kMoved:
        return {{"moved", Object(it.index)}, {"to", design.queues[it.other].name}};
      case Occurrence::Kind::kFinished:
        return Json::object();
      default:
        return {{"event", Event(it.index)}};
    }
  }

  Phrases Assignments(const std::vector<VariableValue>& values) const {
    return Map(values,
               [&](const VariableValue& it) { return StrCat(Variable(it), "=", it.value); });
  }

  Json AsJson(const std::vector<VariableValue>& values) const {
    Json json = Json::object();
    for (const VariableValue& it : values) json[Variable(it)] = it.value;
    return json;
  }

  const PlayedTurn& played;
  const statechart::Simulator& simulator = played.simulator;
  const Design& design = simulator.design();
};

// A turn that was cut short mostly repeats itself.
std::span<const StepRecord> ShownSteps(const statechart::Turn& turn) {
  constexpr size_t kEnoughToSeeALoop = 20;
  const size_t most = turn.is_cut_short() ? kEnoughToSeeALoop : SIZE_MAX;
  return std::span(turn.steps).first(std::min(most, turn.steps.size()));
}

std::string Line(vclock::Duration time, const std::string& text) {
  return absl::StrFormat("    at %-7s %s\n", vclock::FormatDuration(time), OnOneLine(text));
}

std::string StepAsText(const Namer& names, const StepRecord& step) {
  Phrases parts;
  int actor = kNone;
  for (const Occurrence& occurrence : step.occurrences) {
    const std::string phrase = names.Phrase(occurrence);
    if (phrase.empty()) continue;
    if (std::exchange(actor, occurrence.object) == occurrence.object) {
      absl::StrAppend(&parts.back(), ", ", phrase);
    } else {
      parts.push_back(names.Qualified(actor, ": ", phrase));
    }
  }
  if (!step.changes.empty()) parts.push_back(absl::StrJoin(names.Assignments(step.changes), " "));
  const Stimulus::Kind kind = step.stimulus.kind;
  if (parts.empty() && (kind == Stimulus::Kind::kStart || kind == Stimulus::Kind::kCreated))
    return "";
  if (parts.empty()) parts.push_back(names.Qualified(step.stimulus.object, ": ", "no transition"));
  return Line(step.time, StrCat(names.StimulusOf(step), ": ", absl::StrJoin(parts, "; ")));
}

std::string TurnAsText(const PlayedTurn& played) {
  const Namer names = {played};
  std::string text;
  for (const StepRecord& step : ShownSteps(played.turn)) text += StepAsText(names, step);
  if (played.turn.ends_run()) return text;
  Phrases states;
  Phrases remarks;
  for (int object = 0; object < std::ssize(played.state.objects); ++object) {
    for (const std::string& leaf : names.Leaves(object)) {
      states.push_back(names.Qualified(object, ".", leaf));
    }
    if (const Phrases deferred = names.Deferred(object); !deferred.empty()) {
      remarks.push_back(
          names.Qualified(object, " has ", "deferred " + absl::StrJoin(deferred, ", ")));
    }
    if (played.state.objects[object].phase == Lifecycle::kFinished) {
      remarks.push_back(names.Qualified(object, " has ", "finished"));
    }
  }
  const Phrases values = names.Assignments(ValuesOf(played.simulator.design(), played.state));
  Phrases parts = {states.empty() ? "none" : absl::StrJoin(states, ", ")};
  if (!values.empty()) parts.push_back(absl::StrJoin(values, " "));
  parts.insert(parts.end(), remarks.begin(), remarks.end());
  return text + Line(played.state.now, "state: " + absl::StrJoin(parts, "; "));
}

std::string TurnAsJson(const PlayedTurn& played) {
  const Namer names = {played};
  Json steps = Json::array();
  Phrases outputs;
  for (const StepRecord& step : ShownSteps(played.turn)) {
    Json actions = Json::array();
    for (const Occurrence& it : step.occurrences) {
      const char* kind = WordFor(it.kind, {"transition", "enter", "exit", "send", "output", "defer",
                                           "ignore", "assume", "create", "move", "finish"});
      actions.push_back({{"object", names.Object(it.object)}, {"kind", kind}});
      actions.back().update(names.Details(it));
      if (it.kind == Occurrence::Kind::kOutput) outputs.push_back(names.Event(it.index));
    }
    steps.push_back({{"seconds", Seconds(step.time)},
                     {"cause", names.StimulusOf(step)},
                     {"actions", std::move(actions)},
                     {"changes", names.AsJson(step.changes)}});
  }
  Json objects = Json::array();
  Phrases configuration;
  for (int object = 0; object < std::ssize(played.state.objects); ++object) {
    const Phrases leaves = names.Leaves(object);
    for (const std::string& leaf : leaves)
      configuration.push_back(names.Qualified(object, ".", leaf));
    objects.push_back({{"name", names.Object(object)},
                       {"phase", WordFor(played.state.objects[object].phase,
                                         {"dormant", "created", "running", "finished"})},
                       {"states", leaves},
                       {"deferred", names.Deferred(object)}});
  }
  return Dump({{"input", played.input.empty() ? Json() : Json(played.input)},
               {"seconds", Seconds(played.state.now)},
               {"configuration", configuration},
               {"variables", names.AsJson(ValuesOf(played.simulator.design(), played.state))},
               {"outputs", outputs},
               {"objects", std::move(objects)},
               {"steps", std::move(steps)}});
}

}  // namespace

statechart::PlayListener TurnWriter::Listener() {
  const auto on_input = [this](const std::string& input) {
    if (!json_) Print(OnOneLine(input) + "\n");
  };
  const auto on_turn = [this](const PlayedTurn& played) {
    if (json_) {
      absl::StrAppend(&turns_, turns_.empty() ? "" : ",", TurnAsJson(played));
    } else {
      Print(TurnAsText(played));
    }
    return std::ferror(stdout) == 0;
  };
  return {on_input, on_turn};
}

Outcome TurnWriter::OutcomeOf(const absl::StatusOr<statechart::Playback>& played) const {
  using Result = statechart::Playback::Result;
  const statechart::Playback playback =
      played.value_or(statechart::Playback{Result::kError, std::string(played.status().message())});
  constexpr std::array kExitCodes = {kExitPass, kExitFail, kExitError, kExitInconclusive};
  Outcome outcome = {.exit_code = kExitCodes[static_cast<size_t>(playback.result)]};
  if (playback.result != Result::kOk) {
    outcome.errors = {played.ok() ? OnOneLine(playback.problem) : playback.problem};
  }
  outcome.json = [this, playback] {
    std::string json =
        Dump({{"result", WordFor(playback.result, {"ok", "fault", "error", "unsettled"})},
              {"error", playback.result == Result::kOk ? Json() : Json(playback.problem)},
              {"warnings", playback.warnings}});
    json.pop_back();
    return StrCat(json, R"(,"turns":[)", turns_, "]}\n");
  };
  return outcome;
}

}  // namespace lockstep::report
