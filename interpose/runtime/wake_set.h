// The witness is one epoll set for the whole world. A thread that waits for descriptors adds them,
// so that the daemon can ask who may have woken instead of looking at every thread.
// An epoll set has one entry for a descriptor, so further waiters go through a second set, the
// common witness, whose entries stay and name a cue instead of a thread.
#ifndef INTERPOSE_RUNTIME_WAKE_SET_H_
#define INTERPOSE_RUNTIME_WAKE_SET_H_

#include <poll.h>

#include <span>

#include "interpose/runtime/member.h"

namespace lockstep::shim {

// Returns false if some descriptor cannot be witnessed. Fills in the wait's cues.
bool EnterWitness(Slot& self, vclock::State waiting, std::span<const pollfd> descriptors,
                  vclock::Wait& wait);
void LeaveWitness(Slot& self);
bool WitnessSawSomething(Slot& self);
void ForgetOtherThreadsWitnesses();

// A pseudo-terminal passes data through a kernel worker, which shows in no thread's state. Polling
// it waits for that worker, so both its ends stay in the witness for as long as they are open.
void WitnessIfTerminal(int descriptor);

// Polling does not wait once the worker has delivered, though it may have yet to wake the reader.
// This does, for the terminals that this process has been seen to use.
void AwaitTerminalWorkers();

}  // namespace lockstep::shim

#endif  // INTERPOSE_RUNTIME_WAKE_SET_H_
