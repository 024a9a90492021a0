// Computing takes no time, so a loop that waits for the clock without ever blocking would never
// end. Such a thread is moved on in small steps. They depend on counts alone, never on the host's
// speed.
#ifndef INTERPOSE_SPIN_H_
#define INTERPOSE_SPIN_H_

#include "interpose/machine.h"

namespace lockstep::shim {

// How much each counts towards a spin: more if it is slow, and less if real work does it too.
enum PollWeight : uint8_t {
  kClockRead = 1,
  kEmptyWait = 4,  // With no time left, and it found nothing.
  kYield = 16,     // Or a sleep of no time.
};

void CountPoll(PollWeight weight);

long Yield(Call& call);

}  // namespace lockstep::shim

#endif  // INTERPOSE_SPIN_H_
