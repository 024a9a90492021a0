// Why time cannot pass a deadline: who owes an event, or which forbidden state lies ahead.
#ifndef TESTER_ONLINE_HYBRID_DEADLINES_H_
#define TESTER_ONLINE_HYBRID_DEADLINES_H_

#include <optional>
#include <string>
#include <vector>

#include "tester/online/hybrid/stepper.h"

namespace lockstep::hybrid {

using Ahead = online::Lookahead<States>;

class Deadlines {
 public:
  // `stepper` must outlive this.
  explicit Deadlines(Stepper& stepper) : stepper_(stepper), explorer_(stepper.explorer()) {}

  // An event has left no run clean. `ahead` still has the states from before it.
  void NoteBreach(const Ahead& ahead) { breach_ = FirstBreach(ahead, {}); }

  // The states have changed.
  void Reset() { is_forced_to_breach_ = false; }

  online::DeadlineOwner OwnerOf(const Ahead& ahead);
  bool SimulatorCanMeet(const Ahead& ahead);
  std::optional<std::string> Forbidden(const Ahead& ahead, std::optional<Duration> stamp);

 private:
  bool EndsInBreach(const Ahead& ahead) const;
  std::optional<bool> Outlast(Duration deadline, States from, Rules rules,
                              const std::vector<int>& silent);
  bool IsForcedToBreach(const Ahead& ahead, const State& from);
  const Condition* FirstBreach(const Ahead& ahead, Duration stamp);

  Stepper& stepper_;
  Explorer& explorer_;
  bool is_forced_to_breach_ = false;   // OwnerOf has found that.
  const Condition* breach_ = nullptr;  // One that may have been met before the last event.
};

}  // namespace lockstep::hybrid

#endif  // TESTER_ONLINE_HYBRID_DEADLINES_H_
