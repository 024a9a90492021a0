// Sending signals. The kernel delivers one at once, but its handler waits for the target's turn.
// The sender makes the target ready if it can tell who that is. Otherwise, and for a signal that
// may end or stop a process, it waits until the daemon has seen all that follows.
#include "interpose/runtime/turn.h"

namespace lockstep::shim {
namespace {

bool IsHarmless(Slot& target, int signal) {
  constexpr uint64_t kIgnoredByDefault =
      SignalBit(SIGCHLD) | SignalBit(SIGURG) | SignalBit(SIGWINCH);
  const bool waits = target.state.load().phase() == vclock::Phase::kWaiting;
  const uint64_t harmless =
      kIgnoredByDefault | ProcessOf(target).harmless_signals | (waits ? target.wait.signals : 0);
  return (harmless & SignalBit(signal)) != 0 && signal != SIGCONT && signal != SIGKILL &&
         signal != SIGSTOP;
}

bool Nudge(Slot& self, Slot& target, bool whole_process) {
  bool nudged = false;
  FinishWithScheduler(self, [&](Scheduler& scheduler) {
    nudged = scheduler.NudgeRecipient(target, whole_process);
  });
  return nudged;
}

// Null stands for everyone.
void Suspect(Slot* target) {
  if (target != nullptr) return World().SuspectProcess(*target);
  World().everyone_suspected = World().pause = true;
}

long SendAndSettle(const Call& call, Slot* target) {
  Suspect(target);  // A handler of the sender's own may never return.
  const long result = CallKernel(call);
  Suspect(target);
  Settle();
  return result;
}

long Send(const Call& call, int signal, Slot& self, Slot& target, bool whole_process) {
  // Whether two signals make one, and their order, must not depend on how soon the kernel runs it.
  if (target.nudged && target.state.load().phase() == vclock::Phase::kReady) {
    World().Suspect(World().IndexOf(target));
    Settle();
  }
  if (!IsHarmless(target, signal) || !Nudge(self, target, whole_process)) {
    return SendAndSettle(call, &target);
  }
  const vclock::State ready = target.state;
  const long result = CallKernel(call);
  // Beside a sender that has not been alone, it may have had its turn too early.
  const bool still_ready = ready.phase() == vclock::Phase::kReady && target.state.load() == ready;
  if (!still_ready && !Nudge(self, target, whole_process)) Suspect(&target);
  return result;
}

}  // namespace

// For the requests that stop a thread, or let it go on.
long Ptrace(Call& call) {
  Slot* target = World().Find(call.Int(1));
  return target == nullptr ? CallKernel(call) : SendAndSettle(call, target);
}

long SendSignal(Call& call) {
  const bool names_both = call.number == SYS_tgkill || call.number == SYS_rt_tgsigqueueinfo;
  const bool whole_process = !names_both && call.number != SYS_tkill;
  const int id = call.number == SYS_pidfd_send_signal ? 0 : call.Int(names_both ? 1 : 0);
  const int signal = call.Int(names_both ? 2 : 1);
  Slot* target = World().Find(id);
  if (signal < 1 || signal > 64 || (id > 0 && target == nullptr)) return CallKernel(call);
  if (target != nullptr && whole_process) target = &MainThreadOf(*target);
  Slot& self = Self();
  if (target == &self && !(whole_process && self.has_threads)) return CallKernel(call);
  self.waking = true;
  const long result = target == nullptr ? SendAndSettle(call, nullptr)
                                        : Send(call, signal, self, *target, whole_process);
  self.waking = false;
  return result;
}

}  // namespace lockstep::shim
