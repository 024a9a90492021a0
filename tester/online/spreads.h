// A time stamp is a whole nanosecond, and stands for a stretch of true times: its spread. That is a
// single point unless there is a tolerance or a transit.
#ifndef TESTER_ONLINE_SPREADS_H_
#define TESTER_ONLINE_SPREADS_H_

#include "tester/models/timed/zone/zone.h"
#include "tester/online/settings.h"
#include "tester/online/window.h"

namespace lockstep::online {

// The most that a time, a tolerance or a look ahead may be. Their sum still fits a zone's bound.
inline Duration LongestTime(TimeUnit unit) {
  return Duration(zone::Zone<int64_t>::Bound::kMaxValue / 4 / unit.divisor);
}

// Each is counted from the stamp.
class Spreads {
 public:
  explicit Spreads(const Timing& timing)
      : input_{timing.input_transit.least - timing.tolerance,
               timing.input_transit.most + timing.tolerance},
        output_{-timing.output_transit.most - timing.tolerance,
                -timing.output_transit.least + timing.tolerance} {}

  Window spread(Direction direction) const {
    return direction == Direction::kInput ? input_ : output_;
  }
  Window any() const { return {output_.first, input_.last}; }

  Duration widest() const {
    return std::max(input_.last - input_.first, output_.last - output_.first);
  }
  Duration skew() const { return input_.first - output_.first; }

 private:
  Window input_;
  Window output_;
};

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_SPREADS_H_
