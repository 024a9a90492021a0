// Reading the clock, and sleeping.
#ifndef INTERPOSE_CALLS_CLOCKS_H_
#define INTERPOSE_CALLS_CLOCKS_H_

#include <sys/time.h>
#include <time.h>

#include "interpose/runtime/machine.h"

namespace lockstep::shim {

// What the vDSO's functions jump to. Like those, they trust their pointers.
long ReadClock(clockid_t clock, timespec* reading);
long ReadTimeOfDay(timeval* reading, void* zone);
long ReadSeconds(time_t* reading);

long ClockGettime(Call& call);
long Gettimeofday(Call& call);
long Time(Call& call);
long Times(Call& call);
long Sysinfo(Call& call);
long Adjtimex(Call& call);
long SetClock(Call& call);

long Nanosleep(Call& call);
long ClockNanosleep(Call& call);

}  // namespace lockstep::shim

#endif  // INTERPOSE_CALLS_CLOCKS_H_
