// New threads and processes. Parent and child both enrol the child before either can block, so the
// world never looks still while a new thread runs.
#include <linux/nsfs.h>
#include <sched.h>

#include "interpose/calls/crashes.h"
#include "interpose/calls/signals.h"
#include "interpose/runtime/wake_set.h"

namespace lockstep::shim {
namespace {

using vclock::Cloning;

// What parent and child need once the call has returned, when they may no longer share a stack.
struct Ticket {
  bool has(uint64_t flag) const { return (flags & flag) != 0; }

  uintptr_t resume;
  uint64_t flags;
  uint64_t signal_mask;
  Slot* parent;
  bool parent_was_alone;
  int32_t pid;
  int32_t parent_pid;
  vclock::CommandId command;
  uint64_t creation_order;
  uint64_t lineage;
  uint64_t address_space;
  vclock::Name program;
  uint64_t blocked_reserved;
  std::span<char> left_by_child;
  ProcessData process;
};

std::array<std::atomic<int>, kCloneTickets> ticket_users;
constinit std::array<Ticket, kCloneTickets> tickets{};

size_t TakeTicket() {
  for (;;) {
    for (size_t index = 0; index < tickets.size(); ++index) {
      if (int free = 0; ticket_users[index].compare_exchange_strong(free, 2)) return index;
    }
    Sys(SYS_sched_yield);  // To the children that have not run yet.
  }
}

long RefusePidNamespace() {
  Say(vclock::Notice::kPidNamespace);
  return -EPERM;
}

// This may run on the few hundred bytes that Go leaves below its vfork.
void Introduce(Ticket& ticket) {
  const auto tid = static_cast<int32_t>(Sys(SYS_gettid));
  Slot& self = World().slots[World().Enrol(tid)];
  if (ticket.has(CLONE_VFORK)) ticket.parent->cloning = Cloning::kVforkChildRuns;
  ThreadData& thread = DataOf(self);
  thread.blocked_reserved = ticket.blocked_reserved;
  thread.left_to_parent =
      ticket.has(CLONE_VM) && ticket.has(CLONE_VFORK) ? &ticket.left_by_child : nullptr;
  if (!ticket.has(CLONE_THREAD)) thread.process = ticket.process;
  self.program = ticket.program;
  self.command = ticket.command;
  self.creation_order = ticket.creation_order;
  self.lineage = ticket.lineage;
  self.address_space = ticket.has(CLONE_VM) ? ticket.address_space : ticket.lineage;
  self.parent_pid = ticket.has(CLONE_THREAD) ? ticket.parent_pid : ticket.pid;
  self.pid = ticket.has(CLONE_THREAD) ? ticket.pid : tid;
  Mark(self);
  if (World().ended) Sys(SYS_kill, self.pid.load(), SIGKILL);
  if (!ticket.has(CLONE_VM)) globals.only_thread = &self;
}

// Returns whether the child will give up its share of the ticket by itself.
bool Acknowledge(const Ticket& ticket, long child) {
  if (child > 0 && ticket.parent->cloning != Cloning::kVforkChildRuns) {
    World().Enrol(static_cast<int32_t>(child));
  }
  ticket.parent->cloning = Cloning::kNo;
  if (!ticket.left_by_child.empty()) {
    Sys(SYS_munmap, ticket.left_by_child.data(), ticket.left_by_child.size());
  }
  const bool shares_memory = child > 0 && ticket.has(CLONE_VM) && !ticket.has(CLONE_VFORK);
  if (ticket.parent_was_alone && !shares_memory) globals.only_thread = ticket.parent;
  return shares_memory;
}

}  // namespace

long Clone(Call& call) {
  uint64_t flags = call.number == SYS_vfork ? CLONE_VM | CLONE_VFORK : 0;
  if (call.number == SYS_clone) flags = call.arguments[0];
  if ((flags & CLONE_NEWPID) != 0) return RefusePidNamespace();
  if (World().threads >= vclock::kMaxThreads) {
    Say(vclock::Notice::kTooManyThreads);
    return -EAGAIN;
  }
  if ((flags & CLONE_PARENT) != 0) NoteHazard(vclock::kWatchesDeaths);
  // No handler may run in the child before it has a slot.
  const uint64_t signal_mask = BlockProgramSignals();
  Slot& self = Self();
  const size_t index = TakeTicket();
  tickets[index] = {
      .resume = call.resume,
      .flags = flags,
      .signal_mask = signal_mask,
      .parent = &self,
      .parent_was_alone = globals.only_thread != nullptr,
      .pid = self.pid,
      .parent_pid = self.parent_pid,
      .command = self.command,
      .creation_order = ++World().creations,
      .lineage = vclock::Mix(self.lineage, DataOf(self).children++),
      .address_space = self.address_space,
      .program = self.program,
      .blocked_reserved = DataOf(self).blocked_reserved,
      .process = ProcessOf(self),
  };
  if ((flags & CLONE_THREAD) == 0) tickets[index].process.catches_own_crash = IgnoresChildren();
  globals.only_thread = nullptr;
  self.cloning = Cloning::kChildUnknown;
  Mark(self);
  call.resume = CloneStub(index);
  return call.number;
}

long AfterClone(Call& call) {
  const size_t index = call.resume;
  Ticket& ticket = tickets[index];
  const uint64_t signal_mask = ticket.signal_mask;
  call.resume = ticket.resume;
  if (call.number != 0) {
    ticket_users[index] -= Acknowledge(ticket, call.number) ? 1 : 2;
  } else {
    Introduce(ticket);
    if (!ticket.has(CLONE_SIGHAND) && ticket.process.catches_own_crash) WatchSelf();
    if (!ticket.has(CLONE_VM)) {
      for (std::atomic<int>& users : ticket_users) users.store(0, std::memory_order_relaxed);
      ForgetOtherThreadsEntries();
    } else if (!ticket.has(CLONE_VFORK)) {
      --ticket_users[index];
    }
  }
  SetSignalMask(signal_mask);
  return call.number;
}

// Thread ids would mean something else in a new pid namespace.
long EnterNamespace(Call& call) {
  long kinds = call.Int(call.number == SYS_setns ? 1 : 0);
  if (call.number == SYS_setns && kinds == 0) kinds = Sys(SYS_ioctl, call.Int(0), NS_GET_NSTYPE);
  return kinds > 0 && (kinds & CLONE_NEWPID) != 0 ? RefusePidNamespace() : CallKernel(call);
}

}  // namespace lockstep::shim
