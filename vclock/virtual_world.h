#ifndef VCLOCK_VIRTUAL_WORLD_H_
#define VCLOCK_VIRTUAL_WORLD_H_

#include "vclock/invocation.h"
#include "vclock/world.h"

namespace lockstep::vclock {

absl::StatusOr<std::unique_ptr<World>> StartVirtualWorld(Invocation invocation,
                                                         const Command& command,
                                                         const WorldOptions& options);

}  // namespace lockstep::vclock

#endif  // VCLOCK_VIRTUAL_WORLD_H_
