// Describes a running world from outside, without disturbing it.
#ifndef VCLOCK_WORLD_STATUS_H_
#define VCLOCK_WORLD_STATUS_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace lockstep::vclock {

// A table of who waits for what, and until when. `pid` is the daemon's or any member's.
absl::StatusOr<std::string> DescribeWorld(int pid);

// The daemons of the worlds that we may look into.
std::vector<int> FindWorlds();

}  // namespace lockstep::vclock

#endif  // VCLOCK_WORLD_STATUS_H_
