// Symbolic states and the transitions between them.
#ifndef TESTER_MODELS_TIMED_SEMANTICS_STATE_H_
#define TESTER_MODELS_TIMED_SEMANTICS_STATE_H_

#include <cstdint>
#include <string>
#include <vector>

#include "tester/models/timed/model/machine.h"
#include "tester/models/timed/model/model.h"
#include "tester/models/timed/zone/zone.h"

namespace lockstep::semantics {

// The value of each variable, at its index in the model, and then the location of each process.
using Discrete = std::vector<int32_t>;

inline int LocationOf(const model::Model& model, const Discrete& discrete, int process) {
  return discrete[model.variables.size() + process];
}

template <typename Int>
struct State {
  Discrete discrete;
  zone::Zone<Int> zone;  // Over the model's clocks, and then the observer clocks.

  friend bool operator==(const State&, const State&) = default;
};

// One process's part in a transition.
struct Move {
  int process = 0;
  int edge = 0;
  int selection = 0;  // Numbers the combinations of the edge's selected values.

  friend bool operator==(Move, Move) = default;
};

// Calls visit(selection, value) for each name that the edge selects.
template <typename Visit>
void ForEachSelected(const model::Edge& edge, int combination, Visit visit) {
  for (const model::Selection& selection : edge.selections) {
    const auto size = static_cast<int>(selection.range.size());
    visit(selection, selection.range.lower + (combination % size));
    combination /= size;
  }
}

// The move's edge, whose code the machine can then run with the selected values.
inline const model::Edge& Select(const model::Model& model, Move move, model::Machine& machine) {
  const model::Edge& edge = model.processes[move.process].edges[move.edge];
  ForEachSelected(edge, move.selection, [&](const model::Selection& selection, int32_t value) {
    machine.SetLocal(selection.local, value);
  });
  return edge;
}

inline constexpr int kNoChannel = -1;

struct Transition {
  int channel = kNoChannel;
  std::vector<Move> moves;  // The sender, unless it is outside; then receivers in process order.

  friend bool operator==(const Transition&, const Transition&) = default;
};

// False for the clock of a statechart's timer that does not run.
bool IsShown(const model::Model& model, const Discrete& discrete, zone::Clock clock);

// "Lamp.on User.idle level=3".
std::string Describe(const model::Model& model, const Discrete& discrete);

// The same, and then "2<x<=5 y=0 x-z<1", in model units. Leaves out observer clocks and whatever is
// implied.
std::string Describe(const model::Model& model, const State<int64_t>& state,
                     int64_t ticks_per_unit = 1);

// "appr[1]: Train(1): Safe -> Appr, Gate: Free -> Occ (e=1)".
std::string Describe(const model::Model& model, const Transition& transition);

// "3" or "true".
std::string FormatValue(const model::Variable& variable, int32_t value);

// "2.5" for 5 ticks at 2 a unit. Exact if that takes at most 9 decimals.
std::string FormatUnits(int64_t ticks, int64_t ticks_per_unit);

}  // namespace lockstep::semantics

#endif  // TESTER_MODELS_TIMED_SEMANTICS_STATE_H_
