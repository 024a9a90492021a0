// online/ decides, while a system runs, whether it conforms to a model (rtioco): after any timed
// trace that the environment's model allows, each output and each silence must be one that the
// program's model allows. Nothing here does I/O, so a live program, a simulation and a log are all
// judged by the same code.
//
// Test() is the loop. It joins three parts, none of which it knows the kind of:
//   - a Tracker follows the states that the model can be in (tracker.h, over zones/ or hybrid/),
//   - a Planner picks the inputs (inputs/),
//   - an Adapter reaches the system and its clock.
// Each turn plans an input, waits for its time or the model's deadline, and tells the tracker what
// came first. Once the tracker cannot follow, verdicts.h says whose fault that is. A false failure
// is the worst outcome, so one that the tester's own imprecision may explain is withdrawn.
#ifndef TESTER_ONLINE_TESTER_H_
#define TESTER_ONLINE_TESTER_H_

#include <functional>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "tester/online/adapter.h"
#include "tester/online/planner.h"
#include "tester/online/result.h"
#include "tester/online/settings.h"
#include "tester/online/views.h"

namespace lockstep::online {

// Refuses times that are too long to count exactly. Call it before making a tracker.
absl::Status CheckSettings(const Settings& settings);

// Tells `record` of each input and output as it happens, also of an output that fails. Calls
// `watch` at the start, and whenever an event or a silence has changed the tracker's states. An
// error means that the model is invalid, or is the planner's.
absl::StatusOr<Result> Test(Tracker& tracker, Planner& planner, Adapter& adapter,
                            const Settings& settings, absl::FunctionRef<void(const Event&)> record,
                            const std::function<void(Duration now)>& watch = {});

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_TESTER_H_
