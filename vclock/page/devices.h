// The devices that need care: pseudo-terminals, and the random devices, which a seed replaces.
#ifndef VCLOCK_PAGE_DEVICES_H_
#define VCLOCK_PAGE_DEVICES_H_

#include <linux/major.h>
#include <sys/stat.h>

#include <cstdint>
#include <span>
#include <string_view>

#include "vclock/page/mix.h"

namespace lockstep::vclock {

enum class PtyEnd : uint8_t { kNone, kMaster, kSlave };

inline PtyEnd PtyEndOf(const struct stat& file) {
  constexpr dev_t kPtmx = TTYAUX_MAJOR << 8 | 2;
  if (!S_ISCHR(file.st_mode)) return PtyEnd::kNone;
  if (file.st_rdev == kPtmx) return PtyEnd::kMaster;
  return (file.st_rdev >> 8 & 0xfff) == UNIX98_PTY_SLAVE_MAJOR ? PtyEnd::kSlave : PtyEnd::kNone;
}

enum class RandomFile : uint8_t { kNone, kDevice, kUuid, kBootId };

constexpr RandomFile RandomFileAt(std::string_view path) {
  if (path == "/dev/urandom" || path == "/dev/random") return RandomFile::kDevice;
  if (path == "/proc/sys/kernel/random/uuid") return RandomFile::kUuid;
  return path == "/proc/sys/kernel/random/boot_id" ? RandomFile::kBootId : RandomFile::kNone;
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

#endif  // VCLOCK_PAGE_DEVICES_H_
