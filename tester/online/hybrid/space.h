// hybrid/ is the state space of networks of linear hybrid automata. States are held exactly, as
// zones of stopwatches or as polyhedra over fractions, and are only ever widened outward, where
// they would otherwise grow without end. So a failure is one of the model itself, and only a pass
// can rest on an approximation.
//
// Each layer adds one thing to that below: Dynamics has the transitions, the Explorer delays and
// searches, the Stepper inputs and outputs, Deadlines why time stops, and Space what a tracker
// keeps between events.
#ifndef TESTER_ONLINE_HYBRID_SPACE_H_
#define TESTER_ONLINE_HYBRID_SPACE_H_

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tester/online/hybrid/stepper.h"

namespace lockstep::hybrid {

using Ahead = online::Lookahead<States>;

// The runs in which each event happens at its stamp, or as near to it as the model allows. Where
// none of them is left, they start again from the `tolerated` states.
//
// Under a tolerance the tester chooses its inputs from these. An input that fits only if earlier
// outputs were early or late would spend the tolerance, which is there for the program.
class NominalRuns {
 public:
  // Both must outlive this.
  NominalRuns(Stepper& stepper, const Readings& readings)
      : stepper_(stepper), explorer_(stepper.explorer()), readings_(readings) {}

  // Each of these two needs a LookAhead after it.
  void Take(const Action& action, Duration stamp, const States& tolerated);
  void MoveTo(Duration stamp, Window spread, const States& tolerated);
  void LookAhead(const ExploreOptions& search);

  // Whatever the action's values are.
  Firings FiringsAt(const Action& action, Duration stamp);

  // Puts the tester's inputs on these runs in place of those in `enabled`. Where these have no
  // input left, the others come only after these have ended.
  void RestrictInputs(std::vector<EnabledAction>& enabled);

 private:
  void Continue(States states, Duration stamp, Window spread, const States& tolerated);

  Stepper& stepper_;
  Explorer& explorer_;
  const Readings& readings_;
  States states_;
  Duration last_event_{};
};

// Why time cannot pass a deadline: who owes an event, or which forbidden state lies ahead.
class Deadlines : public Stepper {
 public:
  using Stepper::Stepper;

  online::DeadlineOwner OwnerOf(const Ahead& ahead);
  bool SimulatorCanMeet(const Ahead& ahead);
  std::optional<std::string> Forbidden(const Ahead& ahead, std::optional<Duration> stamp);

 protected:
  const Condition* FirstBreach(const Ahead& ahead, Duration stamp);

  bool is_forced_to_breach_ = false;   // OwnerOf has found that, for the present states.
  const Condition* breach_ = nullptr;  // One that may have been met before the last event.

 private:
  bool EndsInBreach(const Ahead& ahead) const;
  std::optional<bool> Outlast(Duration deadline, States from, Rules rules,
                              const std::vector<int>& silent);
  bool IsForcedToBreach(const Ahead& ahead, const State& from);
};

// online/state_space.h describes the functions.
class Space : public Deadlines {
 public:
  static constexpr Duration kHeadroom = kNanosecond;
  static constexpr bool kValuesFlow = true;

  explicit Space(const Options& options);

  States Initial();
  States AcceptSilence(const Ahead& ahead, Duration stamp);
  States AcceptEvent(Ahead& ahead, const Action& action, Duration stamp, States after);
  Duration LookAhead(const States& from, Duration stamp, Ahead& ahead);

  static std::span<const int> free_variables() { return {}; }
  std::vector<EnabledAction> Enabled(const States& states,
                                     std::span<const semantics::Assignment> chosen);
  bool PickSignals(const States& states, online::Event& input, vclock::Random* random);

  void Conclude(const Ahead& ahead, const States& last, online::Result& result);
  static void ForEachLocation(const State& state, absl::FunctionRef<void(model::Part)> visit) {
    for (int i = 0; i < std::ssize(state.locations); ++i) visit({i, state.locations[i]});
  }
  std::string Describe(const State& state) const;

 private:
  Duration Explore(const States& from, Duration stamp, Ahead& ahead);

  Readings picks_;                      // The Stepper's readings, as they are without a tolerance.
  std::optional<NominalRuns> nominal_;  // Only under a tolerance, for giving inputs.
  Duration unit_;
  Duration span_;  // How far to look ahead.
  std::optional<std::pair<Duration, Action>> picked_;
};

}  // namespace lockstep::hybrid

#endif  // TESTER_ONLINE_HYBRID_SPACE_H_
