// Between the times that a program reads and writes, on its own clock, and the world's instants.
#ifndef INTERPOSE_RUNTIME_TIMES_H_
#define INTERPOSE_RUNTIME_TIMES_H_

#include <sys/time.h>
#include <time.h>

#include <algorithm>
#include <optional>

#include "interpose/runtime/member.h"

namespace lockstep::shim {

// What the monotonic clocks read at the start: far from zero, as on any machine that is in use.
inline constexpr Duration kUptimeAtStart = std::chrono::hours(24);

inline LocalInstant LocalNow() { return globals.skew.ToLocal(Now()); }

// What `clock` reads at local time zero; nothing for CPU-time clocks and unknown ones.
inline std::optional<Duration> OriginOf(clockid_t clock) {
  switch (clock) {
    case CLOCK_REALTIME:
    case CLOCK_REALTIME_COARSE:
    case CLOCK_REALTIME_ALARM:
    case CLOCK_TAI:
      return World().settings.wall_at_start;
    case CLOCK_MONOTONIC:
    case CLOCK_MONOTONIC_COARSE:
    case CLOCK_MONOTONIC_RAW:
    case CLOCK_BOOTTIME:
    case CLOCK_BOOTTIME_ALARM:
      return std::max(kUptimeAtStart, -globals.skew.offset());
    default:
      return std::nullopt;
  }
}

inline Duration WallTimeAt(Instant instant) {
  return World().settings.wall_at_start + globals.skew.ToLocal(instant).time_since_epoch();
}

using vclock::ToTimespec;

inline timeval ToTimeval(Duration duration) {
  const timespec exact = ToTimespec(duration);
  return {exact.tv_sec, exact.tv_nsec / 1000};
}

// Nothing if the kernel would say EINVAL. Times too large for a Duration become the largest.
inline std::optional<Duration> ToDuration(const timespec& time) {
  constexpr int64_t kBillion = 1'000'000'000;
  if (time.tv_sec < 0 || time.tv_nsec < 0 || time.tv_nsec >= kBillion) return std::nullopt;
  if (time.tv_sec >= Duration::max().count() / kBillion) return Duration::max();
  return Duration(time.tv_sec * kBillion + time.tv_nsec);
}

std::optional<Duration> ToDuration(const timeval& time);

// Returns 0, -EFAULT or -EINVAL.
template <typename Time>
long ReadDuration(const Time* time, Duration* duration) {
  if (!Readable(time, sizeof(Time))) return -EFAULT;
  const std::optional<Duration> valid = ToDuration(*time);
  if (valid) *duration = *valid;
  return valid ? 0 : -EINVAL;
}

inline LocalInstant After(Duration span) {
  return span > vclock::kCentury ? vclock::kLocalNever : LocalNow() + span;
}

LocalInstant At(Duration reading, clockid_t virtual_clock);
Duration TimeLeft(LocalInstant deadline);

inline Instant InWorld(LocalInstant deadline) { return globals.skew.ToWorld(deadline); }

}  // namespace lockstep::shim

#endif  // INTERPOSE_RUNTIME_TIMES_H_
