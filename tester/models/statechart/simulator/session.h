// One run of a design in time, turn by turn. A turn is the start, an input or a wait, and all the
// steps that follow from it.
#ifndef TESTER_MODELS_STATECHART_SIMULATOR_SESSION_H_
#define TESTER_MODELS_STATECHART_SIMULATOR_SESSION_H_

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "tester/models/statechart/simulator/simulator.h"
#include "vclock/page/instant.h"

namespace lockstep::statechart {

// Delayed sends of one object. Each slows every step, and a design can double them again and again.
inline constexpr size_t kMaxPendingSends = 1000;

struct VariableValue {
  int object = kNone;  // kNone for a shared variable.
  int variable = kNone;
  int64_t value = 0;
};

// The shared variables, and then those of each object that has started.
std::vector<VariableValue> ValuesOf(const Design& design, const SystemState& state);

// A step, without the states around it.
struct StepRecord {
  vclock::Duration time{};
  Stimulus stimulus;
  std::vector<Occurrence> occurrences;
  std::vector<VariableValue> changes;
};

struct Turn {
  std::vector<StepRecord> steps;  // Not the one that only queues the input.
  std::optional<Fault> fault;
  bool has_too_many_steps = false;
  bool has_too_many_sends = false;  // See kMaxPendingSends.

  bool is_cut_short() const { return has_too_many_steps || has_too_many_sends; }
  bool ends_run() const { return fault || is_cut_short(); }
};

class Session {
 public:
  // `simulator` models time, and outlives the session. `choose` also picks among steps.
  Session(const Simulator& simulator, Chooser choose, uint64_t max_steps_in_turn)
      : simulator_(simulator), choose_(std::move(choose)), max_steps_in_turn_(max_steps_in_turn) {}

  // Start() comes first, and nothing comes after a turn that ends the run.
  Turn Start() { return Begin({}); }
  Turn Send(int event) { return Begin({.kind = Stimulus::Kind::kInput, .index = event}); }
  Turn Wait(vclock::Duration time);  // What is due at its very end happens too.

  const SystemState& state() const { return state_; }

  // The inputs that there is room for, and that an active state defers or has a trigger for.
  std::vector<int> AwaitedInputs() const;

 private:
  Turn Begin(const Stimulus& stimulus);
  void Take(const Stimulus& stimulus, Turn& turn);
  void Settle(Turn& turn);

  const Simulator& simulator_;
  const Chooser choose_;
  const uint64_t max_steps_in_turn_;
  SystemState state_ = simulator_.Unstarted();
};

}  // namespace lockstep::statechart

#endif  // TESTER_MODELS_STATECHART_SIMULATOR_SESSION_H_
