// Small conveniences over the operating system, for the daemon's side.
#ifndef VCLOCK_BASE_SYSTEM_H_
#define VCLOCK_BASE_SYSTEM_H_

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstring>
#include <span>
#include <string>
#include <utility>

#include "vclock/base/descriptor.h"
#include "vclock/page/instant.h"

namespace lockstep::vclock {

using RealClock = std::chrono::steady_clock;
using RealInstant = RealClock::time_point;

inline timespec ToTimespec(Duration duration) {
  const auto seconds = std::chrono::floor<std::chrono::seconds>(duration);
  return {seconds.count(), (duration - seconds).count()};
}

inline Duration HostWallTime() { return std::chrono::system_clock::now().time_since_epoch(); }

inline void WakeFutex(const void* word) { syscall(SYS_futex, word, FUTEX_WAKE, 1); }

// Of a field that a member has written, and may not have ended.
inline std::string TextOf(std::span<const char> field) {
  return {field.data(), strnlen(field.data(), field.size())};
}

inline void Warn(const std::string& message) {
  std::fprintf(stderr, "lockstep: %s\n", message.c_str());
}

}  // namespace lockstep::vclock

#endif  // VCLOCK_BASE_SYSTEM_H_
