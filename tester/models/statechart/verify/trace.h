// Tells a run of the program in the designer's terms.
#ifndef TESTER_MODELS_STATECHART_VERIFY_TRACE_H_
#define TESTER_MODELS_STATECHART_VERIFY_TRACE_H_

#include <string>

#include "tester/models/statechart/design.h"
#include "tester/models/statechart/steps/program.h"
#include "tester/models/statechart/verify/result.h"
#include "tester/models/statechart/verify/trail.h"

namespace lockstep::statechart::verify {

// It has an ending only after a fault, or if it ends in a cycle that shows nothing.
Trace TraceOf(const Design& design, const steps::Program& program, const Trail& trail);

// The innermost of `states`, which are a TraceStep's: "Heating, Door closed".
std::string DescribeStates(const Chart& chart, const std::vector<int>& states);

}  // namespace lockstep::statechart::verify

#endif  // TESTER_MODELS_STATECHART_VERIFY_TRACE_H_
