// Gives a list of inputs again, each at its distance from the one before. A list that a run has
// recorded repeats that run exactly. In an edited list, an input waits until the model allows it,
// and comes early if the environment can wait no longer.
#ifndef TESTER_ONLINE_SCRIPT_H_
#define TESTER_ONLINE_SCRIPT_H_

#include <span>

#include "tester/online/monitor.h"
#include "tester/online/planner.h"

namespace lockstep::online {

class Script final : public Planner {
 public:
  // Both arguments must outlive this, and `settings` has a script.
  Script(Monitor& monitor, const Settings& settings)
      : monitor_(monitor), settings_(settings), left_(*settings.script) {}

  std::optional<Event> Plan(Duration now) override;
  void NoteInput(Duration time) override;

  // The inputs that have not been given.
  std::span<const Event> left() const { return left_; }

 private:
  Monitor& monitor_;
  const Settings& settings_;
  std::span<const Event> left_;
  Duration delay_{};  // Of the last input, against the list.
};

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_SCRIPT_H_
