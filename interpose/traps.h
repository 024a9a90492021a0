// How control gets to a handler: from the filter's SIGSYS, from the daemon's wake signal, or, once
// a call site in libc has trapped often, from a jump patched into it.
#ifndef INTERPOSE_TRAPS_H_
#define INTERPOSE_TRAPS_H_

namespace lockstep::shim {

void CatchTraps();

}  // namespace lockstep::shim

#endif  // INTERPOSE_TRAPS_H_
