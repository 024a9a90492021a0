#ifndef VCLOCK_HOST_WORLD_H_
#define VCLOCK_HOST_WORLD_H_

#include "vclock/invocation.h"
#include "vclock/world.h"

namespace lockstep::vclock {

absl::StatusOr<std::unique_ptr<World>> StartHostWorld(Invocation invocation, const Command& command,
                                                      const WorldOptions& options);

}  // namespace lockstep::vclock

#endif  // VCLOCK_HOST_WORLD_H_
