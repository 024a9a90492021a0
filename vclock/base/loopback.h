#ifndef VCLOCK_BASE_LOOPBACK_H_
#define VCLOCK_BASE_LOOPBACK_H_

#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <cerrno>

#include "absl/status/status.h"
#include "vclock/base/descriptor.h"

namespace lockstep::vclock {

// A new network namespace has it down.
inline absl::Status BringUpLoopback() {
  const Descriptor any(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  ifreq loopback = {.ifr_ifrn = {"lo"}};
  loopback.ifr_flags = IFF_UP;
  if (ioctl(any.get(), SIOCSIFFLAGS, &loopback) == 0) return absl::OkStatus();
  return absl::ErrnoToStatus(errno, "cannot bring up the loopback interface");
}

}  // namespace lockstep::vclock

#endif  // VCLOCK_BASE_LOOPBACK_H_
