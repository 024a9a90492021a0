#include "tester/models/timed/model/outline.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "tester/models/timed/model/machine.h"

namespace lockstep::model {

const std::vector<Process>& ShownProcesses(const Model& model) {
  return model.outline ? model.outline->processes : model.processes;
}

bool IsShown(const Model& model, const Variable& variable) {
  return !model.outline || variable.process == kGlobal;
}

bool CountsAsLocation(const Model& model, Part location) {
  return !model.outline || !model.outline->active[location.process][location.number].empty();
}

void ForEachShownLocation(const Model& model, std::span<const int32_t> state,
                          absl::FunctionRef<void(Part)> visit) {
  if (!model.outline) {
    for (int process = 0; process < std::ssize(model.processes); ++process) {
      visit({process, state[model.variables.size() + process]});
    }
    return;
  }
  Machine machine(model);
  for (int process = 0; process < std::ssize(model.outline->active); ++process) {
    const std::vector<Code>& active = model.outline->active[process];
    for (int location = 0; location < std::ssize(active); ++location) {
      if (!active[location].empty() && machine.Evaluate(active[location], state.data()) &&
          machine.result() != 0) {
        visit({process, location});
      }
    }
  }
}

std::span<const int> LocationsReachedBy(const Model& model, Part edge) {
  if (model.outline) return model.outline->reaches[edge.process][edge.number];
  return {&model.processes[edge.process].edges[edge.number].target, 1};
}

std::vector<bool> LocationsReached(const Model& model, int process,
                                   const std::vector<bool>& taken) {
  const Process& shown = ShownProcesses(model)[process];
  std::vector<bool> reached(shown.locations.size());
  reached[shown.initial] = true;
  for (int edge = 0; edge < std::ssize(taken); ++edge) {
    if (!taken[edge]) continue;
    for (const int location : LocationsReachedBy(model, {process, edge})) reached[location] = true;
  }
  return reached;
}

std::string DescribeShownEdge(const Model& model, Part edge) {
  const Process& owner = ShownProcesses(model)[edge.process];
  const Edge& shown = owner.edges[edge.number];
  return absl::StrCat(owner.name, ": ", owner.locations[shown.source].name, " -> ",
                      owner.locations[shown.target].name);
}

std::string NameOfShownEdge(const Model& model, Part edge) {
  const Edge& shown = ShownProcesses(model)[edge.process].edges[edge.number];
  std::string label = shown.sync_text;

  // A chart's file may well be one long line.
  if (model.outline && !shown.guard_text.empty()) {
    absl::StrAppend(&label, " [", shown.guard_text, "]");
  }
  label = absl::StrJoin(absl::StrSplit(label, absl::ByAnyChar(" \t\n"), absl::SkipEmpty()), " ");
  return absl::StrCat(DescribeShownEdge(model, edge), " (", label, label.empty() ? "" : ", ",
                      "line ", shown.line, ")");
}

int64_t TicksPerShownUnit(const Model& model, int64_t ticks_per_unit) {
  return model.outline ? ticks_per_unit * model.outline->units_per_second : ticks_per_unit;
}

std::vector<std::string> FilesOf(const Model& model) {
  return model.outline ? model.outline->files : std::vector{model.file};
}

}  // namespace lockstep::model
