// Starts a virtual world's command. The shim runs first, as a program: it installs the filter and
// then executes the command as it would any other.
#ifndef VCLOCK_WORLD_LAUNCH_H_
#define VCLOCK_WORLD_LAUNCH_H_

#include <sched.h>

#include "absl/status/status.h"
#include "vclock/world/family.h"

namespace lockstep::vclock {

inline constexpr const char* kShimFile = "liblockstep-shim.so";
inline constexpr const char* kHooksFile = "liblockstep-libc.so";

void FillSettings(const Command& command, const WorldOptions& options, const cpu_set_t& cpus,
                  Settings& settings);

// The daemon's descriptors that members share.
struct Inheritance {
  int page;
  int wake_set;
  int common_wake_set;
  int attachments;
};

// The command's thread is enrolled on return. Page::launch_error tells later if exec failed.
absl::Status Launch(Invocation invocation, const Command& command, const WorldOptions& options,
                    Inheritance inheritance, Page& page, Family& family);

}  // namespace lockstep::vclock

#endif  // VCLOCK_WORLD_LAUNCH_H_
