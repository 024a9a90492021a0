// In a seeded world, each thread's random numbers follow from the seed and the thread's ancestry.
#ifndef INTERPOSE_CALLS_RANDOM_H_
#define INTERPOSE_CALLS_RANDOM_H_

#include <span>

#include "vclock/page/devices.h"

namespace lockstep::shim {

void DrawRandom(std::span<char> bytes);

// A stand-in for the file, given open's flags; -ENOENT if it is none, or the world has no seed.
long OpenRandom(int flags, vclock::RandomFile file);

// What the vDSO's function jumps to. It must work: glibc 2.41 does not fall back on the call.
long GetrandomInVdso(void* bytes, size_t size, unsigned flags, void* state, size_t state_size);

}  // namespace lockstep::shim

#endif  // INTERPOSE_CALLS_RANDOM_H_
