// Reading the clock, and sleeping.
#ifndef INTERPOSE_CALLS_CLOCKS_H_
#define INTERPOSE_CALLS_CLOCKS_H_

#include <sys/time.h>
#include <time.h>

namespace lockstep::shim {

// What the vDSO's functions jump to. Like those, they trust their pointers.
long ReadClock(clockid_t clock, timespec* reading);
long ReadTimeOfDay(timeval* reading, void* zone);
long ReadSeconds(time_t* reading);

}  // namespace lockstep::shim

#endif  // INTERPOSE_CALLS_CLOCKS_H_
