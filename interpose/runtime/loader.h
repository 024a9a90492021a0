// Nothing can be preloaded into a static program, so the shim is executed in its place and maps it.
// So it is for a dynamic one whose loader ignores LD_PRELOAD, or that fails the preload check.
#ifndef INTERPOSE_RUNTIME_LOADER_H_
#define INTERPOSE_RUNTIME_LOADER_H_

#include <elf.h>

#include <cstdint>

namespace lockstep::shim {

// As the value of vclock::kWorldVariable: the shim has loaded this program, and the copy that is
// preloaded into it need only say where libc is.
inline constexpr const char* kSecondCopy = "loaded";

// Maps the program, closes `descriptor`, corrects the auxiliary vector, and returns the entry
// point. The program lies below 4 GiB, by which the filter knows its calls from a dynamic loader's.
uintptr_t Load(int descriptor, const char* path, Elf64_auxv_t* auxiliary);

// For glibc in such a program, which lies higher. The filter's rows would catch the dynamic loader
// of a later program, so from then on the shim loads them all.
void TrapLibraries();

// /proc/self/exe names the shim in a loaded program. Gives the program's path for it, else `path`.
const char* ResolveOwnExecutable(const char* path);

}  // namespace lockstep::shim

#endif  // INTERPOSE_RUNTIME_LOADER_H_
