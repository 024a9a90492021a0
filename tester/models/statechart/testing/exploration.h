// For tests: every step that the simulator can take.
#ifndef TESTER_MODELS_STATECHART_TESTING_EXPLORATION_H_
#define TESTER_MODELS_STATECHART_TESTING_EXPLORATION_H_

#include <algorithm>
#include <functional>
#include <set>
#include <utility>
#include <vector>

#include "tester/models/statechart/simulator/simulator.h"

namespace lockstep::statechart {

// Calls `run` once for each sequence of picks that it can ask for, counting like an odometer.
inline void ForEveryChoice(const std::function<void(const Chooser&)>& run) {
  struct Choice {
    int picked = 0;
    int count = 0;
  };
  std::vector<Choice> choices;
  size_t made = 0;
  const Chooser replay = [&](int count) {
    if (made == choices.size()) choices.push_back({0, count});
    return choices[made++].picked;
  };
  do {
    made = 0;
    run(replay);
    while (!choices.empty() && ++choices.back().picked == choices.back().count) choices.pop_back();
  } while (!choices.empty());
}

// Those that differ only in the order of `occurrences` may be given once.
inline std::vector<TakenStep> StepsFor(const Simulator& simulator, const SystemState& state,
                                       const Stimulus& stimulus) {
  std::vector<TakenStep> steps;
  ForEveryChoice(
      [&](const Chooser& choose) { steps.push_back(simulator.Take(state, stimulus, choose)); });
  return steps;
}

inline std::vector<TakenStep> FirstSteps(const Simulator& simulator) {
  return StepsFor(simulator, simulator.Unstarted(), {});
}

inline std::vector<TakenStep> NextSteps(const Simulator& simulator, const SystemState& state) {
  std::vector<TakenStep> steps;
  for (const Stimulus& stimulus : simulator.Stimuli(state)) {
    Extend(steps, StepsFor(simulator, state, stimulus));
  }
  return steps;
}

// Whether no object has own work, and no queue can give out an entry.
inline bool IsIdle(const Simulator& simulator, const SystemState& state) {
  using enum Stimulus::Kind;
  return std::ranges::all_of(simulator.Stimuli(state), [](const Stimulus& it) {
    return it.kind == kTimer || it.kind == kDelayed || it.kind == kInput;
  });
}

// All that a design can reach without a fault.
struct Exploration {
  std::vector<SystemState> states;  // Each once, breadth first.
  std::vector<Fault> faults;        // The first of each kind.
  bool is_complete = true;          // False if it stopped at `max_states`.
};

// `simulator` does not model time.
inline Exploration Explore(const Simulator& simulator, size_t max_states) {
  Exploration found;
  const auto is_before = [&](size_t a, size_t b) { return found.states[a] < found.states[b]; };
  std::set<size_t, decltype(is_before)> seen(is_before);
  const auto add = [&](std::vector<TakenStep> steps) {
    for (TakenStep& step : steps) {
      if (step.fault) {
        if (std::ranges::count(found.faults, step.fault->kind, &Fault::kind) > 0) continue;
        found.faults.push_back(*step.fault);
        continue;
      }
      const size_t index = found.states.size();
      found.states.push_back(std::move(step.next));
      if (index < max_states && seen.insert(index).second) continue;
      if (index >= max_states && !seen.contains(index)) found.is_complete = false;
      found.states.pop_back();
    }
  };
  add(FirstSteps(simulator));
  for (size_t i = 0; i < found.states.size() && found.is_complete; ++i) {
    add(NextSteps(simulator, found.states[i]));
  }
  return found;
}

}  // namespace lockstep::statechart

#endif  // TESTER_MODELS_STATECHART_TESTING_EXPLORATION_H_
