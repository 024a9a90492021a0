// --check-repeat: makes a run twice, and compares its turns, its output and its end.
#ifndef VCLOCK_WORLD_FOREGROUND_REPEAT_CHECK_H_
#define VCLOCK_WORLD_FOREGROUND_REPEAT_CHECK_H_

#include "vclock/world/foreground/job.h"

namespace lockstep::vclock {

// The job has a seed and a start, and captures. Passes on the first run's output, says what it has
// found, and returns the command's exit code or kExitFailure.
absl::StatusOr<int> CheckRepeat(Job job);

}  // namespace lockstep::vclock

#endif  // VCLOCK_WORLD_FOREGROUND_REPEAT_CHECK_H_
