// Calls that change how a process relates to the rest of the world, and the shim's own services.
#ifndef INTERPOSE_CALLS_PROCESS_H_
#define INTERPOSE_CALLS_PROCESS_H_

namespace lockstep::shim {

// Under `lockstep run --debug NAME`, holds the clock until a debugger has attached.
void AwaitDebuggerIfAsked(const char* path);

}  // namespace lockstep::shim

#endif  // INTERPOSE_CALLS_PROCESS_H_
