// Between time stamps, which are whole nanoseconds, and the variable that tells the time.
//
// Rates put the ends of windows between two nanoseconds, where no program can act. Such an end is
// rounded outward: the stamp just beyond it stands for the times that are less than 1 ns away.
#ifndef TESTER_ONLINE_HYBRID_STAMPS_H_
#define TESTER_ONLINE_HYBRID_STAMPS_H_

#include <algorithm>
#include <vector>

#include "tester/models/hybrid/region.h"
#include "tester/online/settings.h"
#include "vclock/base/containers.h"

namespace lockstep::hybrid {

using online::kNanosecond;
using online::Window;
using vclock::Duration;

class Stamps {
 public:
  Stamps(size_t variable, const online::Timing& timing)
      : variable_(variable),
        input_(timing.Spread(online::Direction::kInput)),
        output_(timing.Spread(online::Direction::kOutput)),
        per_unit_(Rational(timing.unit.nanoseconds) / timing.unit.divisor) {}

  Window spread(online::Direction direction) const {
    return direction == online::Direction::kInput ? input_ : output_;
  }
  Window any() const { return {output_.first, input_.last}; }

  // Half the widest spread, rounded up.
  Duration reach() const {
    return (std::max(input_.last - input_.first, output_.last - output_.first) + kNanosecond) / 2;
  }

  Rational Units(Duration time) const { return Rational(time.count()) / per_unit_; }
  Range TimesOf(const Region& region) const { return region.RangeOf(variable_); }

  // The stamps at which KeepAt leaves something. Requires times that begin and end. The ends
  // are rounded inward unless `outward`.
  Window Of(const Region& region, Window spread) const { return Of(TimesOf(region), spread); }
  Window Of(const Range& times, Window spread, bool outward = true) const {
    return {-Last(*times.low, -1, outward) - spread.last,
            Last(*times.high, 1, outward) - spread.first};
  }

  // Each returns false if nothing is left.
  [[nodiscard]] bool KeepAt(Region& region, Duration stamp, Window spread) const {
    const Range times = TimesOf(region);
    if (!Of(times, spread).Contains(stamp)) return false;
    Range kept = Range::Between(Units(stamp + spread.first), Units(stamp + spread.last));
    if (kept.Within(times).empty()) {
      kept = {Limit{kept.low->value - Units(Duration(1)), true},
              Limit{kept.high->value + Units(Duration(1)), true}};
    }
    return kept.Includes(times) || region.Keep(variable_, kept);
  }
  [[nodiscard]] bool KeepUntil(Region& region, Duration stamp) const {
    return region.Keep(variable_, {.high = Limit{Units(stamp + any().last)}});
  }

  // The parts of `states` that hold at `stamp`.
  template <typename State>
  std::vector<State> At(std::vector<State> states, Duration stamp, Window spread) const {
    KeepIf(states, [&](State& state) { return KeepAt(state.region, stamp, spread); });
    return states;
  }

 private:
  Duration Last(const Limit& end, int sign, bool outward) const {
    const Rational exact = end.value * per_unit_ * sign;
    const Rational last =
        exact.whole() ? exact - (end.strict ? 1 : 0) : (outward ? exact.Ceiling() : exact.Floor());
    return Duration(last.AsInteger().value_or(0));
  }

  size_t variable_;
  Window input_;
  Window output_;
  Rational per_unit_;  // Nanoseconds.
};

}  // namespace lockstep::hybrid

#endif  // TESTER_ONLINE_HYBRID_STAMPS_H_
