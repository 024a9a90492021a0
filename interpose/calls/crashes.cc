#include "interpose/calls/crashes.h"

#include <fcntl.h>
#include <sys/wait.h>

#include "interpose/calls/signals.h"
#include "interpose/runtime/waiter.h"
#include "interpose/runtime/wake_set.h"

namespace lockstep::shim {
namespace {

using Kind = vclock::Request::Kind;

constexpr int kPidfd = 3;  // P_PIDFD

// The signal comes again once this returns, so a core file shows where it came first.
void OnCrash(int signal, siginfo_t* info, void* /*context*/) {
  Slot& self = LookUpSelf();
  ReportCrash(self.pid, signal);
  Sys(SYS_rt_tgsigqueueinfo, self.pid.load(), self.tid.load(), signal, info);
}

SignalAction Catching() { return OwnAction(OnCrash, SA_ONSTACK | SA_RESETHAND, ~kReservedSignals); }

// A terminal's signal is sent by no call of ours, so its target dies beside the thread that runs.
void AwaitTerminalSignals() {
  vclock::Page& world = World();
  if (!world.settings.order.seeded || !world.has_own_sessions || !UsesMaster()) return;
  FinishWithScheduler(Self(), [](Scheduler& scheduler) { scheduler.Gather(false); });
  world.ForEachSlot([&](Slot& slot) {
    if (slot.in_own_session) world.SuspectProcess(slot);
  });
  Settle();
}

// `attempt` makes the call with WNOHANG.
template <typename Attempt>
long AwaitChild(const Call& call, bool blocks, Attempt attempt) {
  AwaitTerminalSignals();
  for (;;) {
    Waiter waiter(call, kNever);
    waiter.HearSignals();
    long result = attempt();
    if (result == kWouldBlock) result = blocks ? waiter.Retry(attempt) : 0;
    if (result != -EINTR || !waiter.Restarts()) return result;
  }
}

}  // namespace

void ReportCrash(long pid, int signal) {
  if (!vclock::IsCrash(signal)) return;
  Ask({.kind = Kind::kCrash, .signal = signal, .id = static_cast<uint64_t>(pid)});
}

long Wait4(Call& call) {
  int own = 0;
  int* status = call.arguments[1] != 0 ? call.Pointer<int>(1) : &own;
  const long child = AwaitChild(call, (call.Int(2) & WNOHANG) == 0, [&] {
    const long found = CallKernel(call.With(1, status).With(2, call.Int(2) | WNOHANG));
    return found == 0 ? kWouldBlock : found;
  });
  if (child > 0 && WIFSIGNALED(*status)) ReportCrash(child, WTERMSIG(*status));
  return child;
}

long Waitid(Call& call) {
  siginfo_t own{};
  siginfo_t* info = call.arguments[2] != 0 ? call.Pointer<siginfo_t>(2) : &own;
  const bool hangs = (call.Int(3) & WNOHANG) == 0;
  const bool refuses =
      hangs && call.Int(0) == kPidfd && (Sys(SYS_fcntl, call.Int(1), F_GETFL) & O_NONBLOCK) != 0;
  const long result = AwaitChild(call, hangs, [&] {
    const long error =
        CallKernel(call.With(2, info).With(3, call.Int(3) | (refuses ? 0 : WNOHANG)));
    return error == 0 && info->si_pid == 0 ? kWouldBlock : error;
  });
  if (result == 0 && (info->si_code == CLD_KILLED || info->si_code == CLD_DUMPED)) {
    ReportCrash(info->si_pid, info->si_status);
  }
  return result;
}

bool IgnoresChildren(const SignalAction& action) {
  return action.handler == kIgnore || (action.flags & SA_NOCLDWAIT) != 0;
}

bool IgnoresChildren() {
  SignalAction action{};
  Sys(SYS_rt_sigaction, SIGCHLD, 0, &action, 8);
  return IgnoresChildren(action);
}

void WatchChildren() { Ask({.kind = Kind::kWatchChildren}); }

void WatchSelf() {
  Ask({.kind = Kind::kWatchSelf});
  CatchOwnCrash();
}

void CatchOwnCrash() {
  for (const int signal : vclock::kCrashSignals) {
    SignalAction action{};
    Sys(SYS_rt_sigaction, signal, 0, &action, 8);
    if (action.handler != kDefault) continue;
    action = Catching();
    Sys(SYS_rt_sigaction, signal, &action, 0, 8);
  }
}

SignalAction CatchIfCrash(int signal, SignalAction action) {
  const bool catches =
      action.handler == kDefault && vclock::IsCrash(signal) && ProcessOf(Self()).catches_own_crash;
  return catches ? Catching() : action;
}

SignalAction HideCatching(SignalAction action) {
  return action.handler == Catching().handler ? SignalAction{} : action;
}

}  // namespace lockstep::shim
