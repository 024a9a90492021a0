// Seeded stand-ins for the kernel's random numbers.
#ifndef VCLOCK_PAGE_RANDOM_DEVICE_H_
#define VCLOCK_PAGE_RANDOM_DEVICE_H_

#include <cstdint>
#include <span>
#include <string_view>

#include "vclock/page/mix.h"

namespace lockstep::vclock {

constexpr bool IsRandomDevice(std::string_view path) {
  return path == "/dev/urandom" || path == "/dev/random";
}

// The bytes of stream `key` from `position` on. They do not depend on how reads are split.
inline void FillRandom(uint64_t key, uint64_t position, std::span<char> bytes) {
  uint64_t word = Mix(key, position / 8);
  for (char& byte : bytes) {
    byte = static_cast<char>(word >> (position % 8 * 8));
    if (++position % 8 == 0) word = Mix(key, position / 8);
  }
}

}  // namespace lockstep::vclock

#endif  // VCLOCK_PAGE_RANDOM_DEVICE_H_
