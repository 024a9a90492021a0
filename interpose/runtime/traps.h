// How control gets to a handler: from the filter's SIGSYS, from the daemon's wake signal, or, once
// a call site in libc has trapped often, from a jump patched into it.
#ifndef INTERPOSE_RUNTIME_TRAPS_H_
#define INTERPOSE_RUNTIME_TRAPS_H_

#include <span>

#include "interpose/runtime/machine.h"

namespace lockstep::shim {

void CatchTraps();

// For a thread that is to wait for a file in `call`, while others may close it. The dynamic loader
// closes files too, so the filter cannot trap that: libc's sites are patched instead.
void CatchCloses(const Call& call);
bool CatchesCloses();

// Where glibc's code is; empty without it. Only a preloaded shim can ask the dynamic loader.
std::span<const char> FindLibc();
void NoteLibc(std::span<const char> code);

}  // namespace lockstep::shim

#endif  // INTERPOSE_RUNTIME_TRAPS_H_
