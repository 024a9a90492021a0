// foreground/ is `lockstep run`: one command in a world of its own, which stands in for the command
// as timeout(1) does. The command gets our streams and signals, and we end with its exit code. What
// the user is told of the run comes from watchers (../watcher.h), a file for each.
#ifndef VCLOCK_WORLD_FOREGROUND_FOREGROUND_H_
#define VCLOCK_WORLD_FOREGROUND_FOREGROUND_H_

#include "vclock/world/foreground/job.h"

namespace lockstep::vclock {

inline constexpr int kExitOwnError = 125;  // As timeout(1) and env(1) have it.

// Returns the exit code, and prints any error. Inside a world it may exec the command instead.
int RunInForeground(Job job, bool checks_repeat);

// For a job that `flag` makes more than once. Fixes what the runs must share: the seed, the start
// and the input.
absl::Status PrepareToRepeat(const char* flag, Job& job);

// Prints the error, and returns its exit code.
int EndInError(const absl::Status& status);

}  // namespace lockstep::vclock

#endif  // VCLOCK_WORLD_FOREGROUND_FOREGROUND_H_
