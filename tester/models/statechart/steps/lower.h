#ifndef TESTER_MODELS_STATECHART_STEPS_LOWER_H_
#define TESTER_MODELS_STATECHART_STEPS_LOWER_H_

#include "absl/status/statusor.h"
#include "tester/models/statechart/design.h"
#include "tester/models/statechart/steps/program.h"

namespace lockstep::statechart::steps {

struct LowerOptions {
  // How many copies of one delayed send can be under way. More is a Fault::Kind::kLimit.
  int delayed_copies = 2;

  // Without time, copies of a delayed send are only counted. With time, the body of an input
  // can also run where its condition does not hold, and a full queue is then a fault.
  bool timed = true;

  // Whether a timer waits for those of its object that are sure to be due before it.
  bool order_timers = false;
};

// `design` is compiled. The conditions of inputs and timeouts say only that they are possible: it
// is for the caller to add Program::idle if they should wait for the system.
absl::StatusOr<Program> Lower(const Design& design, const LowerOptions& options = {});

}  // namespace lockstep::statechart::steps

#endif  // TESTER_MODELS_STATECHART_STEPS_LOWER_H_
