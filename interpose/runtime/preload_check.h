// The filter outlives exec and the shim's handler does not. So whatever runs before the shim, be it
// the dynamic loader or a library's resolver, must make no call that we trap, or SIGSYS kills the
// program. No list of those calls stays true, so the preload check runs each program once in a
// world, as far as the shim. For one that fails, the shim starts first and loads it (loader.h).
#ifndef INTERPOSE_RUNTIME_PRELOAD_CHECK_H_
#define INTERPOSE_RUNTIME_PRELOAD_CHECK_H_

#include <span>

#include "interpose/runtime/machine.h"

namespace lockstep::shim {

// As the value of vclock::kWorldVariable: exit with kCheckPassed as soon as the shim has control.
inline constexpr const char* kPreloadCheck = "check";
inline constexpr int kCheckPassed = 99;

// `exec` executes the open file `program` in this environment, with the shim preloaded and with
// kPreloadCheck.
bool ReachesShim(long program, std::span<const char* const> environment, const Call& exec);

}  // namespace lockstep::shim

#endif  // INTERPOSE_RUNTIME_PRELOAD_CHECK_H_
