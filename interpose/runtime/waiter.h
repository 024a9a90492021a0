// The heart of every blocking call: post the deadline, then block in the kernel without a timeout.
#ifndef INTERPOSE_RUNTIME_WAITER_H_
#define INTERPOSE_RUNTIME_WAITER_H_

#include <poll.h>

#include <span>

#include "interpose/runtime/member.h"

namespace lockstep::shim {

// What a Waiter returns at its deadline; no system call returns it.
inline constexpr long kTimedOut = -4097;

inline long OnTimeout(long result, long replacement) {
  return result == kTimedOut ? replacement : result;
}

// One call of the program's, from its start. Each way to wait gives the kernel's result, kTimedOut,
// or -EINTR if one of the program's handlers has run since that start or the thread is cancelled.
class Waiter {
 public:
  Waiter(const Call& call, Instant deadline);

  bool expired() const { return wait_.deadline <= Now(); }
  bool interrupted() const { return DataOf(self_).handlers_run != handlers_run_; }

  // Moves the clock to the deadline without the daemon, if this thread is next in line and has
  // woken nobody. The caller has checked that the call would block.
  bool JumpAlone();

  long Sleep(vclock::Wait::Kind kind = vclock::Wait::Kind::kSleep);

  // `untimed` is the call without its timeout.
  long Block(const Call& untimed);

  // For the calls that SA_RESTART restarts even when they have a timeout.
  long BlockRestarting(const Call& untimed);

  // `untimed` waits for exactly these descriptors, and consumes nothing from them: otherwise the
  // wake set could miss that the thread has woken.
  long Watch(const Call& untimed, std::span<const pollfd> descriptors);

  // Notes whether a descriptor is one of the world's inherited streams.
  void NoteStream(int descriptor, short events);
  void NoteInput() { wait_.reads_input = true; }

  // Makes a call whose timeout is zero or past.
  long Expire(const Call& call);

 private:
  long Run(const Call& call, bool restarts, std::span<const pollfd> descriptors);

  const Call& call_;
  Slot& self_;
  uint32_t handlers_run_;
  vclock::Wait wait_;
  bool watches_ = false;
};

// Ends whatever wait the thread has posted, so that its deadline cannot interrupt a later call.
// Returns whether the daemon had ended it first.
bool LeaveWait(Slot& self);

}  // namespace lockstep::shim

#endif  // INTERPOSE_RUNTIME_WAITER_H_
