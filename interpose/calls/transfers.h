// Reads and writes are too frequent to trap. When the daemon finds the thread that has the turn
// blocked in one, it interrupts the call and the shim finishes it. The call's site is patched, so
// that later calls on that descriptor hand the turn over by themselves.
#ifndef INTERPOSE_CALLS_TRANSFERS_H_
#define INTERPOSE_CALLS_TRANSFERS_H_

#include "interpose/runtime/machine.h"

namespace lockstep::shim {

// For a call that vclock::Syscall describes as a transfer.
long Transfer(Call& call);

// Finishes any call that the daemon has interrupted, given ThreadData::progress_before_adoption.
long Adopt(Call& call);

}  // namespace lockstep::shim

#endif  // INTERPOSE_CALLS_TRANSFERS_H_
