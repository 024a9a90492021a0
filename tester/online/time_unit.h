#ifndef TESTER_ONLINE_TIME_UNIT_H_
#define TESTER_ONLINE_TIME_UNIT_H_

#include <cstdint>

namespace lockstep::online {

// One model time unit: `nanoseconds / divisor` ns, in lowest terms.
struct TimeUnit {
  int64_t nanoseconds = 1;
  int64_t divisor = 1;

  friend bool operator==(const TimeUnit&, const TimeUnit&) = default;
};

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_TIME_UNIT_H_
