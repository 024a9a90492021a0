// Starts a process, as posix_spawn(3) does, at a cost that does not grow with the number of nodes.
//
// posix_spawn copies our whole table of descriptors for each child, and the child keeps a table of
// that size. With three descriptors a node that is quadratic in time and in memory. So what we hold
// for each node is moved above all that a child needs, and a child copies only the part below.
#ifndef VCLOCK_WORLD_SPAWN_H_
#define VCLOCK_WORLD_SPAWN_H_

#include <sys/resource.h>

#include <csignal>
#include <span>

#include "vclock/base/descriptor.h"
#include "vclock/world/invocation.h"

namespace lockstep::vclock {

// For one of many descriptors that no child inherits. It stays put if the limit leaves no room.
Descriptor MovedAside(Descriptor descriptor);

// What a child gets in place of what we have.
struct Inheritance {
  sigset_t signal_mask;
  rlimit descriptor_limit;
  std::span<const int> descriptors;  // Kept, though they are close-on-exec.
  bool all_descriptors;              // Otherwise none from where MovedAside() puts them.
};

// Returns 0 or an errno.
int StartProcess(const Invocation& invocation, const Inheritance& inheritance, int& pid);

}  // namespace lockstep::vclock

#endif  // VCLOCK_WORLD_SPAWN_H_
