// Compares by how much two runs failed, which stepped their FMUs differently.
#ifndef TESTER_RUN_CONVERGENCE_H_
#define TESTER_RUN_CONVERGENCE_H_

#include "tester/adapter/fmi/precision.h"
#include "tester/run/report.h"

namespace lockstep::run {

struct SteppedRun {
  Report report;
  fmi::Fineness fineness;    // That was asked for,
  fmi::Precision precision;  // and what came of it.
};

// Whether they failed in the same way, and the miss has hardly shrunk.
bool Converged(const SteppedRun& coarse, const SteppedRun& fine);

// Whether the failure has changed, or its miss has shrunk about as the lateness has, so that the
// lateness may be all of it.
bool ShrankAlong(const SteppedRun& coarse, const SteppedRun& fine);

// Whether a run whose inputs waited a step more shows that two steps less may leave no miss.
bool HangsOnAStep(const SteppedRun& run, const SteppedRun& delayed);

}  // namespace lockstep::run

#endif  // TESTER_RUN_CONVERGENCE_H_
