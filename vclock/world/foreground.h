// `lockstep run`: one command in a world of its own, which stands in for the command as timeout(1)
// does. The command gets our streams and signals, and we end with its exit code.
#ifndef VCLOCK_WORLD_FOREGROUND_H_
#define VCLOCK_WORLD_FOREGROUND_H_

#include <cstdint>
#include <optional>

#include "vclock/world/world.h"

namespace lockstep::vclock {

inline constexpr int kExitOwnError = 125;  // As timeout(1) and env(1) have it.

// The flags of `lockstep run`. docs/run.md says what each means.
struct ForegroundJob {
  Command command;
  WorldOptions world;
  std::optional<Duration> until;
  std::optional<Duration> offset;
  std::optional<int64_t> drift;
  bool stats = false;
};

// Returns the exit code, and prints any error. Inside a world it may exec the command instead.
int RunInForeground(ForegroundJob job);

}  // namespace lockstep::vclock

#endif  // VCLOCK_WORLD_FOREGROUND_H_
