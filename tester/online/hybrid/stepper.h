// Steps sets of states by inputs and outputs: the Explorer's labels, with stamps and readings.
#ifndef TESTER_ONLINE_HYBRID_STEPPER_H_
#define TESTER_ONLINE_HYBRID_STEPPER_H_

#include <vector>

#include "tester/online/hybrid/explorer.h"
#include "tester/online/hybrid/readings.h"
#include "tester/online/hybrid/tracker.h"

namespace lockstep::hybrid {

using online::EnabledAction;

// What an input does with the variables that it carries.
enum class InputEffect {
  kRead,  // It narrows them, and so all that they are related to.
  kSet,   // It gives them its values, and tells nothing about the others.
};

// What one tracker follows, and how. The references must outlive it.
struct Options {
  const SplitNetwork& split;
  const online::Interface& interface;  // To the network's drawing.
  online::Timing timing;
  size_t max_states = 0;
  Values values = Values::kPicked;
  InputEffect effect = InputEffect::kRead;
  bool gives_inputs = false;  // The tester chooses them from this tracker.
};

class Stepper {
 public:
  using States = hybrid::States;

  explicit Stepper(const Options& options);

  const absl::Status& status() const { return explorer_.status(); }
  const Options& options() const { return options_; }
  const online::Interface& interface() const { return options_.interface; }
  const online::Timing& timing() const { return options_.timing; }
  const Stamps& stamps() const { return explorer_.stamps(); }
  const Readings& readings() const { return readings_; }
  Explorer& explorer() { return explorer_; }

  const std::vector<int>& input_labels() const { return input_labels_; }

  int LabelOf(const Action& action) const { return *interface().ChannelOf(action); }
  Window SpreadOf(const Action& action) const {
    return stamps().spread(interface().declarations()[action.declaration].direction);
  }

  // Whether the tester has picked the input's values.
  bool IsPicked(const Action& input) const {
    return options_.values == Values::kPicked && interface().IsGivenByTester(input);
  }

  // Under a tolerance, what the tester picks can say when earlier events truly happened.
  bool MayFixTrueTimes(const Action& input) const {
    return IsPicked(input) && stamps().reach() > Duration::zero();
  }

  // Those with the action's label, whatever its values are.
  Firings FiringsAt(const States& states, const Action& action, Duration stamp, Rules rules);
  std::vector<EnabledAction> EnabledOn(const States& states, const std::vector<int>& labels,
                                       Rules rules);

  // online/state_space.h describes the rest.
  Window StampsOf(const State& state) const { return stamps().Of(state.region, stamps().any()); }
  States At(const States& states, Duration stamp) const {
    return stamps().At(states, stamp, stamps().any());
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

  // Refusals are known only where time can pass, which is too little to tell.
  static bool TakesAtOnce(const States& /*states*/, const Action& /*input*/, Duration /*stamp*/) {
    return false;
  }
  bool EnvironmentMayHurry(const States& states) const;
  bool ProgramAllows(const States& states, const Action& output, Duration stamp) {
    return !After(states, output, stamp, Rules::kProgram).empty();
  }
  std::vector<Window> MissedWindows(const States& states, const Action& output, Duration stamp);

 protected:
  Options options_;
  const Network& network_ = options_.split.network;
  Explorer explorer_;
  Readings readings_;
  std::vector<int> input_labels_;
  std::vector<int> output_labels_;
  std::vector<int> others_labels_;  // Not the tester's.

 private:
  bool SetVariables(const Action& input, State& state);
};

}  // namespace lockstep::hybrid

#endif  // TESTER_ONLINE_HYBRID_STEPPER_H_
