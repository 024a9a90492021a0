// Draws from a profile's distributions. They use only the arithmetic that IEEE 754 fixes to the
// last bit, so that a seed gives the same run on any machine.
#ifndef TESTER_RUN_PROFILE_DRAWS_H_
#define TESTER_RUN_PROFILE_DRAWS_H_

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>
#include <vector>

#include "tester/online/window.h"
#include "tester/spec/profile.h"
#include "vclock/base/random.h"

namespace lockstep::profile {

// e to the power of -x, for x >= 0.
inline double Decay(double x) {
  if (x > 700) return 0;
  const int halvings = static_cast<int>(x / std::numbers::ln2);
  const double rest = x - (halvings * std::numbers::ln2);
  double sum = 1;
  for (int term = 18; term > 0; --term) sum = 1 - (sum * rest / term);
  return std::ldexp(sum, -halvings);
}

// The chance that a delay, in whole nanoseconds, is at least so long.
inline double ChanceOfAtLeast(const spec::Delay& delay, vclock::Duration length) {
  const auto real = [](vclock::Duration time) { return static_cast<double>(time.count()); };
  const std::vector<vclock::Duration>& ends = delay.quantiles;
  if (ends.empty()) return Decay(std::max(real(length), 0.0) / real(delay.mean));
  double sum = 0;
  for (size_t i = 1; i < ends.size(); ++i) {
    sum += std::clamp((real(ends[i] - length) + 1) / (real(ends[i] - ends[i - 1]) + 1), 0.0, 1.0);
  }
  return sum / static_cast<double>(ends.size() - 1);
}

inline double ChanceWithin(const spec::Delay& delay, online::Window lengths) {
  return std::max(0.0, ChanceOfAtLeast(delay, lengths.first) -
                           ChanceOfAtLeast(delay, lengths.last + vclock::Duration(1)));
}

// A delay, given that it is one of `lengths`.
inline vclock::Duration DrawWithin(const spec::Delay& delay, online::Window lengths,
                                   vclock::Random& random) {
  const double most = ChanceOfAtLeast(delay, lengths.first);
  const double level = most - ((1 - random.Fraction()) * ChanceWithin(delay, lengths));
  while (lengths.first < lengths.last) {
    const vclock::Duration middle = lengths.last - ((lengths.last - lengths.first) / 2);
    if (ChanceOfAtLeast(delay, middle) >= level) {
      lengths.first = middle;
    } else {
      lengths.last = middle - vclock::Duration(1);
    }
  }
  return lengths.first;
}

// A position, in proportion to its weight. Nothing if none is above 0.
inline std::optional<size_t> DrawWeighted(const std::vector<double>& weights,
                                          vclock::Random& random) {
  double left = 0;
  for (const double weight : weights) left += weight;
  left *= random.Fraction();
  std::optional<size_t> drawn;
  for (size_t i = 0; i < weights.size() && (left > 0 || !drawn); ++i) {
    if (weights[i] > 0) drawn = i;
    left -= weights[i];
  }
  return drawn;
}

// A multiple of 1 / steps within `allowed`. It is uniform where `weights`, which may be null, give
// none of them a chance.
inline double DrawValue(const spec::ValueWeights* weights, online::Interval allowed, int64_t steps,
                        vclock::Random& random) {
  const auto scale = static_cast<double>(steps);
  const auto in_steps = [&](online::Interval values) {
    return online::Interval{std::round(values.low * scale), std::round(values.high * scale)};
  };
  online::Interval range = in_steps(allowed);
  std::vector<online::Interval> parts;
  std::vector<double> chances;
  for (size_t i = 0; weights != nullptr && i < weights->pieces.size(); ++i) {
    const online::Interval whole = in_steps(weights->pieces[i].values);
    const online::Interval part = {std::max(whole.low, range.low),
                                   std::min(whole.high, range.high)};
    parts.push_back(part);
    chances.push_back(weights->pieces[i].weight * std::max(part.high - part.low + 1, 0.0) /
                      (whole.high - whole.low + 1));
  }
  if (const std::optional<size_t> drawn = DrawWeighted(chances, random)) range = parts[*drawn];
  const int64_t step =
      random.Between(static_cast<int64_t>(range.low), static_cast<int64_t>(range.high));
  return static_cast<double>(step) / scale;
}

}  // namespace lockstep::profile

#endif  // TESTER_RUN_PROFILE_DRAWS_H_
