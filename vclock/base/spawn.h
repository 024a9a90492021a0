// Starts a process, as posix_spawn(3) does, at a cost that does not grow with the number of nodes.
//
// posix_spawn copies our whole table of descriptors for each child, and the child keeps a table of
// that size. With three descriptors a node that is quadratic in time and in memory. So what we hold
// for each node is moved above all that a child needs, and a child copies only the part below.
#ifndef VCLOCK_BASE_SPAWN_H_
#define VCLOCK_BASE_SPAWN_H_

#include <sys/resource.h>

#include <csignal>
#include <span>

#include "vclock/base/command.h"
#include "vclock/base/descriptor.h"

namespace lockstep::vclock {

// For one of many descriptors that no child inherits. It stays put if the limit leaves no room.
Descriptor MovedAside(Descriptor descriptor);

// What a child gets in place of what we have when it starts.
struct Inheritance {
  static Inheritance AsWeAre();

  sigset_t signal_mask;
  rlimit descriptor_limit;
  std::span<const int> descriptors;  // Kept, though they are close-on-exec.
  bool all_descriptors = true;       // Otherwise none from where MovedAside() puts them.
};

// Returns 0 or an errno.
int StartProcess(const Invocation& invocation, const Inheritance& inheritance, int& pid);

// Starts a program that works for us in real time, and returns its pid. Its process group is its
// own, out of reach of Ctrl-C. Call it before a world starts, which then knows it for a stranger.
absl::StatusOr<int> StartHelper(Command command);

}  // namespace lockstep::vclock

#endif  // VCLOCK_BASE_SPAWN_H_
