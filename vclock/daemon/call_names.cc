#include "vclock/daemon/call_names.h"

#include <sys/syscall.h>

#include "absl/strings/str_cat.h"

namespace lockstep::vclock {

std::string CallName(long call) {
#define LOCKSTEP_NAME(name) \
  case SYS_##name:          \
    return #name

  switch (call) {
    LOCKSTEP_NAME(accept);
    LOCKSTEP_NAME(accept4);
    LOCKSTEP_NAME(clock_nanosleep);
    LOCKSTEP_NAME(clone);
    LOCKSTEP_NAME(connect);
    LOCKSTEP_NAME(epoll_pwait);
    LOCKSTEP_NAME(epoll_pwait2);
    LOCKSTEP_NAME(epoll_wait);
    LOCKSTEP_NAME(fcntl);
    LOCKSTEP_NAME(flock);
    LOCKSTEP_NAME(futex);
    LOCKSTEP_NAME(futex_waitv);
    LOCKSTEP_NAME(io_getevents);
    LOCKSTEP_NAME(io_pgetevents);
    LOCKSTEP_NAME(ioctl);
    LOCKSTEP_NAME(mq_timedreceive);
    LOCKSTEP_NAME(mq_timedsend);
    LOCKSTEP_NAME(msgrcv);
    LOCKSTEP_NAME(msgsnd);
    LOCKSTEP_NAME(nanosleep);
    LOCKSTEP_NAME(open);
    LOCKSTEP_NAME(openat);
    LOCKSTEP_NAME(pause);
    LOCKSTEP_NAME(poll);
    LOCKSTEP_NAME(ppoll);
    LOCKSTEP_NAME(pselect6);
    LOCKSTEP_NAME(read);
    LOCKSTEP_NAME(readv);
    LOCKSTEP_NAME(recvfrom);
    LOCKSTEP_NAME(recvmmsg);
    LOCKSTEP_NAME(recvmsg);
    LOCKSTEP_NAME(rt_sigsuspend);
    LOCKSTEP_NAME(rt_sigtimedwait);
    LOCKSTEP_NAME(select);
    LOCKSTEP_NAME(semop);
    LOCKSTEP_NAME(semtimedop);
    LOCKSTEP_NAME(sendfile);
    LOCKSTEP_NAME(sendmmsg);
    LOCKSTEP_NAME(sendmsg);
    LOCKSTEP_NAME(sendto);
    LOCKSTEP_NAME(splice);
    LOCKSTEP_NAME(vfork);
    LOCKSTEP_NAME(wait4);
    LOCKSTEP_NAME(waitid);
    LOCKSTEP_NAME(write);
    LOCKSTEP_NAME(writev);
    case SYS_clock_gettime:
      return "spin";
    case SYS_prctl:
      return "lockstep_charge";
    default:
      return call < 0 ? "unknown" : absl::StrCat("syscall ", call);
  }
#undef LOCKSTEP_NAME
}

}  // namespace lockstep::vclock
