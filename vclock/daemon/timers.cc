#include "vclock/daemon/timers.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include <cerrno>
#include <climits>
#include <csignal>
#include <vector>

#include "absl/strings/str_cat.h"
#include "vclock/daemon/proc.h"

namespace lockstep::vclock {
namespace {

bool HasUnreadCount(int pipe) {
  int bytes = 0;
  return ioctl(pipe, FIONREAD, &bytes) == 0 && bytes > 0;
}

// Empties a timerfd's pipe. A lasting read end of ours would hide the program's last close.
uint64_t TakeUnreadCount(int pipe) {
  if (!HasUnreadCount(pipe)) return 0;
  const Descriptor reader(
      open(absl::StrCat("/proc/self/fd/", pipe).c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  uint64_t count = 0;
  return read(reader.get(), &count, sizeof count) == sizeof count ? count : 0;
}

int Overruns(int64_t count) { return static_cast<int>(std::min<int64_t>(count, INT_MAX)); }

}  // namespace

int64_t Timers::Serve(Request& request, Caller caller, Descriptor pipe) {
  if (request.kind == Request::Kind::kCreateTimer) return Create(request, caller, std::move(pipe));
  const std::optional<Index> index = Find(request, caller);
  if (!index) return -EINVAL;
  Timer& timer = timers_[*index];
  if (request.kind == Request::Kind::kGetTimer) {
    request.setting = timer.setting;
  } else if (request.kind == Request::Kind::kDeleteTimer) {
    Delete(*index);
  } else {
    if (timer.on_wall_clock) request.setting.next = request.next_on_wall_clock;
    std::swap(request.setting, timer.setting);
    timer.skew = request.skew;
    page_.timers[*index].last_overruns = 0;
    if (timer.pipe.valid()) TakeUnreadCount(timer.pipe.get());
    Schedule(*index);
  }
  return *index;
}

int64_t Timers::Create(const Request& request, Caller caller, Descriptor pipe) {
  if (pipe.valid() && by_inode_.size() >= sweep_at_) {
    for (Index index = 0; index < timers_.size(); ++index) DeleteIfClosed(index);
    sweep_at_ = 16 + by_inode_.size() * 9 / 8;
  }
  if (free_.empty()) {
    if (timers_.size() == kMaxTimers) return -EAGAIN;
    free_.insert(timers_.size());
    timers_.emplace_back();
  }
  const Index index = *free_.begin();
  free_.erase(free_.begin());
  Timer& timer = timers_[index] = {
      .kind = request.timer,
      .pid = caller.pid,
      .programs_run = page_.slots[page_.slot_by_tid[caller.pid]].programs_run,
      .on_wall_clock = request.clock == CLOCK_REALTIME || request.clock == CLOCK_REALTIME_ALARM ||
                       request.clock == CLOCK_TAI,
      .signal = request.signal,
      .thread = request.thread,
      .value = request.value == Request::kOwnId ? kFirstTimerId + index : request.value,
      .pipe = std::move(pipe),
      .birth = {++page_.creations, Mix(~caller.lineage, created_by_process_[caller.pid]++)},
  };
  if (struct stat status; timer.pipe.valid() && fstat(timer.pipe.get(), &status) == 0) {
    fcntl(timer.pipe.get(), F_SETPIPE_SZ, 1);  // A user's pipes share a quota of pages.
    timer.inode = status.st_ino;
    by_inode_[timer.inode] = index;
  } else {
    by_process_.emplace(caller.pid, index);
  }
  SharedTimer& shared = page_.timers[index];
  shared.kind = timer.kind;
  shared.deadline = kNever;
  shared.pending_overruns = SharedTimer::kNoSignalPending;
  shared.last_overruns = 0;
  shared.owner = caller.pid;
  return index;
}

std::optional<Timers::Index> Timers::Find(const Request& request, Caller caller) {
  if (request.timer == TimerKind::kDescriptor) {
    const auto found = by_inode_.find(request.id);
    return found == by_inode_.end() ? std::nullopt : std::optional(found->second);
  }
  if (request.timer == TimerKind::kPosix) {
    const bool own = request.id < timers_.size() && timers_[request.id].pid == caller.pid &&
                     timers_[request.id].kind == TimerKind::kPosix;
    return own ? std::optional<Index>(request.id) : std::nullopt;
  }
  if (!alarms_.contains(caller.pid)) {
    const int64_t index = Create(
        {.timer = TimerKind::kAlarm, .clock = CLOCK_MONOTONIC, .signal = SIGALRM}, caller, {});
    if (index < 0) return std::nullopt;
    alarms_[caller.pid] = index;
  }
  return alarms_[caller.pid];
}

void Timers::Schedule(Index index) {
  const Timer& timer = timers_[index];
  const Instant deadline = timer.skew.ToWorld(timer.setting.next);
  agenda_.Set({false, index}, deadline, timer.birth);
  page_.timers[index].deadline = deadline;
}

int Timers::Fire(Index index) {
  Timer& timer = timers_[index];
  TimerSetting& setting = timer.setting;
  int64_t expiries = 1;
  if (setting.interval == Duration::zero() || setting.interval > kCentury) {
    setting.next = kLocalNever;
  } else {
    expiries += (timer.skew.ToLocal(page_.now) - setting.next) / setting.interval;
    setting.next += expiries * setting.interval;
  }
  Schedule(index);
  if (timer.pipe.valid()) {
    const uint64_t unread = TakeUnreadCount(timer.pipe.get());
    const uint64_t count = unread + expiries;
    timer.overran = unread != 0;
    if (write(timer.pipe.get(), &count, sizeof count) < 0) DeleteIfClosed(index);
    return 0;
  }
  // A timer has at most one signal pending; further expiries are its overruns.
  std::atomic<int32_t>& overruns = page_.timers[index].pending_overruns;
  int32_t before = overruns;
  timer.overran =
      timer.signal == 0 || (Uncollected(index) && before != SharedTimer::kNoSignalPending &&
                            overruns.compare_exchange_strong(before, Overruns(before + expiries)));
  if (timer.overran) return 0;
  Signal(index, expiries);
  return timer.pid;
}

bool Timers::Uncollected(Index index) const {
  const Timer& timer = timers_[index];
  if (timer.pipe.valid()) return HasUnreadCount(timer.pipe.get());
  // The shim does not see a signal that is read from a signalfd, or ignored.
  return timer.signal == 0 ||
         (page_.timers[index].pending_overruns != SharedTimer::kNoSignalPending &&
          SignalIsPending(timer.pid, timer.thread, timer.signal));
}

bool Timers::SetAsideIfIdle(Index index) {
  if (DeleteIfClosed(index)) return true;
  if (!timers_[index].overran || !Uncollected(index)) return false;
  agenda_.Cancel({false, index});
  idle_.push_back(index);
  return true;
}

std::vector<Timers::Index> Timers::RestoreIdle() {
  std::vector<Index> due;
  for (const Index index : idle_) {
    Schedule(index);
    if (page_.timers[index].deadline.load() <= page_.now.load()) due.push_back(index);
  }
  idle_.clear();
  return due;
}

void Timers::Signal(Index index, int64_t expiries) {
  const Timer& timer = timers_[index];
  const bool is_alarm = timer.kind == TimerKind::kAlarm;
  siginfo_t info{};
  info.si_signo = timer.signal;
  info.si_code = SI_TIMER;
  info.si_timerid = static_cast<int>(kFirstTimerId + index);
  info.si_ptr = std::bit_cast<void*>(timer.value);
  info.si_overrun = is_alarm ? 0 : Overruns(expiries - 1);
  page_.timers[index].pending_overruns = info.si_overrun;
  if (timer.thread != 0) {
    syscall(SYS_rt_tgsigqueueinfo, timer.pid, timer.thread, timer.signal, &info);
  } else {
    syscall(SYS_rt_sigqueueinfo, timer.pid, timer.signal, &info);
  }
}

bool Timers::DeleteIfClosed(Index index) {
  pollfd pipe{timers_[index].pipe.get(), 0};
  if (pipe.fd < 0 || poll(&pipe, 1, 0) != 1) return false;
  Delete(index);
  return true;
}

void Timers::Delete(Index index) {
  Timer& timer = timers_[index];
  agenda_.Cancel({false, index});
  by_process_.erase({timer.pid, index});
  by_inode_.erase(timer.inode);
  if (timer.kind == TimerKind::kAlarm) alarms_.erase(timer.pid);
  page_.timers[index].owner = 0;
  timer = {};
  free_.insert(index);
}

void Timers::OnExec(int pid, uint32_t programs_run) {
  for (const Index index : OwnedBy(pid)) {
    const Timer& timer = timers_[index];
    if (timer.kind == TimerKind::kPosix && timer.programs_run != programs_run) Delete(index);
  }
}

void Timers::OnExit(int pid) {
  for (const Index index : OwnedBy(pid)) Delete(index);
  created_by_process_.erase(pid);
}

std::vector<Timers::Index> Timers::OwnedBy(int pid) const {
  std::vector<Index> owned;
  for (auto it = by_process_.lower_bound({pid, 0}); it != by_process_.end() && it->first == pid;
       ++it) {
    owned.push_back(it->second);
  }
  return owned;
}

}  // namespace lockstep::vclock
