// The few file operations that matter: terminals, the random devices, file times, /proc/self/exe.
#ifndef INTERPOSE_CALLS_FILES_H_
#define INTERPOSE_CALLS_FILES_H_

namespace lockstep::shim {

// Has the daemon give changed files their virtual times now, rather than before the next jump.
long StampFiles();

}  // namespace lockstep::shim

#endif  // INTERPOSE_CALLS_FILES_H_
