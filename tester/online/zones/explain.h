// Puts what the model allows into words, for a run that does not pass.
#ifndef TESTER_ONLINE_ZONES_EXPLAIN_H_
#define TESTER_ONLINE_ZONES_EXPLAIN_H_

#include <optional>
#include <string>
#include <vector>

#include "tester/online/zones/monitor.h"

namespace lockstep::online {

// How far `stamp` is from the nearest time at which the program's model gives `output`: positive
// if it is late. Nothing if the model does not give it at all, as things stand.
std::optional<Duration> Miss(Monitor& monitor, const Action& output, Duration stamp);

// What the program may do since the last event, at `since`: a line for each output and window,
// with those nearest to `stamp` kept if there are many, and a line for silence.
std::vector<std::string> DescribeAllowed(Tracker& monitor, Duration since, Duration stamp);

// Puts that into `result`, as words and as data, for the time of its verdict.
void ExplainAllowed(Tracker& monitor, Duration since, Result& result);

// Leaves the first few, and a line that counts the rest.
void Shorten(std::vector<std::string>& lines);

// The states that the model can be in at `stamp`, or at its deadline if that is earlier. Those
// that it only passes through are left out.
std::vector<std::string> DescribeStates(Monitor& monitor, TimeUnit unit, Duration stamp);

// Where the model was at the end and how it got there, and unless the run passed, what it allowed
// since the last event, at `since`. The verdict and its time are in `result` already.
void Explain(Monitor& monitor, TimeUnit unit, Duration since, Result& result);

// How an event's signals lie in the model's intervals at `stamp`, which is within the horizon.
Fit FitOf(Monitor& monitor, const Action& action, Duration stamp);

// "at 3s reading(15.3), where the model had heat in 10..15".
std::string DescribeOverlap(const Interface& interface, const Event& output);

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_ZONES_EXPLAIN_H_
