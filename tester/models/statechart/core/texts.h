// Gives the guards, actions and triggers of a design their meaning, for Compile.
#ifndef TESTER_MODELS_STATECHART_CORE_TEXTS_H_
#define TESTER_MODELS_STATECHART_CORE_TEXTS_H_

#include <vector>

#include "absl/status/statusor.h"
#include "tester/models/statechart/design.h"

namespace lockstep::statechart {

// The charts have labels, and the design its objects. Leaves Trigger::events to the caller. Returns
// the events that it made up for times, changes and activities that cannot be read.
absl::StatusOr<std::vector<int>> CompileTexts(Design& design);

}  // namespace lockstep::statechart

#endif  // TESTER_MODELS_STATECHART_CORE_TEXTS_H_
