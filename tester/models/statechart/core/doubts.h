// Where a verdict would hang on a guard or an action that cannot be read.
#ifndef TESTER_MODELS_STATECHART_CORE_DOUBTS_H_
#define TESTER_MODELS_STATECHART_CORE_DOUBTS_H_

#include <set>
#include <string>
#include <utility>

#include "tester/models/statechart/design.h"

namespace lockstep::statechart {

// Why a free guard may not be able to take both values, or nothing: it names a variable.
std::string DoubtAboutGuards(const Design& design);

// Why the values that one step takes for the `assumed` free guards may be impossible, or nothing:
// one names a variable, or two name the same thing.
std::string DoubtAboutAssuming(const Design& design, const std::set<int>& assumed);

// The same for any step.
std::string DoubtAboutAssuming(const Design& design);

// Why the design as it was read may lack runs, or nothing: it has an ignored action, and a
// transition that is not `taken` waits for an event or a value that nothing else provides. `taken`
// has charts, each with one of its transitions.
std::string DoubtAboutActions(const Design& design, const std::set<std::pair<int, int>>& taken,
                              const std::set<std::string>& variables_of_inputs = {});

}  // namespace lockstep::statechart

#endif  // TESTER_MODELS_STATECHART_CORE_DOUBTS_H_
