// Runs a program, one step at a time.
#ifndef TESTER_MODELS_STATECHART_STEPS_MACHINE_H_
#define TESTER_MODELS_STATECHART_STEPS_MACHINE_H_

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "tester/models/statechart/steps/program.h"

namespace lockstep::statechart::steps {

struct State {
  std::vector<int32_t> cells;
  std::vector<std::vector<int32_t>> fifos;
  int fault = kNone;  // Once there is one, no step is possible.

  friend bool operator==(const State&, const State&) = default;

  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const State& state) {
    return Hash::combine(std::move(hash), state.cells, state.fifos, state.fault);
  }
};

// Which step to take, and the option for each kChoose on the way that has any open.
struct StepChoice {
  int step = kNone;  // kNone for Program::start.
  std::vector<int> options;
};

struct Noted {
  int note = kNone;
  int64_t value = 0;

  friend bool operator==(const Noted&, const Noted&) = default;
};

struct Successor {
  StepChoice choice;
  State state;
  std::vector<Noted> notes;
};

// Before Program::start.
State InitialState(const Program& program);

int64_t Evaluate(const Term& term, const State& state);

// Vertices of the object's chart, ascending.
std::vector<int> ActiveStates(const ObjectView& object, const State& state);

// Visits every way through a step, of which there is none if its condition does not hold, until
// `visit` returns false. Returns whether it never did.
bool ForEachSuccessor(const Program& program, const State& state, int step,
                      absl::FunctionRef<bool(Successor&)> visit);

// Nothing if the choice is not possible.
std::optional<Successor> Follow(const Program& program, const State& state,
                                const StepChoice& choice);

}  // namespace lockstep::statechart::steps

#endif  // TESTER_MODELS_STATECHART_STEPS_MACHINE_H_
