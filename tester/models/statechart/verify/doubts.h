// Where a verdict would hang on a guard or an action that cannot be read.
#ifndef TESTER_MODELS_STATECHART_VERIFY_DOUBTS_H_
#define TESTER_MODELS_STATECHART_VERIFY_DOUBTS_H_

#include <set>
#include <string>

#include "tester/models/statechart/design.h"
#include "tester/models/statechart/steps/program.h"
#include "tester/models/statechart/verify/reached.h"
#include "tester/models/statechart/verify/trail.h"

namespace lockstep::statechart::verify {

// The text in quotes, and its place.
std::string Cited(const Text& text);

// Why a free guard may not be able to take both values, or nothing: it names a variable.
std::string DoubtAboutGuards(const Design& design);

// Why the values that the trail assumes for free guards may be impossible, or nothing: one names a
// variable, or two in one step name the same thing.
std::string DoubtAboutAssuming(const Design& design, const steps::Program& program,
                               const Trail& trail);

// The same for any run.
std::string DoubtAboutAssuming(const Design& design);

// Why the design as it was read may lack runs, or nothing: it has an ignored action, and a
// transition that is not `reached` waits for an event or a value that nothing else provides.
std::string DoubtAboutActions(const Design& design, const Reached& reached,
                              const std::set<std::string>& variables_of_inputs = {});

}  // namespace lockstep::statechart::verify

#endif  // TESTER_MODELS_STATECHART_VERIFY_DOUBTS_H_
