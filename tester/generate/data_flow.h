// What a step really reads and writes, found by running its code again.
#ifndef TESTER_GENERATE_DATA_FLOW_H_
#define TESTER_GENERATE_DATA_FLOW_H_

#include <map>
#include <set>
#include <span>
#include <tuple>
#include <utility>

#include "tester/models/timed/model/machine.h"
#include "tester/models/timed/semantics/semantics.h"

namespace lockstep::generate {

// Moves are named by their positions in the transition.
struct DataFlow {
  static constexpr int kEarlierStep = -1;

  // By variable, the last move to write it. That is none of them after a broadcast input that
  // nobody receives.
  std::map<int, int> definitions;

  // A variable, the move that wrote the value that is read, and the move that reads it.
  std::set<std::tuple<int, int, int>> uses;

  // A variable, and a process whose invariant reads it after the step.
  std::set<std::pair<int, int>> invariant_uses;
};

// Requires a transition that is possible in `state`. The first move defines the `chosen` values.
// It also has the model's before_update, and the last its after_update.
DataFlow DataFlowOf(const model::Model& model, model::Machine& machine, semantics::Discrete state,
                    const semantics::Transition& transition,
                    std::span<const semantics::Assignment> chosen);

}  // namespace lockstep::generate

#endif  // TESTER_GENERATE_DATA_FLOW_H_
