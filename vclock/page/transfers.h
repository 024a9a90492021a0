// The system calls that block on the descriptor in their first argument, and that are not trapped.
#ifndef VCLOCK_PAGE_TRANSFERS_H_
#define VCLOCK_PAGE_TRANSFERS_H_

#include <sys/syscall.h>

#include <cstddef>

namespace lockstep::vclock {

// Those that SO_RCVTIMEO limits.
constexpr bool IsReceive(long call) {
  return call == SYS_read || call == SYS_readv || call == SYS_recvfrom || call == SYS_recvmsg ||
         call == SYS_recvmmsg || call == SYS_accept || call == SYS_accept4 || call == SYS_splice;
}

// Those that SO_SNDTIMEO limits.
constexpr bool IsSend(long call) {
  return call == SYS_write || call == SYS_writev || call == SYS_sendto || call == SYS_sendmsg ||
         call == SYS_sendmmsg || call == SYS_sendfile || call == SYS_connect;
}

// Which argument has the MSG_ flags; 0 if none.
constexpr size_t FlagsArgument(long call) {
  if (call == SYS_recvmsg || call == SYS_sendmsg) return 2;
  const bool has_flags =
      call == SYS_recvfrom || call == SYS_recvmmsg || call == SYS_sendto || call == SYS_sendmmsg;
  return has_flags ? 3 : 0;
}

}  // namespace lockstep::vclock

#endif  // VCLOCK_PAGE_TRANSFERS_H_
