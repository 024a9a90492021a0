// The designer's view of a translated design.
#ifndef TESTER_MODELS_STATECHART_TIMED_OUTLINE_H_
#define TESTER_MODELS_STATECHART_TIMED_OUTLINE_H_

#include <map>
#include <string>
#include <vector>

#include "tester/models/statechart/design.h"
#include "tester/models/statechart/steps/program.h"
#include "tester/models/statechart/timed/translate.h"
#include "tester/models/timed/model/outline.h"

namespace lockstep::statechart::timed {

// Fills in `files`, `processes` and `reaches`.
model::Outline OutlineOf(const Design& design);

// When the actions that cannot be read may run. In doubt, that is at any time.
std::vector<model::Outline::UnreadAction> UnreadActionsOf(const Design& design,
                                                          const std::vector<Port>& ports);

// By cell: "level", or "inlet.level" if several variables have that name.
std::map<int, std::string> VariableNames(const Design& design, const steps::Program& program);

}  // namespace lockstep::statechart::timed

#endif  // TESTER_MODELS_STATECHART_TIMED_OUTLINE_H_
