// In a seeded world, each thread's random numbers follow from the seed and the thread's ancestry.
#ifndef INTERPOSE_RANDOM_H_
#define INTERPOSE_RANDOM_H_

#include <span>

#include "interpose/machine.h"

namespace lockstep::shim {

void DrawRandom(std::span<char> bytes);

// A stand-in for /dev/urandom, given open's flags; -ENOENT if the world has no seed.
long OpenRandom(int flags);

long Getrandom(Call& call);

}  // namespace lockstep::shim

#endif  // INTERPOSE_RANDOM_H_
