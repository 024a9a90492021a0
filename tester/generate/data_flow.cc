#include "tester/generate/data_flow.h"

#include <vector>

namespace lockstep::generate {

DataFlow DataFlowOf(const model::Model& model, model::Machine& machine, semantics::Discrete state,
                    const semantics::Transition& transition,
                    std::span<const semantics::Assignment> chosen) {
  DataFlow flow;
  machine.effects() = {};
  const auto accesses_of = [&](model::Code code) {
    std::vector<model::Access> accesses;
    if (!code.empty() && !machine.Run(code, state.data(), accesses)) accesses.clear();
    return accesses;
  };
  const auto run = [&](model::Code code, int move) {
    for (const auto& [variable, writes] : accesses_of(code)) {
      if (writes) {
        flow.definitions[variable] = move;
        continue;
      }
      const auto last = flow.definitions.find(variable);
      flow.uses.emplace(
          variable, last == flow.definitions.end() ? DataFlow::kEarlierStep : last->second, move);
    }
  };
  const auto select = [&](int move) -> const model::Edge& {
    const auto& [process, number, combination] = transition.moves[move];
    const model::Edge& edge = model.processes[process].edges[number];
    semantics::ForEachSelected(edge, combination, [&](const model::Selection& one, int32_t value) {
      machine.SetLocal(one.local, value);
    });
    return edge;
  };

  const int moves = static_cast<int>(transition.moves.size());
  for (int move = 0; move < moves; ++move) {
    const model::Edge& edge = select(move);
    run(edge.guard, move);
    run(edge.channel, move);
  }
  for (const auto& [variable, value] : chosen) {
    state[variable] = value;
    flow.definitions[variable] = 0;
  }
  for (int move = 0; move < moves; ++move) {
    if (move == 0) run(model.before_update, move);
    const model::Edge& edge = select(move);
    run(edge.update, move);
    state[model.variables.size() + transition.moves[move].process] = edge.target;
    if (move + 1 == moves) run(model.after_update, move);
  }
  for (int process = 0; process < std::ssize(model.processes); ++process) {
    const int location = semantics::LocationOf(model, state, process);
    for (const model::Access& read :
         accesses_of(model.processes[process].locations[location].invariant)) {
      flow.invariant_uses.emplace(read.variable, process);
    }
  }
  return flow;
}

}  // namespace lockstep::generate
