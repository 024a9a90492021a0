#include "tester/online/hybrid/readings.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "vclock/base/containers.h"

namespace lockstep::hybrid {
namespace {

constexpr int kUsualLeaning = 12;  // Inputs.
constexpr int64_t kLeanings = 64;

// How far from its one end, or from 0, a variable with no bound is picked.
constexpr int64_t kOpenReach = 100;

double To15Digits(double number) {
  std::array<char, 32> text{};
  const char* end =
      std::to_chars(text.begin(), text.end(), number, std::chars_format::general, 15).ptr;
  std::from_chars(text.data(), end, number);
  return number;
}

Rational Clamped(const Rational& value, const Range& range) {
  if (range.low && value < range.low->value) return range.low->value;
  return range.high && value > range.high->value ? range.high->value : value;
}

// The nearest multiple of `grain` in the range, or else one that a value in it rounds to.
Rational OnGrain(const Rational& wanted, const Range& range, const Rational& grain) {
  const Rational half = Rational(1) / 2;
  const Rational steps = ((Clamped(wanted, range) / grain) + half).Floor();
  for (const int step : {0, -1, 1}) {
    if (range.Includes(Range::Point((steps + step) * grain))) return (steps + step) * grain;
  }
  if (!range.low || !range.high) return steps * grain;
  return (((range.low->value + range.high->value) * half / grain) + half).Floor() * grain;
}

std::vector<Range> RangesOf(std::span<const Firing> firings, size_t variable) {
  return Map(firings, [&](const Firing& firing) { return firing.region.RangeOf(variable); });
}

Range Joined(const std::vector<Range>& ranges) {
  Range all = ranges.front();
  for (const Range& range : ranges) all = all.Joined(range);
  return all;
}

}  // namespace

online::Interval AsInterval(const Range& range) {
  return {range.low ? To15Digits(range.low->value.AsDouble()) : -HUGE_VAL,
          range.high ? To15Digits(range.high->value.AsDouble()) : HUGE_VAL};
}

Readings::Readings(const online::Interface& interface, bool exact)
    : interface_(interface), exact_(exact) {
  for (const online::ActionDeclaration& declared : interface.declarations()) {
    std::vector<Rational>& grains = grains_.emplace_back();
    for (const online::BoundsDeclaration& signal : declared.bounds) {
      grains.push_back(Rational::OfDecimal(To15Digits(signal.grain)));
    }
  }
}

// An output's ends have its error in them already.
Range Readings::Meant(const Action& action, size_t signal) const {
  const auto [low, high] = action.signals[signal];
  if (!std::isfinite(low) || !std::isfinite(high)) return Range::Between(1, 0);
  const Rational rounding =
      interface_.IsInput(action) ? grains_[action.declaration][signal] / 2 : 0;
  return Range::Between(Rational::OfDecimal(low) - rounding, Rational::OfDecimal(high) + rounding);
}

bool Readings::Keep(Region& region, const Action& action) const {
  for (size_t signal = 0; signal < action.signals.size(); ++signal) {
    if (!region.Keep(VariableOf(action, signal), Meant(action, signal))) return false;
  }
  return true;
}

bool Readings::IsExact(const Firings& firings, const Action& action, size_t signal) const {
  const auto [low, high] = action.signals[signal];
  if (!exact_ || !interface_.IsGivenByTester(action) || low != high) return false;
  const Range value = Range::Point(Rational::OfDecimal(low));
  return std::ranges::any_of(firings, [&](const Firing& firing) {
    return firing.region.RangeOf(VariableOf(action, signal)).Includes(value);
  });
}

void Readings::KeepSignal(Firings& firings, const Action& action, size_t signal) const {
  const Range kept = IsExact(firings, action, signal)
                         ? Range::Point(Rational::OfDecimal(action.signals[signal].low))
                         : Meant(action, signal);
  const size_t variable = VariableOf(action, signal);
  KeepIf(firings, [&](Firing& one) { return one.region.Keep(variable, kept); });
}

Firings Readings::Kept(Firings firings, const Action& action) const {
  for (size_t i = 0; i < action.signals.size(); ++i) KeepSignal(firings, action, i);
  return firings;
}

std::vector<online::Interval> Readings::Envelopes(std::span<const Firing> firings,
                                                  const Action& action) const {
  std::vector<online::Interval> envelopes(interface_.bounds(action).size());
  for (size_t signal = 0; signal < envelopes.size(); ++signal) {
    envelopes[signal] = AsInterval(Joined(RangesOf(firings, VariableOf(action, signal))));
  }
  return envelopes;
}

// Each end of the range gets a quarter of the picks.
Rational Readings::Wanted(size_t variable, const Range& range, vclock::Random& random) {
  if (!leanings_.contains(variable) || random.OneIn(kUsualLeaning)) {
    const int64_t part = random.Between(-kLeanings / 2, kLeanings * 3 / 2);
    leanings_[variable] = Rational(std::clamp(part, int64_t{0}, kLeanings)) / kLeanings;
  }
  const Rational middle = Clamped(0, range);
  const Rational low = range.low ? range.low->value : middle - kOpenReach;
  const Rational high = range.high ? range.high->value : middle + kOpenReach;
  return low + (leanings_[variable] * (high - low));
}

// Each value narrows what the next can be.
void Readings::Choose(Firings firings, online::Event& input, vclock::Random* random) {
  Action& action = input.action;
  input.envelopes.resize(action.signals.size());
  for (size_t signal = 0; signal < action.signals.size() && !firings.empty(); ++signal) {
    const size_t variable = VariableOf(action, signal);
    const std::vector<Range> ranges = RangesOf(firings, variable);
    const Range all = Joined(ranges);
    online::Interval& value = action.signals[signal];
    const auto fits = [&](const Range& range) {
      return !range.Within(Meant(action, signal)).empty();
    };
    if (random != nullptr || value.low != value.high || std::ranges::none_of(ranges, fits)) {
      const Rational wanted =
          random != nullptr ? Wanted(variable, all, *random) : Rational::OfDecimal(value.low);
      const Range nearest = std::ranges::min(ranges, {}, [&](const Range& range) {
        const Rational gap = Clamped(wanted, range) - wanted;
        return gap * gap.sign();
      });
      value =
          AsInterval(Range::Point(OnGrain(wanted, nearest, grains_[action.declaration][signal])));
    }
    const auto [low, high] = AsInterval(all);
    input.envelopes[signal] = {std::min(low, value.low), std::max(high, value.low)};
    if (signal + 1 < action.signals.size()) KeepSignal(firings, action, signal);
  }
}

}  // namespace lockstep::hybrid
