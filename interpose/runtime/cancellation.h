// musl, and glibc from 2.41 on, cancel a blocked thread only if their signal finds it at the one
// system call instruction that all their cancellation points share. A thread that the shim serves
// is elsewhere. So the shim looks at libc's flag itself and fails the call with EINTR, on which
// libc cancels the thread.
#ifndef INTERPOSE_RUNTIME_CANCELLATION_H_
#define INTERPOSE_RUNTIME_CANCELLATION_H_

#include "interpose/runtime/machine.h"

namespace lockstep::shim {

// Whether the call was made at that instruction, by a thread that is to be cancelled.
bool IsCancelled(const Call& call);

// For a call of the program's that is passed on to the kernel, and may block there.
long CallCancellable(const Call& call);

}  // namespace lockstep::shim

#endif  // INTERPOSE_RUNTIME_CANCELLATION_H_
