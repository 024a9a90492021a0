#ifndef VCLOCK_WORLD_HOST_WORLD_H_
#define VCLOCK_WORLD_HOST_WORLD_H_

#include "vclock/world/invocation.h"
#include "vclock/world/world.h"

namespace lockstep::vclock {

absl::StatusOr<std::unique_ptr<World>> StartHostWorld(Invocation invocation, const Command& command,
                                                      const WorldOptions& options);

}  // namespace lockstep::vclock

#endif  // VCLOCK_WORLD_HOST_WORLD_H_
