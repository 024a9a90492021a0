// A model that was translated from statecharts has automata that its author never saw. Its outline
// is what people are shown instead: a process for each object, whose locations are the vertices of
// its chart and whose edges are the transitions. Coverage, guides and observers refer to those.
//
// The functions here serve any model: one without an outline is shown as it is.
#ifndef TESTER_MODELS_TIMED_MODEL_OUTLINE_H_
#define TESTER_MODELS_TIMED_MODEL_OUTLINE_H_

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "tester/models/timed/model/model.h"

namespace lockstep::model {

// An edge or a location of a process that is shown.
struct Part {
  int process = 0;
  int number = 0;
};

// The charts' own variables are the model's global ones. Its first process runs the charts, and
// each clock belongs to a timer's, which has an invariant while it runs.
struct Outline {
  // What an edge of the first process stands for.
  struct Meaning {
    std::vector<Part> transitions;  // That it follows, in order.
    std::string event;              // The input, output or timeout, if it is one.
  };

  // An action that cannot be read, and when the program may run it.
  struct UnreadAction {
    std::string citation;
    bool at_any_time = false;
    bool at_start = false;
    std::vector<int> inputs;  // Channels. It may run at the instant of one of these.
  };

  std::vector<std::string> files;  // All that the design was read from.
  int64_t units_per_second = 1;
  std::vector<Process> processes;  // They have no code. A pseudostate is a committed location.
  std::vector<Meaning> meanings;

  // By process and location: whether the state is active. Empty for a pseudostate.
  std::vector<std::vector<Code>> active;

  // By process and edge: the locations that have been entered once it has been taken.
  std::vector<std::vector<std::vector<int>>> reaches;

  // False while all copies of some delayed send are under way, so that no input comes.
  Code listens;

  // Clauses on what the design has that cannot be read, or empty. With the first the model may lack
  // runs of the design, and with the second it may have others.
  std::string missing_action;
  std::string doubtful_guards;

  std::vector<UnreadAction> unread_actions;
};

const std::vector<Process>& ShownProcesses(const Model& model);

bool IsShown(const Model& model, const Variable& variable);

// False for a pseudostate.
bool CountsAsLocation(const Model& model, Part location);

// Visits the shown edges that an edge of the model stands for.
template <typename Visitor>
void ForEachShownEdge(const Model& model, int process, int edge, const Visitor& visit) {
  if (model.outline == nullptr) return visit(Part{process, edge});
  if (process != 0) return;
  for (const Part transition : model.outline->meanings[edge].transitions) visit(transition);
}

// Visits the shown locations that are occupied in `state`, which is variables and then locations.
void ForEachShownLocation(const Model& model, std::span<const int32_t> state,
                          absl::FunctionRef<void(Part)> visit);

// The shown locations that have been entered once a shown edge has been taken.
std::span<const int> LocationsReachedBy(const Model& model, Part edge);

// Which locations of a shown process have been entered, given which of its edges have been taken.
std::vector<bool> LocationsReached(const Model& model, int process, const std::vector<bool>& taken);

// "Lamp: Off -> On", for a shown edge.
std::string DescribeShownEdge(const Model& model, Part edge);

// "Lamp: Off -> On (press?, line 8)", since several edges may join the same two locations.
std::string NameOfShownEdge(const Model& model, Part edge);

// Times are shown in the model's units, or for statecharts in seconds.
int64_t TicksPerShownUnit(const Model& model, int64_t ticks_per_unit);

// The files that were read to make the model.
std::vector<std::string> FilesOf(const Model& model);

}  // namespace lockstep::model

#endif  // TESTER_MODELS_TIMED_MODEL_OUTLINE_H_
