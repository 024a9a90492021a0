#ifndef VCLOCK_WORLD_VIRTUAL_WORLD_H_
#define VCLOCK_WORLD_VIRTUAL_WORLD_H_

#include "vclock/world/world.h"

namespace lockstep::vclock {

absl::StatusOr<std::unique_ptr<World>> CreateVirtualWorld(const WorldOptions& options);

}  // namespace lockstep::vclock

#endif  // VCLOCK_WORLD_VIRTUAL_WORLD_H_
