// Shows what happens in the states that one macrostep of SCXML enters and leaves again.
#ifndef TESTER_MODELS_STATECHART_STEPS_TRANSIENT_H_
#define TESTER_MODELS_STATECHART_STEPS_TRANSIENT_H_

#include <set>
#include <utility>

#include "tester/models/statechart/steps/program.h"

namespace lockstep::statechart::steps {

using NamedStates = std::set<std::pair<int, int>>;  // Objects, each with a vertex of its chart.

// Makes the program remember that `condition` has held while it passed through one of the `states`.
// Returns the term that tells so from then on.
Term HeldInPassing(Program& program, const NamedStates& states, const Term& condition);

}  // namespace lockstep::statechart::steps

#endif  // TESTER_MODELS_STATECHART_STEPS_TRANSIENT_H_
