// Puts what the model allows into words, for a run that does not pass.
#ifndef TESTER_ONLINE_EXPLAIN_H_
#define TESTER_ONLINE_EXPLAIN_H_

#include <string>
#include <vector>

#include "tester/online/views.h"

namespace lockstep::online {

// Tells, as words and as data, of the `outputs` that the program could give between the last event
// and the horizon, which are the ends of `known`. The result has its time and deadline already.
void ExplainAllowed(const Interface& interface, const std::vector<EnabledAction>& outputs,
                    Window known, Result& result);

// Leaves the first few that differ, and a line that counts the rest.
void Abridge(std::vector<std::string>& lines);

// "at 3s reading(15.3), where the model had heat in 10..15".
std::string DescribeOverlap(const Interface& interface, const Event& output);

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_EXPLAIN_H_
