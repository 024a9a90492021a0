// Instants and durations on a world's clock, in exact nanoseconds.
#ifndef VCLOCK_PAGE_INSTANT_H_
#define VCLOCK_PAGE_INSTANT_H_

#include <chrono>

namespace lockstep::vclock {

using Duration = std::chrono::nanoseconds;

// Reads zero when the world starts.
struct WorldClock {
  using duration = Duration;
};
using Instant = std::chrono::time_point<WorldClock>;

inline constexpr Instant kWorldStart{};
inline constexpr Instant kNever = Instant::max();

// A deadline further away than this is no deadline.
inline constexpr Duration kCentury = std::chrono::hours(24 * 36'525);

}  // namespace lockstep::vclock

#endif  // VCLOCK_PAGE_INSTANT_H_
