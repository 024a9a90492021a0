#include "interpose/runtime/times.h"

namespace lockstep::shim {

std::optional<Duration> ToDuration(const timeval& time) {
  if (time.tv_usec < 0 || time.tv_usec >= 1'000'000) return std::nullopt;
  return ToDuration(timespec{time.tv_sec, time.tv_usec * 1000});
}

LocalInstant At(Duration reading, clockid_t virtual_clock) {
  const LocalInstant deadline(reading - OriginOf(virtual_clock).value_or(Duration::zero()));
  const bool too_far = reading == Duration::max() || deadline > LocalNow() + vclock::kCentury;
  return too_far ? vclock::kLocalNever : deadline;
}

Duration TimeLeft(LocalInstant deadline) {
  if (deadline == vclock::kLocalNever) return Duration::max();
  return std::max(deadline - LocalNow(), Duration::zero());
}

}  // namespace lockstep::shim
