// The Tracker of timed automata, whose states are zones.
#ifndef TESTER_ONLINE_ZONES_MONITOR_H_
#define TESTER_ONLINE_ZONES_MONITOR_H_

#include <optional>
#include <string>
#include <vector>

#include "tester/online/crossings.h"
#include "tester/online/result.h"
#include "tester/online/settings.h"
#include "tester/online/tracker.h"
#include "tester/online/zones/stepper.h"

namespace lockstep::online {

class Monitor final : public Tracker {
 public:
  // `interface` must outlive this.
  Monitor(const Interface& interface, const Partition& partition, const Timing& timing,
          size_t max_states = Settings().max_states, Purpose purpose = {});

  Stepper& stepper() { return stepper_; }
  const Timing& timing() const { return timing_; }
  const States& states() const { return states_; }
  Crossings<States>& crossings() { return crossings_; }

  const absl::Status& status() const override { return stepper_.status(); }
  const Interface& interface() const override { return stepper_.interface(); }
  Duration reach() const override { return stepper_.stamps().reach(); }
  Duration skew() const override { return stepper_.stamps().skew(); }
  Duration horizon() const override { return horizon_; }
  std::optional<Duration> deadline() const override { return deadline_; }
  Debtor debtor() override;
  bool OthersOwe() override;

  bool Wait(Duration stamp) override;
  bool Take(const Action& action, Duration stamp, Order order = Order::kProgramFirst) override;
  void DropEnvironment() override;
  bool InputsAreInDoubt() const override { return inputs_in_doubt_; }

  std::span<const int> free_variables() const override { return stepper_.free_variables(); }
  std::vector<Opening> Openings(std::span<const semantics::Assignment> chosen) override {
    return stepper_.Openings(states_, chosen);
  }
  std::vector<Opening> OpeningsLike(const Action& action) override {
    return stepper_.OpeningsLike(states_, action);
  }
  std::vector<Opening> Outputs() override { return stepper_.Outputs(states_); }
  WindowSet Refusals(const Action& input) override { return stepper_.Refusals(states_, input); }
  bool EnvironmentMayHurry() override { return stepper_.EnvironmentMayHurry(states_); }
  bool PickAtItsTime(Event& input, Random& random) override;
  void Refresh(Event& input) override;

  bool ProgramAllows(const Action& output, Duration stamp) override;
  bool ProgramAllowedBeforeInput(const Action& output, Duration stamp) override;
  std::optional<Duration> MissOf(const Action& output, Duration stamp) override;
  Fit FitAt(const Action& action, Duration stamp) override;
  absl::StatusOr<std::vector<Action>> OrderOf(const std::vector<Strand>& strands,
                                              Duration stamp) override;
  void Complete(Duration since, Result& result) override;

 private:
  void LookAhead(const States& from, Duration stamp);
  bool ReachHorizon(Duration stamp);
  void MoveTo(Duration stamp);
  Duration LastStamp(const States& states) const;
  bool RestsOnApproximation(Duration stamp) const;
  std::string DoubtAbout(const Result& result) const;
  bool ReadClocks(Event& input, Random* random);
  bool SimulatorCanMeet(Duration deadline);
  States AfterCrossing(const Action& output, Duration stamp);

  Timing timing_;
  bool has_environment_;
  bool inputs_in_doubt_ = false;
  Stepper stepper_;
  View view_ = View::kWhole;  // For looking ahead.
  States states_;
  Duration span_;  // How far to look ahead. It shrinks where the model is busy inside.
  Duration horizon_{};
  Duration silent_until_{};  // Past the end of a run, if the program has gone.
  std::optional<Duration> deadline_;
  std::optional<Debtor> debtor_;   // Worked out on demand.
  bool passed_an_output_ = false;  // One was possible since the last event, before `states_`.
  std::optional<bool> simulator_can_meet_;  // Worked out on demand.
  Crossings<States> crossings_;
};

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_ZONES_MONITOR_H_
