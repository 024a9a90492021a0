// The filter outlives exec and the shim's handler does not. So a call that the dynamic loader makes
// before it reaches the shim must not be one that we trap, or SIGSYS kills the program. No list of
// a loader's calls stays true, so each loader is tried once in a world. Under one that fails, the
// shim starts first and loads the programs itself (loader.h).
#ifndef INTERPOSE_TRIAL_H_
#define INTERPOSE_TRIAL_H_

#include "interpose/machine.h"

namespace lockstep::shim {

// As the value of vclock::kWorldVariable: exit with kTrialPassed as soon as the shim has control.
inline constexpr const char* kOnTrial = "trial";
inline constexpr int kTrialPassed = 99;

// `trial` executes a program of that loader's, with the shim preloaded and on trial.
bool LoaderReachesShim(const char* loader, const Call& trial);

}  // namespace lockstep::shim

#endif  // INTERPOSE_TRIAL_H_
