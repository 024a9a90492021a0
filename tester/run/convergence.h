// Compares by how much two runs failed, of which the second stepped its FMUs more finely.
#ifndef TESTER_RUN_CONVERGENCE_H_
#define TESTER_RUN_CONVERGENCE_H_

#include "tester/run/refine.h"

namespace lockstep::run {

// Whether they failed in the same way, and the miss has hardly shrunk.
bool Converged(const Trial& coarse, const Trial& fine);

// Whether the failure has changed, or its miss has shrunk about as the lateness has, so that the
// lateness may be all of it.
bool ShrankAlong(const Trial& coarse, const Trial& fine);

}  // namespace lockstep::run

#endif  // TESTER_RUN_CONVERGENCE_H_
