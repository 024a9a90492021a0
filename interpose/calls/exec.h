// The filter outlives exec and the shim does not, so every new program is given the shim again,
// whatever environment its parent chose for it.
#ifndef INTERPOSE_CALLS_EXEC_H_
#define INTERPOSE_CALLS_EXEC_H_

#include "interpose/runtime/machine.h"

namespace lockstep::shim {

long Exec(Call& call);

}  // namespace lockstep::shim

#endif  // INTERPOSE_CALLS_EXEC_H_
