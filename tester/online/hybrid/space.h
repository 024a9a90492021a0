// hybrid/ is the state space of networks of linear hybrid automata. States are held exactly, as
// zones of stopwatches or as polyhedra over fractions, and are only ever widened outward, where
// they would otherwise grow without end. So a failure is one of the model itself, and only a pass
// can rest on an approximation.
//
// Each layer adds one thing to that below: Dynamics has the transitions, the Explorer delays and
// searches, the Stepper inputs and outputs, and Space what a tracker keeps between events.
#ifndef TESTER_ONLINE_HYBRID_SPACE_H_
#define TESTER_ONLINE_HYBRID_SPACE_H_

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tester/online/hybrid/deadlines.h"
#include "tester/online/hybrid/describe.h"
#include "tester/online/hybrid/nominal_runs.h"

namespace lockstep::hybrid {

// online/state_space.h describes the functions.
class Space : public Stepper {
 public:
  static constexpr Duration kHeadroom = kNanosecond;
  static constexpr bool kValuesFlow = true;

  // `gives_inputs` says that this tracker is the one that they are chosen from.
  Space(const online::Timing& timing, const System& system, const online::Interface& interface,
        size_t max_states, Values values, InputEffect effect, bool gives_inputs);

  States Initial();
  States AcceptSilence(const Ahead& ahead, Duration stamp);
  States AcceptEvent(const Ahead& ahead, const Action& action, Duration stamp, States after);
  void LookAhead(const States& from, Duration stamp, Ahead& ahead);
  online::DeadlineOwner OwnerOf(const Ahead& ahead) { return deadlines_.OwnerOf(ahead); }
  bool SimulatorCanMeet(const Ahead& ahead) { return deadlines_.SimulatorCanMeet(ahead); }
  std::optional<std::string> Forbidden(const Ahead& ahead, std::optional<Duration> stamp) {
    return deadlines_.Forbidden(ahead, stamp);
  }

  static std::span<const int> free_variables() { return {}; }
  std::vector<EnabledAction> Enabled(const States& states,
                                     std::span<const semantics::Assignment> chosen);
  bool PickSignals(const States& states, online::Event& input, vclock::Random& random);
  void Refresh(const States& states, online::Event& input);

  bool inputs_are_in_doubt() const { return inputs_are_in_doubt_; }
  void Conclude(const Ahead& ahead, const States& last, online::Result& result);
  static void ForEachLocation(const State& state, absl::FunctionRef<void(model::Part)> visit) {
    for (int i = 0; i < std::ssize(state.locations); ++i) visit({i, state.locations[i]});
  }
  std::string Describe(const State& state) const { return DescribeState(system().network, state); }

 private:
  States Explored(const States& from, Duration stamp, Ahead& ahead);
  Moves MovesToGive(const States& states, const online::Event& input);

  Deadlines deadlines_;
  Readings picks_;                      // The Stepper's readings, as they are without a tolerance.
  std::optional<NominalRuns> nominal_;  // Only under a tolerance, for giving inputs.
  Duration unit_;
  Duration span_;  // How far to look ahead.
  std::optional<std::pair<Duration, Action>> picked_;
  bool inputs_are_in_doubt_ = false;
};

}  // namespace lockstep::hybrid

#endif  // TESTER_ONLINE_HYBRID_SPACE_H_
