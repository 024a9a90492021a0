// Steps sets of states by inputs and outputs: the Explorer's labels, with stamps and readings.
#ifndef TESTER_ONLINE_HYBRID_STEPPER_H_
#define TESTER_ONLINE_HYBRID_STEPPER_H_

#include <vector>

#include "tester/online/hybrid/explorer.h"
#include "tester/online/hybrid/readings.h"
#include "tester/online/hybrid/tracker.h"

namespace lockstep::hybrid {

using online::Action;
using online::EnabledAction;

// What an input does with the variables that it carries.
enum class InputEffect {
  kRead,  // It narrows them, and so all that they are related to.
  kSet,   // It gives them its values, and tells nothing about the others.
};

class Stepper {
 public:
  using States = hybrid::States;

  // `system`, and `interface` to its drawing, must outlive this.
  Stepper(const online::Timing& timing, const System& system, const online::Interface& interface,
          size_t max_states, Values values, InputEffect effect);

  const absl::Status& status() const { return explorer_.status(); }
  const System& system() const { return system_; }
  const online::Interface& interface() const { return interface_; }
  const Stamps& stamps() const { return explorer_.stamps(); }
  const Readings& readings() const { return readings_; }
  Explorer& explorer() { return explorer_; }

  const std::vector<int>& input_labels() const { return input_labels_; }
  const std::vector<int>& output_labels() const { return output_labels_; }
  const std::vector<int>& others_labels() const { return others_labels_; }  // Not the tester's.

  int LabelOf(const Action& action) const { return *interface_.ChannelOf(action); }
  Stamps::Spread SpreadOf(const Action& action) const {
    return stamps().spread(interface_.declarations()[action.declaration].direction);
  }

  // Whether the tester has picked the input's values.
  bool IsPicked(const Action& input) const {
    return values_ == Values::kPicked && interface_.IsGivenByTester(input);
  }

  // Under a tolerance, what the tester picks can say when earlier events truly happened.
  bool MayFixTrueTimes(const Action& input) const {
    return IsPicked(input) && stamps().reach() > Duration::zero();
  }

  // Those with the action's label, whatever its values are.
  Moves MovesAt(const States& states, const Action& action, Duration stamp, Rules rules);
  std::vector<EnabledAction> EnabledOn(const States& states, const std::vector<int>& labels,
                                       Rules rules);

  // online/state_space.h describes the rest.
  Window StampsOf(const State& state) const { return stamps().Of(state.region, stamps().any()); }
  States At(const States& states, Duration stamp) const {
    return explorer_.At(states, stamp, stamps().any());
  }
  States After(const States& states, const Action& action, Duration stamp, Rules rules);
  States Until(const States& states, Duration stamp) {
    return explorer_.Explore(states, {stamp}).value_or(States());
  }

  online::SignalMatch MatchSignals(const States& states, const Action& action, Duration stamp);
  std::vector<EnabledAction> EnabledLike(const States& states, const Action& action) {
    return EnabledOn(states, {LabelOf(action)}, Rules::kWhole);
  }
  std::vector<EnabledAction> EnabledOutputs(const States& states);
  online::WindowSet Refusals(const States& states, const Action& input);
  bool EnvironmentMayHurry(const States& states) const;
  bool ProgramAllows(const States& states, const Action& output, Duration stamp) {
    return !After(states, output, stamp, Rules::kProgram).empty();
  }
  std::vector<Window> MissedWindows(const States& states, const Action& output, Duration stamp);

 private:
  bool SetVariables(const Action& input, State& state);

  const System& system_;
  const online::Interface& interface_;
  Values values_;
  InputEffect effect_;
  Explorer explorer_;
  Readings readings_;
  std::vector<int> input_labels_;
  std::vector<int> output_labels_;
  std::vector<int> others_labels_;
};

}  // namespace lockstep::hybrid

#endif  // TESTER_ONLINE_HYBRID_STEPPER_H_
