// Compares by how much two runs failed, which stepped their FMUs differently.
#ifndef TESTER_RUN_CONVERGENCE_H_
#define TESTER_RUN_CONVERGENCE_H_

#include "tester/run/refine.h"

namespace lockstep::run {

// Whether they failed in the same way, and the miss has hardly shrunk.
bool Converged(const Trial& coarse, const Trial& fine);

// Whether the failure has changed, or its miss has shrunk about as the lateness has, so that the
// lateness may be all of it.
bool ShrankAlong(const Trial& coarse, const Trial& fine);

// Whether a run whose inputs waited a step more shows that two steps less may leave no miss.
bool HangsOnAStep(const Trial& trial, const Trial& delayed);

}  // namespace lockstep::run

#endif  // TESTER_RUN_CONVERGENCE_H_
