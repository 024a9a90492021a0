// Steps sets of states through a model that is split into a program and its environment.
#ifndef TESTER_ONLINE_ZONES_STEPPER_H_
#define TESTER_ONLINE_ZONES_STEPPER_H_

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "tester/models/timed/semantics/semantics.h"
#include "tester/online/interface.h"
#include "tester/online/partition.h"
#include "tester/online/state_space.h"
#include "tester/online/zones/clock_signals.h"
#include "tester/online/zones/stamps.h"
#include "tester/online/zones/state_set.h"

namespace lockstep::online {

// A condition to watch for. The runs on which it has held lead to states with `met_purpose`.
struct Purpose {
  std::vector<zone::Clock> clocks;  // Those that it tests.

  // The parts of a state in which it holds. The state has all that delays lead to.
  std::function<std::vector<Stamps::Zone>(const State&)> parts;
};

// How the tester reads a model. The first observer clock tells the time. In an open model, the
// environment is outside.
semantics::Options OptionsFor(const Interface& interface, TimeUnit unit, bool open,
                              int observer_clocks = 1);

// A model can prove invalid at any step, and then the test is over. So the first error is kept in
// status(), and the results that follow it mean nothing.
class Stepper {
 public:
  // `interface` must outlive this.
  Stepper(const Interface& interface, const Partition& partition, const Timing& timing,
          size_t max_states = Settings().max_states, Purpose purpose = {});

  const absl::Status& status() const { return status_; }
  const Interface& interface() const { return interface_; }
  const Timing& timing() const { return timing_; }
  const semantics::ProcessSet& environment() const { return environment_; }
  bool has_environment() const { return has_environment_; }
  const Stamps& stamps() const { return stamps_; }
  Window StampsOf(const State& state) const { return stamps_.Of(state.zone, stamps_.any()); }

  States Initial();

  // The parts of `states` that hold at `stamp`.
  States At(const States& states, Duration stamp) const { return At(states, stamp, stamps_.any()); }
  States At(const States& states, Duration stamp, Stamps::Spread spread) const;

  // The parts of `states` in which the clocks read as the action says: all, or one `signal`.
  States Reading(States states, const Action& action, std::optional<size_t> signal = {}) const;

  // All that delays and internal steps reach by `until`, or nothing if that takes more than
  // `budget` states. With no budget, passing the tester's limits is a ResourceExhausted error.
  std::optional<States> Explore(const States& from, Duration until, Rules rules,
                                std::optional<size_t> budget = std::nullopt);

  States Until(const States& from, Duration until) {
    return Explore(from, until, Rules::kWhole).value_or(States());
  }

  // How many states the last call of Explore took.
  size_t last_cost() const { return last_cost_; }

  // The successors of `states` by `action` at `stamp`.
  States After(const States& states, const Action& action, Duration stamp, Rules rules);

  // What the views' functions of these names tell (views.h), for any states.
  const std::vector<int>& free_variables() const { return free_variables_; }
  std::vector<EnabledAction> Enabled(const States& states,
                                     std::span<const semantics::Assignment> chosen);
  std::vector<EnabledAction> EnabledLike(const States& states, const Action& action);
  std::vector<EnabledAction> EnabledOutputs(const States& states);
  WindowSet Refusals(const States& states, const Action& input, bool in_passing = false);
  bool TakesAtOnce(const States& states, const Action& input, Duration stamp);
  bool EnvironmentMayHurry(const States& states) const;

  // Whether an edge of the environment writes a value of this output as it receives it.
  bool EnvironmentSetsValues(const Action& output) const;

 private:
  using Semantics = semantics::Semantics<int64_t>;
  using Assignments = std::vector<semantics::Assignment>;

  Semantics& SemanticsOf(Rules rules) { return rules == Rules::kWhole ? whole_ : program_; }
  const semantics::ProcessSet* LeftOut(Rules rules) const {
    return rules == Rules::kProgram ? &environment_ : nullptr;
  }
  semantics::ActionFilter FilterFor(int channel, Rules rules,
                                    std::span<const semantics::Assignment> values = {}) const;
  Assignments ValuesFromOutside(const Action& action, Rules rules) const;
  void AddEnabled(const States& states, semantics::ActionFilter filter, Rules rules,
                  std::vector<EnabledAction>& enabled);

  // For a visitor of `semantics`. Nothing if the shape of `from` rules the transition out.
  std::optional<State> Follow(const State& from, const semantics::Transition& transition,
                              semantics::State<int64_t>&& after, const Semantics& semantics) const;

  // An error is kept, and counts as false.
  bool Holds(const absl::StatusOr<bool>& answer) {
    status_.Update(answer.status());
    return answer.value_or(false);
  }

  // Adds the state, after its delays, to `reached_`.
  void WaitIn(State&& state, Duration until, Rules rules);

  void RefuseAsTooMany(const States& states);

  // The part of the zone from which the program's model can let time pass.
  std::optional<Stamps::Zone> WaitingPart(const State& state);

  const Interface& interface_;
  Timing timing_;
  semantics::ProcessSet environment_;
  bool has_environment_;
  Purpose purpose_;
  Semantics whole_;
  Semantics program_;
  Stamps stamps_;
  ClockSignals clock_signals_;
  std::vector<int> free_variables_;
  std::vector<size_t> first_edges_ = FirstEdges(interface_.model());
  size_t max_states_;
  absl::Status status_;
  size_t last_cost_ = 0;

  // Scratch, kept for its memory.
  StateSet reached_;
  State current_;
  State probe_;
};

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_ZONES_STEPPER_H_
