// Keeps the world's inherited descriptors open under a program that closes or overwrites all it
// has.
#ifndef INTERPOSE_CALLS_DESCRIPTORS_H_
#define INTERPOSE_CALLS_DESCRIPTORS_H_

#include "interpose/runtime/machine.h"

namespace lockstep::shim {

bool IsHidden(int descriptor);

long Close(Call& call);
long CloseRange(Call& call);
long Dup2(Call& call);
long Fcntl(Call& call);

}  // namespace lockstep::shim

#endif  // INTERPOSE_CALLS_DESCRIPTORS_H_
