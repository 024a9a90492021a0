// The hash behind everything that a seed decides. Stored seeds depend on it, so it never changes.
#ifndef VCLOCK_PAGE_MIX_H_
#define VCLOCK_PAGE_MIX_H_

#include <cstdint>

namespace lockstep::vclock {

// SplitMix64's output function.
constexpr uint64_t Scramble(uint64_t value) {
  value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
  value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
  return value ^ (value >> 31);
}

// Number `position` of the random stream that `key` names.
constexpr uint64_t Mix(uint64_t key, uint64_t position) {
  return Scramble(Scramble(key) + (position + 1) * 0x9e3779b97f4a7c15);
}

// A number below `count`. Unlike a hash, it keeps nearby seeds as far apart as they can be.
constexpr int Spread(uint64_t seed, int count) {
  return static_cast<int>((seed * 0x9e3779b97f4a7c15 >> 32) * count >> 32);
}

}  // namespace lockstep::vclock

#endif  // VCLOCK_PAGE_MIX_H_
