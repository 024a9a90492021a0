// Computing takes no time, so a loop that waits for the clock without ever blocking would never
// end. Nothing tells it from a loop that stamps a million records, so past a free allowance both
// pay for each poll, a little less than the poll takes on the fastest machine. Neither then takes
// longer than it would natively, and the time follows from counts alone, so runs repeat.
#ifndef INTERPOSE_CALLS_SPIN_H_
#define INTERPOSE_CALLS_SPIN_H_

#include <cstdint>

namespace lockstep::shim {

// In nanoseconds.
enum PollPrice : uint8_t {
  kCoarseRead = 1,  // time(), and the clocks that the kernel only copies.
  kClockRead = 10,
  kEmptyWait = 40,  // With no time left, and it found nothing.
  kYield = 80,      // Or a sleep of no time.
};

void CountPoll(PollPrice price);

// For sched_yield, or a sleep of no time.
void YieldAsPoll(long call);

}  // namespace lockstep::shim

#endif  // INTERPOSE_CALLS_SPIN_H_
