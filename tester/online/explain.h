// Puts what the model allows into words, for a run that does not pass.
#ifndef TESTER_ONLINE_EXPLAIN_H_
#define TESTER_ONLINE_EXPLAIN_H_

#include <optional>
#include <string>
#include <vector>

#include "tester/online/monitor.h"

namespace lockstep::online {

// How far `stamp` is from the nearest time at which the program's model gives `output`: positive
// if it is late. Nothing if the model does not give it at all, as things stand.
std::optional<Duration> Miss(Monitor& monitor, const Action& output, Duration stamp);

// What the program may do since the last event, at `since`: a line for each output and window,
// with those nearest to `stamp` kept if there are many, and a line for silence.
std::vector<std::string> DescribeAllowed(Monitor& monitor, Duration since, Duration stamp);

// The states that the model can be in at `stamp`, or at its deadline if that is earlier. Those
// that it only passes through are left out.
std::vector<std::string> DescribeStates(Monitor& monitor, TimeUnit unit, Duration stamp);

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_EXPLAIN_H_
