// SPIN lets a timer expire at any moment, so some of its runs cannot happen in time. This follows
// the same program with a clock for each timer that runs, in zones, to tell which can.
#ifndef TESTER_MODELS_STATECHART_VERIFY_TIMING_H_
#define TESTER_MODELS_STATECHART_VERIFY_TIMING_H_

#include <string>

#include "absl/functional/function_ref.h"
#include "tester/models/statechart/verify/closed_program.h"
#include "tester/models/statechart/verify/spin.h"
#include "tester/models/statechart/verify/trail.h"

namespace lockstep::statechart::verify {

// Whether there are times for all the steps of the trail, and for its cycle again and again.
bool FitsTime(const ClosedProgram& closed, const Trail& trail);

// Gets a step of some run, and a way to have that run. Returns whether to go on.
using TimedVisitor = absl::FunctionRef<bool(const steps::Successor&, absl::FunctionRef<Trail()>)>;

// Visits the steps of all runs that can happen in time, breadth first. Returns why it has left some
// out though `visit` did not stop it, or nothing.
std::string SearchInTime(const ClosedProgram& closed, const Limits& limits, TimedVisitor visit);

}  // namespace lockstep::statechart::verify

#endif  // TESTER_MODELS_STATECHART_VERIFY_TIMING_H_
