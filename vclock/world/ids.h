// Process and thread ids that follow from the seed. The page holds thread ids, so the daemon must
// be in its members' pid namespace: it enters one once, and all its worlds then use that.
#ifndef VCLOCK_WORLD_IDS_H_
#define VCLOCK_WORLD_IDS_H_

#include <cstdint>

#include "absl/status/status.h"
#include "vclock/world/world.h"

namespace lockstep::vclock {

// For a process of Lockstep's own that is to make seeded worlds with these options, before it has
// threads, children or a fork that makes worlds too. It goes on under another id
// (base/pid_namespace.h). Only the first call acts.
void MakeIdsRepeat(const WorldOptions& options);

// Whether the ids in this process's seeded worlds repeat. If not, the message is a clause on why.
absl::Status IdsRepeat();

// For a seeded world, just before its first command.
void BeginIds(uint64_t seed);

// At its end. What we start between worlds then takes no id that the next one needs.
void EndIds();

}  // namespace lockstep::vclock

#endif  // VCLOCK_WORLD_IDS_H_
