// Clock reads never enter the kernel, so no filter sees them: they go through the vDSO.
#ifndef INTERPOSE_RUNTIME_VDSO_H_
#define INTERPOSE_RUNTIME_VDSO_H_

#include <cstdint>

namespace lockstep::shim {

// Points this process's vDSO at the shim, which covers libc's own reads and Go's alike.
bool PatchVdso(uintptr_t base);

}  // namespace lockstep::shim

#endif  // INTERPOSE_RUNTIME_VDSO_H_
