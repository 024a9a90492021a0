#include "tester/online/zones/clock_signals.h"

#include <algorithm>
#include <cmath>

namespace lockstep::online {
namespace {

// A decimal number loses this share of itself, at most, on its way through doubles.
constexpr double kNoise = 1e-14;

// The least and the most whole number that `number` may stand for, or else the two round it.
Interval WholeRound(double number) {
  const double noise = std::abs(number) * kNoise;
  const double up = std::ceil(number - noise);
  const double down = std::floor(number + noise);
  return {std::min(up, down), std::max(up, down)};
}

}  // namespace

// An input's clocks are read at its stamp, and were last reset somewhere in the spread of another.
// Taken as exact, the reading would use up the tolerance of both.
ClockSignals::ClockSignals(const Interface& interface, int64_t ticks_per_unit, const Stamps& stamps)
    : interface_(interface), ticks_per_unit_(ticks_per_unit) {
  const Stamps::Spread input = stamps.spread(Direction::kInput);
  const int64_t reset = input.last - stamps.spread(Direction::kOutput).first;
  const auto scale = static_cast<double>(ticks_per_unit);
  input_leeway_ = {static_cast<double>(std::min<int64_t>(input.first, 0) - reset) / scale,
                   static_cast<double>(input.last + reset) / scale};
}

double ClockSignals::Rounding(const Action& action, size_t signal) const {
  const BoundsDeclaration& declared = interface_.declarations()[action.declaration].bounds[signal];
  return interface_.IsInput(action) ? declared.grain / 2 : 0;
}

bool ClockSignals::KeepWithin(Zone& zone, zone::Clock clock, Interval values) const {
  // A clock that is set must leave room for the longest test.
  constexpr auto kMost = static_cast<double>(Zone::Bound::kMaxValue) / 2;
  const auto scale = static_cast<double>(ticks_per_unit_);
  const double low = std::max(WholeRound(std::clamp(values.low * scale, -1.0, 2 * kMost)).low, 0.0);
  const double high = WholeRound(std::clamp(values.high * scale, -1.0, kMost)).high;
  return low <= high &&
         zone.ConstrainBetween(clock, static_cast<int64_t>(low), static_cast<int64_t>(high));
}

bool ClockSignals::KeepReading(Zone& zone, const Action& action, size_t signal,
                               Interval leeway) const {
  const auto [low, high] = action.signals[signal];
  const double rounding = Rounding(action, signal);
  return KeepWithin(zone, interface_.bounds(action)[signal].reads,
                    {low - rounding + leeway.low, high + rounding + leeway.high});
}

bool ClockSignals::KeepReadings(Zone& zone, const Action& action) const {
  for (size_t i = 0; i < action.signals.size(); ++i) {
    if (interface_.bounds(action)[i].reads == 0) continue;
    const Interval leeway = interface_.IsInput(action) ? input_leeway_ : Interval();
    if (!KeepReading(zone, action, i, leeway)) return false;
  }
  return true;
}

bool ClockSignals::Set(Zone& zone, const Action& action, std::span<const zone::Clock> reset) const {
  for (size_t i = 0; i < action.signals.size(); ++i) {
    const zone::Clock clock = interface_.bounds(action)[i].sets;
    if (std::ranges::count(reset, clock) == 0) continue;
    zone.Free(clock);
    if (!KeepWithin(zone, clock, action.signals[i])) return false;
  }
  return true;
}

void ClockSignals::Read(const Zone& zone, Action& action) const {
  const auto units = [&](int64_t ticks) {
    return static_cast<double>(ticks) / static_cast<double>(ticks_per_unit_);
  };
  for (size_t i = 0; i < action.signals.size(); ++i) {
    const zone::Clock clock = interface_.bounds(action)[i].reads;
    if (clock == 0) continue;
    const Zone::Bound below = zone.NegatedLower(clock);
    const Zone::Bound above = zone.Upper(clock);

    // An input must not be picked at an end that is left out.
    const bool inset = interface_.IsInput(action) && below.value() + above.value() >= 2;
    const double rounding = Rounding(action, i);
    action.signals[i] = {units(-below.value() + (inset && below.strict() ? 1 : 0)) - rounding,
                         units(above.value() - (inset && above.strict() ? 1 : 0)) + rounding};
  }
}

double NearestOnGrain(double wanted, Interval range, double grain) {
  const double least = std::ceil((range.low - (std::abs(range.low) * kNoise)) / grain);
  const double most = std::floor((range.high + (std::abs(range.high) * kNoise)) / grain);
  const double steps = std::clamp(std::round(wanted / grain), least, std::max(least, most)) + 0.0;

  // 3 / 10 is the double that "0.3" reads as, and 3 * 0.1 is not.
  const Interval per_unit = WholeRound(1 / grain);
  return per_unit.low == per_unit.high ? steps / per_unit.low : steps * grain;
}

}  // namespace lockstep::online
