// Computing takes no time, so a loop that waits for the clock without ever blocking would never
// end. Such a thread is moved on in small steps. They depend on counts alone, never on the host's
// speed.
#ifndef INTERPOSE_SPIN_H_
#define INTERPOSE_SPIN_H_

#include "interpose/machine.h"

namespace lockstep::shim {

// A clock read, or a wait with no time left that found nothing.
void CountPoll();

long Yield(Call& call);

}  // namespace lockstep::shim

#endif  // INTERPOSE_SPIN_H_
