// A POSIX timer, an alarm or a timerfd. The daemon makes and deletes them, and their owners mostly
// set them. A thread that waits for one fires it itself, and the daemon fires the rest.
#ifndef VCLOCK_PAGE_TIMER_H_
#define VCLOCK_PAGE_TIMER_H_

#include <algorithm>
#include <atomic>
#include <bit>
#include <climits>
#include <csignal>
#include <cstdint>

#include "vclock/page/slot.h"
#include "vclock/page/wait_queues.h"

namespace lockstep::vclock {

inline constexpr size_t kMaxTimers = 65'536;

inline int Overruns(int64_t count) { return static_cast<int>(std::min<int64_t>(count, INT_MAX)); }

// All but the atomics change under the scheduler's lock.
struct SharedTimer {
  static constexpr int32_t kNoSignalPending = -1;

  // Whether it is the timer that a request of this process's is about.
  bool IsMeant(const Request& request, int32_t pid) const {
    return owner != 0 && kind == request.timer &&
           (kind == TimerKind::kDescriptor ? inode == request.id : owner == pid);
  }

  LocalInstant NextAfter(const Request& request) const {
    return on_wall_clock ? request.next_on_wall_clock : request.setting.next;
  }

  void Set(const Request& request) {
    setting = {NextAfter(request), request.setting.interval};
    skew = request.skew;
    last_overruns = 0;
  }

  // For a timer that is due. Returns how often it has expired.
  int64_t Expire(Instant now) {
    if (setting.interval == Duration::zero() || setting.interval > kCentury) {
      setting.next = kLocalNever;
      return 1;
    }
    const int64_t expiries = 1 + (skew.ToLocal(now) - setting.next) / setting.interval;
    setting.next += expiries * setting.interval;
    return expiries;
  }

  // What to queue for those expiries. The signal counts as pending from here on.
  siginfo_t Announce(uint32_t index, int64_t expiries) {
    siginfo_t info{};
    info.si_signo = signal;
    info.si_code = SI_TIMER;
    info.si_timerid = static_cast<int>(kFirstTimerId + index);
    info.si_ptr = std::bit_cast<void*>(value);
    info.si_overrun = kind == TimerKind::kAlarm ? 0 : Overruns(expiries - 1);
    pending_overruns = info.si_overrun;
    return info;
  }

  std::atomic<int32_t> owner;  // A pid, or 0.
  std::atomic<TimerKind> kind;
  std::atomic<Instant> deadline;
  std::atomic<int32_t> pending_overruns;  // The shim takes these when it delivers the signal.
  std::atomic<int32_t> last_overruns;
  int32_t signal;  // 0 for none.
  int32_t thread;  // The signal's target, or 0 for the process.
  uint64_t value;
  bool on_wall_clock;
  Key file;  // A timerfd's pipe.
  uint64_t inode;
  Birth birth;
  Skew skew;
  TimerSetting setting;
};

}  // namespace lockstep::vclock

#endif  // VCLOCK_PAGE_TIMER_H_
