// Futexes, which lie under every lock and condition variable; message queues; System V semaphores.
#include <linux/futex.h>

#include "interpose/calls/spin.h"
#include "interpose/runtime/cancellation.h"
#include "interpose/runtime/times.h"
#include "interpose/runtime/waiter.h"

namespace lockstep::shim {
namespace {

constexpr size_t kFutexTimeout = 3;
constexpr timespec kNoTime{};

// Tells the daemon to look again at whoever it has seen asleep on this futex.
void NoteWake(const Call& call, size_t address_index) {
  Slot& self = Self();
  ShowAwake(self);
  const bool is_private = (call.Int(1) & FUTEX_PRIVATE_FLAG) != 0;
  const vclock::Bucket bucket =
      vclock::FutexBucket(call.arguments[address_index], is_private, self.address_space);
  if (!World().bucket_has_sleepers[bucket]) return;
  World().woken_buckets.Mark(bucket);
  World().Disturb();
}

clockid_t FutexClock(const Call& call) {
  return (call.Int(1) & FUTEX_CLOCK_REALTIME) != 0 ? CLOCK_REALTIME : CLOCK_MONOTONIC;
}

bool WouldBlock(const Call& call, int operation) {
  const auto* word = call.Pointer<const std::atomic<int32_t>>(0);
  const bool valid =
      operation == FUTEX_WAIT ? FutexClock(call) == CLOCK_MONOTONIC : call.Int(5) != 0;
  return valid && call.arguments[0] % 4 == 0 && Readable(word, 4) && *word == call.Int(2);
}

long FutexWait(const Call& call, int operation) {
  Duration time{};
  if (const long error = ReadDuration(call.Pointer<timespec>(kFutexTimeout), &time)) return error;
  Waiter waiter(call, InWorld(operation == FUTEX_WAIT ? After(time) : At(time, FutexClock(call))));
  if (!WouldBlock(call, operation)) {
    // The word may change back, and then the kernel's timeout would be a false one.
    const long result = waiter.Expire(call.With(kFutexTimeout, &kNoTime));
    if (result != -ETIMEDOUT) return result;
  }
  if (waiter.expired()) {
    CountPoll(kEmptyWait);
    return -ETIMEDOUT;
  }
  if (waiter.JumpAlone()) return -ETIMEDOUT;
  return OnTimeout(waiter.Block(call.With(kFutexTimeout, nullptr)), -ETIMEDOUT);
}

// For the calls that take an absolute time, and that the kernel restarts after a handler.
long WaitUntil(const Call& call, size_t time_index, clockid_t clock) {
  if (call.arguments[time_index] == 0) return CallCancellable(call);
  Duration time{};
  if (const long error = ReadDuration(call.Pointer<timespec>(time_index), &time)) return error;
  Waiter waiter(call, InWorld(At(time, clock)));
  if (!waiter.expired()) {
    return OnTimeout(waiter.BlockRestarting(call.With(time_index, nullptr)), -ETIMEDOUT);
  }
  CountPoll(kEmptyWait);
  return waiter.Expire(call.With(time_index, &kNoTime));
}

}  // namespace

long Futex(Call& call) {
  switch (const int operation = call.Int(1) & FUTEX_CMD_MASK) {
    case FUTEX_WAIT:
    case FUTEX_WAIT_BITSET:
      return call.arguments[kFutexTimeout] == 0 ? CallCancellable(call)
                                                : FutexWait(call, operation);
    case FUTEX_LOCK_PI:
      return WaitUntil(call, kFutexTimeout, CLOCK_REALTIME);
    case FUTEX_LOCK_PI2:
    case FUTEX_WAIT_REQUEUE_PI:
      return WaitUntil(call, kFutexTimeout, FutexClock(call));
    case FUTEX_REQUEUE:
    case FUTEX_CMP_REQUEUE:
      NoteHazard(vclock::kRequeuesFutexes);
      return CallKernel(call);
    case FUTEX_WAKE_OP:
      NoteWake(call, 4);
      [[fallthrough]];
    case FUTEX_WAKE:
    case FUTEX_WAKE_BITSET:
      NoteWake(call, 0);
      return CallKernel(call);
    default:
      return CallKernel(call);
  }
}

long FutexWaitv(Call& call) {
  const clockid_t clock = call.Int(4);
  return clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC ? WaitUntil(call, 3, clock)
                                                             : CallKernel(call);
}

long TimedMessage(Call& call) { return WaitUntil(call, 4, CLOCK_REALTIME); }

long Semtimedop(Call& call) {
  if (call.arguments[3] == 0) return CallKernel(call);
  Duration span{};
  if (const long error = ReadDuration(call.Pointer<timespec>(3), &span)) return error;
  Waiter waiter(call, InWorld(After(span)));
  if (!waiter.expired()) return OnTimeout(waiter.Block(call.With(3, nullptr)), -EAGAIN);
  CountPoll(kEmptyWait);
  return waiter.Expire(call);
}

}  // namespace lockstep::shim
