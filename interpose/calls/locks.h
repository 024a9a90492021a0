// Futexes, which lie under every lock and condition variable; message queues; System V semaphores.
#ifndef INTERPOSE_CALLS_LOCKS_H_
#define INTERPOSE_CALLS_LOCKS_H_

#include "interpose/runtime/machine.h"

namespace lockstep::shim {

long Futex(Call& call);
long FutexWaitv(Call& call);
long TimedMessage(Call& call);
long Semtimedop(Call& call);

}  // namespace lockstep::shim

#endif  // INTERPOSE_CALLS_LOCKS_H_
