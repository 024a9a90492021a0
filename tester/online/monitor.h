// Follows a timed trace through the model. It holds every state that the model can be in from the
// last event up to a horizon, if nothing more is observed.
#ifndef TESTER_ONLINE_MONITOR_H_
#define TESTER_ONLINE_MONITOR_H_

#include <deque>
#include <optional>
#include <vector>

#include "tester/online/result.h"
#include "tester/online/settings.h"
#include "tester/online/stepper.h"

namespace lockstep::online {

// Check stepper().status() before trusting any answer.
class Monitor {
 public:
  // Who has to act by the deadline.
  enum class Debtor {
    kNobody,       // There is no deadline.
    kProgram,      // With an output.
    kEnvironment,  // With an input. The program alone could wait longer.
    kModel,        // The program's model stops time, though it has had no output to give.
  };

  // `interface` must outlive this.
  Monitor(const Interface& interface, const Partition& partition, const Timing& timing,
          size_t max_states = Settings().max_states);

  Stepper& stepper() { return stepper_; }
  const States& states() const { return states_; }

  // The states are complete up to here.
  Duration horizon() const { return horizon_; }

  // The last stamp that an event can have, if the model must have one by the horizon.
  std::optional<Duration> deadline() const { return deadline_; }

  // Notes a silence up to `stamp`, and moves the horizon beyond it. Returns false if there is a
  // deadline before it.
  bool Wait(Duration stamp);

  // Notes a silence up to `stamp` and then an event. If the model has no such event it returns
  // false, and holds the states that the event was tried in.
  //
  // A program that wakes to both an input and a timeout may serve the timeout first. So outputs at
  // the instant of an input that went first may also count as having come before it.
  bool Take(const Action& action, Duration stamp, Order order = Order::kProgramFirst);

  Debtor debtor();

  // At a deadline of the environment's: goes on without it, for when no more inputs can be given.
  void DropEnvironment();

  // After Take has refused an output: whether only the environment stood in its way.
  bool ProgramAllows(const Action& output, Duration stamp);

  // Likewise: whether the program could give the output before an input that it may have crossed.
  bool ProgramAllowedBeforeInput(const Action& output, Duration stamp);

 private:
  // An input that an output may yet turn out to have come before.
  struct RecentInput {
    Action action;
    Duration stamp;
    States before;
  };

  void LookAhead(const States& from, Duration stamp);
  bool ReachHorizon(Duration stamp);
  void MoveTo(Duration stamp);
  Duration LastStamp(const States& states) const;
  States AfterCrossing(const Action& output, Duration stamp, std::vector<States>& befores);

  Timing timing_;
  Stepper stepper_;
  View view_ = View::kWhole;  // For looking ahead.
  States states_;
  Duration span_;  // How far to look ahead. It shrinks where the model is busy inside.
  Duration horizon_{};
  std::optional<Duration> deadline_;
  std::optional<Debtor> debtor_;   // Worked out on demand.
  bool passed_an_output_ = false;  // One was possible since the last event, before `states_`.
  std::deque<RecentInput> recent_inputs_;
};

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_MONITOR_H_
