// New threads and processes. Parent and child both enrol the child before either can block, so the
// world never looks still while a newcomer runs.
#ifndef INTERPOSE_CALLS_CLONE_H_
#define INTERPOSE_CALLS_CLONE_H_

#include "interpose/runtime/machine.h"

namespace lockstep::shim {

long Clone(Call& call);

// Thread ids would mean something else in a new pid namespace.
long EnterNamespace(Call& call);

}  // namespace lockstep::shim

#endif  // INTERPOSE_CALLS_CLONE_H_
