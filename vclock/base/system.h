// Small conveniences over the operating system, for the daemon's side.
#ifndef VCLOCK_BASE_SYSTEM_H_
#define VCLOCK_BASE_SYSTEM_H_

#include <linux/futex.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <climits>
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

inline Duration HostWallTime() { return std::chrono::system_clock::now().time_since_epoch(); }

inline Duration FromTimespec(timespec time) {
  return std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec);
}

inline int HardDescriptorLimit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return static_cast<int>(std::min<rlim_t>(limit.rlim_max, INT_MAX));
}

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
