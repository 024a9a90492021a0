// Sending signals. The kernel delivers one at once, but its handler waits for the target's turn.
// The sender makes the target ready if it can tell who that is. Otherwise, and for a signal that
// may end or stop a process, it waits until the daemon has seen all that follows.
#include <functional>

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

long SendWhileWaking(const Call& call, int signal, Slot* target, bool whole_process) {
  Slot& self = Self();
  self.waking = true;
  // Any of them may have yet to take an earlier signal.
  if (target == nullptr && World().settings.order.seeded) {
    Suspect(nullptr);
    Settle();
  }
  const long result = target == nullptr ? SendAndSettle(call, nullptr)
                                        : Send(call, signal, self, *target, whole_process);
  self.waking = false;
  return result;
}

// The main threads of the group's processes, youngest first. Empty if there is no room for all.
std::span<Slot*> ListGroup(long group, std::span<Slot*> room) {
  size_t count = 0;
  World().ForEachSlot([&](Slot& slot) {
    const int pid = slot.pid;
    if (pid <= 0 || slot.tid != pid || Sys(SYS_getpgid, pid) != group) return;
    if (count++ < room.size()) room[count - 1] = &slot;
  });
  const std::span<Slot*> members = room.first(count <= room.size() ? count : 0);
  std::ranges::sort(members, std::greater(), [](const Slot* slot) { return slot->birth.number; });
  return members;
}

// Processes that die or stop together do so in the kernel's order, which others can see. So in a
// seeded world they get the signal one by one. Parents and leaders go last, since their deaths send
// signals too. Gives -ESRCH if it has sent none.
long SendToEach(const Call& call, int signal) {
  const long own_group = Sys(SYS_getpgid, 0);
  const long group = call.Int(0) == 0 ? own_group : -long{call.Int(0)};
  if (group <= 1 || group == Sys(SYS_getpgid, World().settings.daemon_pid)) return -ESRCH;
  std::array<Slot*, 64> room;
  const std::span<Slot*> members = ListGroup(group, room);
  Slot& sender = MainThreadOf(Self());
  // A sender that died halfway would leave the rest out.
  if (members.empty() || (group == own_group && members.back() != &sender)) return -ESRCH;
  // So would a handler that never returns. With threads, blocking would only send signals astray.
  const bool blocks = !sender.has_threads;
  const uint64_t mask = blocks ? BlockProgramSignals() : 0;
  long result = -ESRCH;
  for (Slot* target : members) {
    const int pid = target->pid;
    if (pid <= 0) continue;  // It has followed another in death.
    const long own = SendWhileWaking(call.With(0, pid), signal, target, true);
    if (result != 0 && own != -ESRCH) result = own;
  }
  if (blocks) SetSignalMask(mask);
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
  if (call.number == SYS_kill && target == nullptr && World().settings.order.seeded) {
    if (const long result = SendToEach(call, signal); result != -ESRCH) return result;
  }
  return SendWhileWaking(call, signal, target, whole_process);
}

}  // namespace lockstep::shim
