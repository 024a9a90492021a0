// Between time stamps, which are whole nanoseconds, and the clock in a zone that tells the time.
//
// Zones count in ticks, chosen so that both a nanosecond and a model unit are a whole number of
// them. A stamp stands for an interval of ticks. That is a single point, unless there is a
// tolerance or the unit is a fraction: no program can hit a time between two nanoseconds, so then
// a stamp stands for everything less than a nanosecond away.
#ifndef TESTER_ONLINE_STAMPS_H_
#define TESTER_ONLINE_STAMPS_H_

#include <cstdint>

#include "tester/online/time_unit.h"
#include "tester/online/window.h"
#include "tester/zone/zone.h"
#include "vclock/instant.h"

namespace lockstep::online {

class Stamps {
 public:
  using Zone = zone::Zone<int64_t>;
  using Duration = vclock::Duration;

  // The most that a time, a tolerance or a look ahead may be. Their sum still fits a bound.
  static Duration Longest(TimeUnit unit) {
    return Duration(Zone::Bound::kMaxValue / 4 / unit.divisor);
  }

  Stamps(zone::Clock clock, TimeUnit unit, Duration tolerance)
      : clock_(clock),
        ticks_per_nanosecond_(unit.divisor),
        slack_((tolerance.count() * unit.divisor) + unit.divisor - 1) {}

  zone::Clock clock() const { return clock_; }

  // How far a stamp reaches either way, rounded up.
  Duration reach() const { return Duration(-RoundDown(-slack_)); }

  // Each returns false if nothing is left.
  [[nodiscard]] bool KeepAt(Zone& zone, Duration stamp) const {
    return zone.ConstrainBetween(clock_, Ticks(stamp) - slack_, Ticks(stamp) + slack_);
  }
  [[nodiscard]] bool KeepUntil(Zone& zone, Duration stamp) const {
    return zone.Constrain(clock_, 0, Zone::Bound::AtMost(Ticks(stamp) + slack_));
  }

  // The stamps at which KeepAt leaves something. Requires a zone that ends.
  Window Of(const Zone& zone) const {
    return {-Latest(zone.NegatedLower(clock_)), Latest(zone.Upper(clock_))};
  }

 private:
  int64_t Ticks(Duration stamp) const { return stamp.count() * ticks_per_nanosecond_; }

  int64_t RoundDown(int64_t ticks) const {
    if (ticks_per_nanosecond_ == 1) return ticks;
    return (ticks / ticks_per_nanosecond_) - (ticks % ticks_per_nanosecond_ < 0 ? 1 : 0);
  }

  Duration Latest(Zone::Bound bound) const {
    return Duration(RoundDown(bound.value() + slack_ - (bound.strict() ? 1 : 0)));
  }

  zone::Clock clock_;
  int64_t ticks_per_nanosecond_;
  int64_t slack_;
};

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_STAMPS_H_
