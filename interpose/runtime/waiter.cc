#include "interpose/runtime/waiter.h"

#include <linux/futex.h>

#include "interpose/runtime/cancellation.h"
#include "interpose/runtime/wake_set.h"

namespace lockstep::shim {

using vclock::Phase;
using vclock::State;
using Kind = vclock::Wait::Kind;

Waiter::Waiter(const Call& call, Instant deadline)
    : call_(call),
      self_(Self()),
      handlers_run_(DataOf(self_).handlers_run),
      wait_{.deadline = deadline, .call = static_cast<int32_t>(call.number)} {}

bool Waiter::JumpAlone() {
  vclock::Page& world = World();
  const auto next_in_line = [&] {
    return world.calm == world.IndexOf(self_) && wait_.deadline < world.alone_until.load();
  };
  if (!next_in_line() || wait_.reads_input || wait_.writes_output || interrupted()) return false;
  // A thread that has left the wake set again has disturbed the calm first.
  if (world.wake_set_in_use && (WakeSetIsReady(self_) || !next_in_line())) return false;
  if (world.settings.checks_shortcuts) {
    self_.would_jump_alone = true;
    return false;
  }
  world.AdvanceTo(wait_.deadline);
  world.jumps_alone.store(world.jumps_alone + 1, std::memory_order_relaxed);
  return true;
}

long Waiter::Sleep(Kind kind) {
  wait_.kind = kind;
  return JumpAlone() ? kTimedOut : Run(MakeCall(SYS_futex, &self_.state, FUTEX_WAIT), false, {});
}

long Waiter::Block(const Call& untimed) {
  wait_.kind = Kind::kOther;
  return Run(untimed, false, {});
}

long Waiter::BlockRestarting(const Call& untimed) {
  wait_.kind = Kind::kOther;
  return Run(untimed, true, {});
}

long Waiter::Watch(const Call& untimed, std::span<const pollfd> descriptors) {
  watches_ = true;
  return Run(untimed, false, descriptors);
}

void Waiter::NoteStream(int descriptor, short events) {
  const vclock::Settings& settings = World().settings;
  const bool reads = (events & POLLIN) != 0 && settings.input;
  const bool writes = (events & POLLOUT) != 0 && (settings.outputs[0] || settings.outputs[1]);
  if (!reads && !writes) return;
  const vclock::FileIdentity file = IdentityOf(descriptor);
  if (!file) return;
  wait_.reads_input |= reads && file == settings.input;
  wait_.writes_output |= writes && (file == settings.outputs[0] || file == settings.outputs[1]);
}

long Waiter::Expire(const Call& call) {
  self_.sleeps_briefly = true;
  const long result = CallKernel(call);
  self_.sleeps_briefly = false;
  return result;
}

long Waiter::Run(const Call& call, bool restarts, std::span<const pollfd> descriptors) {
  if (wait_.kind != Kind::kSpinStep) DataOf(self_).spin = {};
  for (;;) {
    // A handler changes the state, so the exchange below fails if one has run since this line.
    State running = self_.state;
    if ((interrupted() && !restarts) || IsCancelled(call_)) return -EINTR;
    handlers_run_ = DataOf(self_).handlers_run;
    const State waiting = running.In(Phase::kWaiting);
    if (watches_) {
      wait_.kind =
          EnterWakeSet(self_, waiting, descriptors, wait_) ? Kind::kInWakeSet : Kind::kOther;
    }
    self_.wait = wait_;
    long result = kCutShort;
    if (self_.state.compare_exchange_strong(running, waiting)) {
      Mark(self_);
      RingDaemon();
      result = CallUnlessChanged(wait_.parked() ? call.With(2, waiting.word) : call, &self_.state,
                                 waiting.word);
    }
    // A handler has left the wait for us. If it forked, the slot is not even ours any more.
    const bool fired = self_.state.load().In(Phase::kWaiting) == waiting
                           ? LeaveWait(self_)
                           : DataOf(self_).timed_out_before_handler == waiting;
    if (interrupted()) LeaveWakeSet(Self());
    if (!wait_.parked() && result != kCutShort && result != -EINTR) return result;
    if (fired) return kTimedOut;
    if (result == -EINTR && interrupted()) return result;
    if (wait_.may_watch_terminal) AwaitTerminalWorkers();
    wait_.rechecked = true;
  }
}

bool LeaveWait(Slot& self) {
  const State left = self.state.exchange(self.state.load().Next());
  // The daemon already counts a thread that it has woken as running, and may have let it jump
  // alone.
  if (left.phase() == Phase::kWaiting) Mark(self);
  while (self.signal_due) Sys(SYS_sched_yield);
  LeaveWakeSet(self);
  return left.phase() == Phase::kFired;
}

}  // namespace lockstep::shim
