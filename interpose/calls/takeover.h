// Reads and writes are too frequent to trap. When the daemon finds a thread blocked in one that has
// a timeout, or that it would rather not keep looking at, it interrupts the call and the shim
// finishes it.
#ifndef INTERPOSE_CALLS_TAKEOVER_H_
#define INTERPOSE_CALLS_TAKEOVER_H_

#include "interpose/runtime/machine.h"

namespace lockstep::shim {

// Finishes an interrupted call, given ThreadData::progress_before_takeover.
long TakeOver(Call& call);

}  // namespace lockstep::shim

#endif  // INTERPOSE_CALLS_TAKEOVER_H_
