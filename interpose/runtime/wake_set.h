// The wake set is one epoll set for the whole world. A thread that waits for descriptors adds them,
// so that the daemon can ask who may have woken instead of looking at every thread.
//
// An epoll set has one entry for a descriptor, so further waiters go through a second set, the
// common wake set, whose entries stay and name a hash bucket instead of a thread.
#ifndef INTERPOSE_RUNTIME_WAKE_SET_H_
#define INTERPOSE_RUNTIME_WAKE_SET_H_

#include <poll.h>

#include <span>

#include "interpose/runtime/member.h"

namespace lockstep::shim {

// Returns false if some descriptor cannot be watched. Fills in the wait's buckets.
bool EnterWakeSet(Slot& self, vclock::State waiting, std::span<const pollfd> descriptors,
                  vclock::Wait& wait);
void LeaveWakeSet(Slot& self);
bool WakeSetIsReady(Slot& self);
void ForgetOtherThreadsEntries();  // In the child of a fork.

// A pseudo-terminal passes data through a kernel worker, which shows in no thread's state. Polling
// it waits for that worker, so both its ends stay in the wake set for as long as they are open.
void WatchIfTerminal(int descriptor);

// Polling does not wait once the worker has delivered, though it may have yet to wake the reader.
// This does, for the terminals that this process has been seen to use.
void AwaitTerminalWorkers();

}  // namespace lockstep::shim

#endif  // INTERPOSE_RUNTIME_WAKE_SET_H_
