// For a process that is itself a member of a world, as in `lockstep run` under `lockstep run`. It
// can create a world only on the "host" clock, which for it is the virtual one.
#ifndef VCLOCK_WORLD_NESTED_H_
#define VCLOCK_WORLD_NESTED_H_

#include "absl/status/status.h"
#include "vclock/world/command.h"

namespace lockstep::vclock {

bool InsideWorld();

// Gives this process, and its future children, the clock's offset and drift from now on.
void AdoptClock(const NodeClock& clock);

// Executes the command's program in place of this process. Returns only on failure.
absl::Status ExecInPlace(const Command& command);

}  // namespace lockstep::vclock

#endif  // VCLOCK_WORLD_NESTED_H_
