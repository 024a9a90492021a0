// Sets of instants, in whole nanoseconds.
#ifndef TESTER_ONLINE_WINDOW_H_
#define TESTER_ONLINE_WINDOW_H_

#include <algorithm>
#include <vector>

#include "vclock/page/instant.h"

namespace lockstep::online {

inline constexpr vclock::Duration kNanosecond(1);

// Both ends are included.
struct Window {
  vclock::Duration first{};
  vclock::Duration last{};

  bool empty() const { return last < first; }
  bool Contains(vclock::Duration time) const { return first <= time && time <= last; }

  // How far `time` lies beyond the window, or if that is negative before it.
  vclock::Duration OffsetOf(vclock::Duration time) const {
    return time - std::clamp(time, first, last);
  }

  Window Within(Window other) const {
    return {std::max(first, other.first), std::min(last, other.last)};
  }

  friend bool operator==(Window, Window) = default;
};

// Windows in order of time, none of which is empty or touches another.
class WindowSet {
 public:
  void Add(Window added);
  void Remove(Window removed);
  void KeepWithin(Window kept);

  bool Contains(vclock::Duration time) const;
  bool empty() const { return windows_.empty(); }
  const std::vector<Window>& windows() const { return windows_; }

 private:
  std::vector<Window> windows_;
};

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_WINDOW_H_
