// How our own tools (the tester, a co-simulator) wait on a world's clock. The same interface runs
// on the host's clock, so such a tool needs no second code path for real time.
#ifndef VCLOCK_WORLD_PARTICIPANT_H_
#define VCLOCK_WORLD_PARTICIPANT_H_

#include <poll.h>

#include <span>

#include "vclock/page/instant.h"

namespace lockstep::vclock {

// Why a wait ended. If several reasons hold, the earliest listed here is given.
enum class Wake {
  kReady,        // A descriptor is ready: see each `revents`. Or a device has asked for it.
  kCrashed,      // A process below a command has, and we were asked to stop at that.
  kExited,       // A command has ended. If it is the main one, every later wait says so at once.
  kInterrupted,  // We got a signal such as SIGINT and do not forward it, or the world has failed.
  kBusy,         // A program reached the busy limit, and we were asked to stop at that.
  kDone,         // The deadline has come, or the world has settled.
};

// Virtual time stands still while the participant is outside these calls.
class Participant {
 public:
  virtual ~Participant() = default;

  virtual Instant Now() const = 0;

  // Lets time pass until `deadline`, or until one of `descriptors` is ready as poll(2) defines it.
  // In virtual time it returns when no program can run (or with kBusy or kInterrupted), and Now()
  // is exactly the instant of the event. The programs' own waits that are due at `deadline` have
  // not ended yet, so the caller chooses who goes first: act now, or call Settle().
  virtual Wake WaitUntil(Instant deadline, std::span<pollfd> descriptors) = 0;

  // Returns when everyone else has finished all that is due at this instant. Time does not pass.
  // A program that is blocked on a full pipe counts as finished, so read, and settle again, until
  // nothing more comes. On the host's clock only the first call waits, until the commands have
  // started up and rest.
  virtual Wake Settle() = 0;

  // Whether a program's wait or a device's step is still due at this instant. Never on the host's
  // clock.
  virtual bool AnyWaitDue() = 0;
};

}  // namespace lockstep::vclock

#endif  // VCLOCK_WORLD_PARTICIPANT_H_
