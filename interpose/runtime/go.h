// What is particular to Go's runtime. It makes its own system calls, on stacks that have no room
// for the shim, and it seeds its scheduler from the cycle counter.
#ifndef INTERPOSE_RUNTIME_GO_H_
#define INTERPOSE_RUNTIME_GO_H_

#include <elf.h>

#include <span>

namespace lockstep::shim {

// For a program that is mapped, and has not begun.
void PrepareIfGo(std::span<const Elf64_Phdr> segments);

bool IsGo();

}  // namespace lockstep::shim

#endif  // INTERPOSE_RUNTIME_GO_H_
