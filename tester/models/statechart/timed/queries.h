#ifndef TESTER_MODELS_STATECHART_TIMED_QUERIES_H_
#define TESTER_MODELS_STATECHART_TIMED_QUERIES_H_

#include <string>

#include "absl/status/statusor.h"
#include "tester/models/statechart/design.h"
#include "tester/models/statechart/steps/program.h"

namespace lockstep::statechart::timed {

// Rewrites a query over a design's states and variables as one over its automata. An error has
// no place.
absl::StatusOr<std::string> RewriteQuery(const Design& design, steps::Program& program,
                                         std::string query, bool sees_inside_steps);

}  // namespace lockstep::statechart::timed

#endif  // TESTER_MODELS_STATECHART_TIMED_QUERIES_H_
