// Random choices that a seed fixes on every platform: the standard defines mt19937_64's output,
// but not that of its distributions.
#ifndef VCLOCK_BASE_RANDOM_H_
#define VCLOCK_BASE_RANDOM_H_

#include <cstdint>
#include <random>

#include "absl/numeric/int128.h"

namespace lockstep::vclock {

class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}

  // From 0 to count - 1. Requires count > 0.
  uint64_t Below(uint64_t count) { return absl::Uint128High64(absl::uint128(engine_()) * count); }

  // Both ends included. Requires low <= high.
  int64_t Between(int64_t low, int64_t high) {
    return low + static_cast<int64_t>(Below(static_cast<uint64_t>(high - low) + 1));
  }

  bool OneIn(uint64_t count) { return Below(count) == 0; }

  // Above 0, and at most 1.
  double Fraction() { return static_cast<double>((engine_() >> 11) + 1) * 0x1p-53; }

  // Requires at least one item.
  template <typename Items>
  const auto& Pick(const Items& items) {
    return items[Below(items.size())];
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace lockstep::vclock

#endif  // VCLOCK_BASE_RANDOM_H_
