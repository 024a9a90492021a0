// What is behind tron/timing.h. In the tester's own process too, each thread has a connection to
// the clock, so that threads of a library and of other programs are scheduled alike.
#ifndef TESTER_TRON_CLOCK_CLIENT_H_
#define TESTER_TRON_CLOCK_CLIENT_H_

#include <string>

namespace lockstep::tron {

// Points the tron_ functions at the clock that this process serves there.
void UseOwnClock(const std::string& host, int port);

// Back to the host's clock.
void LeaveOwnClock();

// Gives the calling thread its connection. It is active.
void JoinClock(const std::string& name);

}  // namespace lockstep::tron

#endif  // TESTER_TRON_CLOCK_CLIENT_H_
