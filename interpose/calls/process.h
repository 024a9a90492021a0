// Calls that change how a process relates to the rest of the world, and the shim's own services.
#ifndef INTERPOSE_CALLS_PROCESS_H_
#define INTERPOSE_CALLS_PROCESS_H_

#include "interpose/runtime/machine.h"

namespace lockstep::shim {

long Prctl(Call& call);
long Setsid(Call& call);
long MqNotify(Call& call);
long SetAffinity(Call& call);

// For interfaces whose waits we cannot see. Libraries fall back on older calls.
long Unsupported(Call& call);

// Under `lockstep run --debug NAME`, holds the clock until a debugger has attached.
void AwaitDebuggerIfAsked(const char* path);

}  // namespace lockstep::shim

#endif  // INTERPOSE_CALLS_PROCESS_H_
