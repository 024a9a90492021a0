// Signals that are the values of clocks, between real numbers in model units and a zone's ticks.
#ifndef TESTER_ONLINE_ZONES_CLOCK_SIGNALS_H_
#define TESTER_ONLINE_ZONES_CLOCK_SIGNALS_H_

#include <cstdint>
#include <span>

#include "tester/models/timed/zone/zone.h"
#include "tester/online/interface.h"
#include "tester/online/zones/stamps.h"

namespace lockstep::online {

class ClockSignals {
 public:
  using Zone = zone::Zone<int64_t>;

  // `interface` must outlive this.
  ClockSignals(const Interface& interface, int64_t ticks_per_unit, const Stamps& stamps);

  // Keeps the valuations in which the action's signal reads as it does, or up to `leeway` units
  // more. This, and the next two, return false if there are none.
  [[nodiscard]] bool KeepReading(Zone& zone, const Action& action, size_t signal,
                                 Interval leeway = {}) const;

  // All of them, in a zone that holds every time at which the action may have happened.
  [[nodiscard]] bool KeepReadings(Zone& zone, const Action& action) const;

  // Puts each signal in the clock that it sets, if the transition has `reset` that clock.
  [[nodiscard]] bool Set(Zone& zone, const Action& action,
                         std::span<const zone::Clock> reset) const;

  // Makes each reading all that it can be in `zone`.
  void Read(const Zone& zone, Action& action) const;

 private:
  // How far a reading may be from its clock: an input's is rounded for the wire.
  double Rounding(const Action& action, size_t signal) const;
  bool KeepWithin(Zone& zone, zone::Clock clock, Interval values) const;

  const Interface& interface_;
  int64_t ticks_per_unit_;
  Interval input_leeway_;
};

// The multiple of `grain` in `range` that is nearest to `wanted`. `range` is a grain wide or more.
double NearestOnGrain(double wanted, Interval range, double grain);

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_ZONES_CLOCK_SIGNALS_H_
