// A transition to a <history> from inside its parent leaves all states inside that parent. In the
// standard it stays in those that hold both its source and all that it restores.
#ifndef TESTER_MODELS_STATECHART_SCXML_HISTORIES_H_
#define TESTER_MODELS_STATECHART_SCXML_HISTORIES_H_

#include "absl/status/status.h"
#include "tester/models/statechart/design.h"

namespace lockstep::statechart::scxml {

// Refuses a chart in which the difference could show.
absl::Status CheckReturnsToHistories(const Chart& chart);

}  // namespace lockstep::statechart::scxml

#endif  // TESTER_MODELS_STATECHART_SCXML_HISTORIES_H_
