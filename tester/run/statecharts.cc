// Statecharts as a model format: they are translated to timed automata. Reading them fills in the
// spec's unit, and adds an action for each input and output that has none.
#include <algorithm>
#include <utility>

#include "tester/models/statechart/core/event_check.h"
#include "tester/models/statechart/core/names.h"
#include "tester/models/statechart/input/read_design.h"
#include "tester/models/statechart/timed/translate.h"
#include "tester/run/formats.h"
#include "vclock/base/errors.h"

namespace lockstep::run {
namespace {

using online::Direction;
using statechart::timed::DeclaredInput;
using statechart::timed::Port;
using statechart::timed::Translation;

Direction DirectionOf(const Port& port) {
  return port.is_input ? Direction::kInput : Direction::kOutput;
}

// An action may name its event as the chart does, or by its label.
absl::StatusOr<size_t> FindPort(const Translation& translation,
                                const online::ActionDeclaration& action) {
  std::vector<std::string> names;
  for (const bool by_label : {true, false}) {
    for (size_t i = 0; i < translation.ports.size(); ++i) {
      const Port& port = translation.ports[i];
      if (DirectionOf(port) != action.direction) continue;
      names.push_back(by_label ? translation.model.channels[i].name : port.name);
      if (names.back() == action.channel) return i;
    }
  }
  const std::string kind = action.direction == Direction::kInput ? "input" : "output";
  const std::string problem = statechart::NoSuch(kind, action.channel, names);
  return Invalid(action.place, ": in ", translation.model.file, ", ", problem,
                 problem.ends_with('?') ? "" : "; a system file can list it under " + kind + "s");
}

absl::Status CompleteActions(const Translation& translation, spec::Spec& spec) {
  std::vector<bool> is_declared(translation.ports.size());
  for (size_t i = 0; i < spec.actions.size(); ++i) {
    ASSIGN_OR_RETURN(const size_t port, FindPort(translation, spec.actions[i]));
    is_declared[port] = true;
    spec.actions[i].channel = translation.model.channels[port].name;
    spec.wordings[i].word = translation.ports[port].name;
  }
  for (size_t i = 0; i < translation.ports.size(); ++i) {
    if (is_declared[i]) continue;
    spec.actions.push_back({.direction = DirectionOf(translation.ports[i]),
                            .channel = translation.model.channels[i].name,
                            .place = spec.path});
    spec.wordings.push_back({.word = translation.ports[i].name});
  }
  if (!spec.actions.empty()) return absl::OkStatus();
  return Invalid(spec.model +
                 ": the design has no inputs and no outputs; list them in a system file");
}

std::vector<DeclaredInput> InputsOf(const spec::Spec& spec) {
  std::vector<DeclaredInput> inputs;
  for (const online::ActionDeclaration& action : spec.actions) {
    if (action.direction == Direction::kInput) inputs.push_back({action.channel, action.values});
  }
  return inputs;
}

// A misspelt input or output would switch a part of the test off, so that is an error. An input
// that sets variables needs no trigger.
absl::Status NoteLooseEvents(const std::vector<DeclaredInput>& inputs, statechart::Design& design) {
  for (const statechart::EventFinding& finding : statechart::CheckEvents(design)) {
    const auto sets_values = [&](const DeclaredInput& input) {
      return !input.values.empty() && Declares(design, input, finding.event);
    };
    if (finding.is_declared && std::ranges::any_of(inputs, sets_values)) continue;
    if (finding.is_declared && finding.near_miss_is_loose) {
      return statechart::ErrorAt(finding.place, finding.message);
    }
    if (!finding.is_certain) continue;
    design.warnings.push_back(statechart::WarningAt(finding.place, finding.message));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<model::Model> ReadStatecharts(spec::Spec& spec,
                                             const std::vector<std::string>& queries,
                                             QueryUse use) {
  if (spec.environment) {
    return Invalid(spec.environment_place +
                   ": all statecharts of a design describe the program, so "
                   "none can be the environment");
  }
  ASSIGN_OR_RETURN(auto design, statechart::ReadDesign(spec.model, spec.bare_time_unit));
  const std::vector<DeclaredInput> inputs = InputsOf(spec);
  RETURN_IF_ERROR(NoteLooseEvents(inputs, design));
  ASSIGN_OR_RETURN(const auto sources, uppaal::ReadQueries({.queries = queries}));

  // A profile is also asked about outputs, which come in the middle of a step.
  ASSIGN_OR_RETURN(
      Translation translation,
      statechart::timed::Translate(design, {.queries = sources,
                                            .queries_see_inside_steps = use == QueryUse::kProfile,
                                            .inputs = inputs}));
  RETURN_IF_ERROR(CompleteActions(translation, spec));
  spec.unit = {translation.unit.count()};
  return std::move(translation.model);
}

absl::StatusOr<model::Model> ReadStatechartsAlone(const ModelFile& file) {
  ASSIGN_OR_RETURN(auto design, statechart::ReadDesign(file.path));
  RETURN_IF_ERROR(NoteLooseEvents({}, design));
  ASSIGN_OR_RETURN(const auto queries, uppaal::ReadQueries(file.reading));
  ASSIGN_OR_RETURN(
      Translation translation,
      statechart::timed::Translate(
          design, {.queries = queries, .is_closed = true, .spares_delayed_sends = false}));
  return std::move(translation.model);
}

}  // namespace lockstep::run
