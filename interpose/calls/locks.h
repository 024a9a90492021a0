// Waits that only the kernel can keep: message queues, System V semaphores, and locks with
// priority inheritance.
#ifndef INTERPOSE_CALLS_LOCKS_H_
#define INTERPOSE_CALLS_LOCKS_H_

#include <time.h>

#include "interpose/runtime/machine.h"

namespace lockstep::shim {

inline constexpr timespec kNoTime{};

// For a call that may take an absolute time, and that the kernel restarts after a handler.
long BlockUntil(const Call& call, size_t time_index, clockid_t clock);

}  // namespace lockstep::shim

#endif  // INTERPOSE_CALLS_LOCKS_H_
