// On the host's clock the tester looks at the system every few milliseconds. A longer gap between
// two looks is a stall: the host has held up the tester, and perhaps the program with it. Stamps
// and the program's own timers may then be off by that much, which is not the program's fault.
#ifndef TESTER_ONLINE_STALLS_H_
#define TESTER_ONLINE_STALLS_H_

#include <algorithm>
#include <chrono>
#include <optional>
#include <utility>

#include "vclock/page/instant.h"

namespace lockstep::online {

class Stalls {
 public:
  using Duration = vclock::Duration;

  // The longest that an adapter may wait between two looks.
  static constexpr Duration kLookInterval = std::chrono::milliseconds(2);

  // A busy host has shorter stalls all the time, so those do not add up.
  static constexpr Duration kLongStall = std::chrono::milliseconds(10);

  struct Stall {
    Duration start{};
    Duration length{};

    Duration end() const { return start + length; }
  };

  // Times are since model time 0.
  void Look(Duration now) {
    if (now <= last_look_) return;
    const Stall gap = {last_look_, now - last_look_};
    last_look_ = now;
    const std::optional<Duration> input = std::exchange(input_, std::nullopt);
    if (gap.length <= kLookInterval * 3 / 2) return;
    latest_ = gap;
    longest_ = std::max(longest_, gap.length);
    if (gap.length > kLongStall) {
      total_ += gap.length;
      if (gap.start - latest_long_.end() > latest_long_.length) latest_long_.start = gap.start;
      latest_long_.length = now - latest_long_.start;
    }
    if (input && gap.length > at_an_input_.length) at_an_input_ = {*input, gap.length};
  }

  // The time up to here has passed without a need to look.
  void Skip(Duration now) { last_look_ = std::max(last_look_, now); }

  // An input has one stamp, from before it was sent.
  void NoteInput(Duration stamp, Duration sent) {
    Look(stamp);
    longest_ = std::max(longest_, sent - stamp);
    input_ = stamp;
    Look(sent);
    input_ = stamp;
  }

  // A late stamp stays in the model's clocks for good.
  void NoteOutput(Duration stamp) {
    if (stamp - latest_.end() > kLongStall) return;
    lasting_ = std::max(lasting_, latest_.length);
  }

  // For when the program has no output ahead of it, so no timer that a stall has delayed.
  void Forget(Duration now) {
    Look(now);
    longest_ = total_ = {};
  }

  // The largest miss that stalls explain.
  Duration bound() const { return std::max({longest_, total_, lasting_, at_an_input_.length}); }

  // One that starts within its predecessor's length of that is joined to it.
  Stall latest_long() const { return latest_long_; }

  // The longest that came between an input's stamp and the next look.
  Stall at_an_input() const { return at_an_input_; }

 private:
  Duration last_look_{};
  std::optional<Duration> input_;  // The stamp of one since the last look.
  Stall latest_;
  Stall latest_long_;
  Stall at_an_input_;
  Duration longest_{};
  Duration total_{};
  Duration lasting_{};
};

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_STALLS_H_
