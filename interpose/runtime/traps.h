// How control gets to a handler: from the filter's SIGSYS, from the daemon's wake signal, or, once
// a call site in libc has trapped often, from a jump patched into it.
#ifndef INTERPOSE_RUNTIME_TRAPS_H_
#define INTERPOSE_RUNTIME_TRAPS_H_

#include <span>

namespace lockstep::shim {

void CatchTraps();

// Where glibc's code is; empty without it. Only a preloaded shim can ask the dynamic loader.
std::span<const char> FindLibc();
void NoteLibc(std::span<const char> code);

}  // namespace lockstep::shim

#endif  // INTERPOSE_RUNTIME_TRAPS_H_
