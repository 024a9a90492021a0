// zone/ has convex sets of clock valuations, which are how every search and every test of a timed
// model stands for infinitely many times at once. A zone is a difference-bound matrix: a bound on
// x - y for each pair of clocks, which is all that guards, resets and delays can express. It is
// kept canonical at all times. A new constraint then costs one pass over the matrix, not a whole
// closure, and inclusion, which a search asks most often, is a comparison entry by entry. Each
// bound is one integer that orders as the bounds do (bound.h), so those passes are plain loops with
// a vector form (kernels.h). Zones are templates because search is limited by memory and uses
// 32-bit bounds in model units, while the online tester counts nanoseconds and needs 64. There is
// no floating point, so no rounding can decide a verdict. This folder knows nothing of models.
#ifndef TESTER_MODELS_TIMED_ZONE_ZONE_H_
#define TESTER_MODELS_TIMED_ZONE_ZONE_H_

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "tester/models/timed/zone/bound.h"

namespace lockstep::zone {

// Clocks are numbered from 1. Clock 0 is always zero, so a bound on x - 0 is one on x.
using Clock = int;

// Stands for the largest constant of a clock that is compared with none.
inline constexpr int kNeverCompared = -1;

// A zone is never empty and always canonical: each bound is as tight as the others imply. An
// operation that would empty it returns false, and the zone may then only be assigned or destroyed.
// The caller keeps all finite bounds within Bound::kMaxValue.
template <typename Int>
class Zone {
 public:
  using Bound = zone::Bound<Int>;

  // The single valuation in which all clocks are zero. `dimension` counts clock 0.
  explicit Zone(int dimension);
  Zone() : Zone(1) {}

  int dimension() const { return dimension_; }

  // The bound on x - y.
  Bound at(Clock x, Clock y) const { return bounds_[(x * dimension_) + y]; }
  Bound Upper(Clock x) const { return at(x, 0); }

  // The bound on -x: Less(-3) means x > 3.
  Bound NegatedLower(Clock x) const { return at(0, x); }

  // Whether some valuation has x - y within `bound`.
  bool Allows(Clock x, Clock y, Bound bound) const { return at(y, x) + bound >= Bound::Zero(); }

  // Keeps the valuations with x - y within `bound`. Unchanged if it returns false.
  [[nodiscard]] bool Constrain(Clock x, Clock y, Bound bound);

  // Keeps the valuations with earliest <= x <= latest.
  [[nodiscard]] bool ConstrainBetween(Clock x, Int earliest, Int latest);

  [[nodiscard]] bool Intersect(const Zone& other);

  // Adds every valuation that a delay leads to. Clocks in `stopped` stand still, and with any of
  // those the result is the smallest zone that holds the exact set.
  void Delay(std::span<const Clock> stopped = {});

  // Adds every valuation from which a delay leads into the zone, likewise.
  void Rewind(std::span<const Clock> stopped = {});

  // Whether `moved`, a part of what Delay or Rewind makes of this zone, holds only valuations that
  // a delay really leads to, or from. The `ignored` clocks may have any value.
  bool MovesExactlyTo(const Zone& moved, std::span<const Clock> stopped,
                      std::span<const Clock> ignored = {}) const;

  // Sets x to `value`, which is not negative.
  void Reset(Clock x, Int value = 0);

  // Adds `amount` to x, which must not make it negative. This rebases an observer clock.
  void Shift(Clock x, Int amount);

  // Lets x take any value.
  void Free(Clock x);

  // Widens by Extra+LU (Behrmann, Bouyer, Larsen and Pelanek). lower[x] and upper[x] are the
  // largest constants that x is compared with from below and from above, or kNeverCompared; both
  // are 0 for clock 0. Each added valuation is simulated by one that was there.
  void Extrapolate(std::span<const Int> lower, std::span<const Int> upper);

  bool Includes(const Zone& other) const;

  // Appends disjoint zones that together hold the valuations of this zone that `other` lacks.
  void Subtract(const Zone& other, std::vector<Zone>& pieces) const;

  // The matrix, row by row. Whoever writes to it must leave it canonical.
  std::span<const Bound> bounds() const { return bounds_; }
  std::span<Bound> mutable_bounds() { return bounds_; }

  friend bool operator==(const Zone&, const Zone&) = default;

  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const Zone& zone) {
    for (const Bound bound : zone.bounds_) hash = Hash::combine(std::move(hash), bound.raw());
    return hash;
  }

 private:
  Bound& entry(Clock x, Clock y) { return bounds_[(x * dimension_) + y]; }

  int dimension_;
  std::vector<Bound> bounds_;
};

// Removes the valuations of `removed` from a union of zones.
template <typename Int>
void SubtractFromAll(const Zone<Int>& removed, std::vector<Zone<Int>>& zones);

extern template class Zone<int32_t>;
extern template class Zone<int64_t>;

}  // namespace lockstep::zone

#endif  // TESTER_MODELS_TIMED_ZONE_ZONE_H_
