// Between time stamps, which are whole nanoseconds, and the clock in a zone that tells the time.
//
// Zones count in ticks, chosen so that both a nanosecond and a model unit are a whole number of
// them. If the unit is a fraction, no program can hit a time between two nanoseconds, so then a
// stamp stands for everything less than a nanosecond from its spread.
#ifndef TESTER_ONLINE_ZONES_STAMPS_H_
#define TESTER_ONLINE_ZONES_STAMPS_H_

#include <algorithm>
#include <cstdint>

#include "tester/models/timed/zone/zone.h"
#include "tester/online/settings.h"

namespace lockstep::online {

class Stamps {
 public:
  using Zone = zone::Zone<int64_t>;

  // The ticks that a stamp stands for, counted from it.
  struct Spread {
    int64_t first = 0;
    int64_t last = 0;
  };

  Stamps(zone::Clock clock, const Timing& timing)
      : clock_(clock),
        ticks_per_nanosecond_(timing.unit.divisor),
        rounding_(timing.whole_units ? timing.unit.nanoseconds : 1),
        input_(InTicks(timing.Spread(Direction::kInput))),
        output_(InTicks(timing.Spread(Direction::kOutput))) {}

  zone::Clock clock() const { return clock_; }

  Spread spread(Direction direction) const {
    return direction == Direction::kInput ? input_ : output_;
  }

  Spread any() const { return {output_.first, input_.last}; }

  // How far a stamp reaches either way from the middle of its spread, rounded up.
  Duration reach() const {
    const int64_t widest = std::max(input_.last - input_.first, output_.last - output_.first);
    return Duration(-RoundDown(-(widest + 1) / 2));
  }

  // Each returns false if nothing is left.
  [[nodiscard]] bool KeepAt(Zone& zone, Duration stamp, Spread spread) const {
    const int64_t first = std::max<int64_t>(Ticks(stamp) + spread.first, 0);
    const int64_t last = std::max<int64_t>(Ticks(stamp) + spread.last, 0);
    if (rounding_ == 1) return zone.ConstrainBetween(clock_, first, last);
    return zone.Constrain(0, clock_, RoundedUp(-first)) &&
           zone.Constrain(clock_, 0, RoundedUp(last));
  }
  [[nodiscard]] bool KeepUntil(Zone& zone, Duration stamp) const {
    return zone.Constrain(clock_, 0, RoundedUp(Ticks(stamp) + input_.last));
  }

  // The stamps at which KeepAt leaves something. Requires a zone that ends.
  Window Of(const Zone& zone, Spread spread) const {
    const Zone::Bound start = zone.NegatedLower(clock_);
    const int64_t back =
        start == Zone::Bound::Zero() ? std::max<int64_t>(spread.last, 0) : spread.last;
    return {-Latest(start, back), Latest(zone.Upper(clock_), -spread.first)};
  }

 private:
  int64_t Ticks(Duration stamp) const { return stamp.count() * ticks_per_nanosecond_; }

  Spread InTicks(Window spread) const {
    const int64_t fraction = ticks_per_nanosecond_ - 1;
    return {Ticks(spread.first) - fraction, Ticks(spread.last) + fraction};
  }

  int64_t RoundDown(int64_t ticks) const {
    if (ticks_per_nanosecond_ == 1) return ticks;
    return (ticks / ticks_per_nanosecond_) - (ticks % ticks_per_nanosecond_ < 0 ? 1 : 0);
  }

  Zone::Bound RoundedUp(int64_t ticks) const {
    const int64_t over = rounding_ == 1 ? 0 : ticks % rounding_;
    if (over == 0) return Zone::Bound::AtMost(ticks);
    return Zone::Bound::Less(ticks - over + (over > 0 ? rounding_ : 0));
  }

  Duration Latest(Zone::Bound bound, int64_t slack) const {
    return Duration(RoundDown(bound.value() + slack - (bound.strict() ? 1 : 0)));
  }

  zone::Clock clock_;
  int64_t ticks_per_nanosecond_;
  int64_t rounding_;
  Spread input_;
  Spread output_;
};

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_ZONES_STAMPS_H_
