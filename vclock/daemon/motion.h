#ifndef VCLOCK_DAEMON_MOTION_H_
#define VCLOCK_DAEMON_MOTION_H_

#include <cstdint>

namespace lockstep::vclock {

// What a look at the world has found.
enum class Motion : uint8_t {
  kStill,
  kReady,        // Nobody has the turn, and someone is ready for it.
  kChanged,      // Look again at once.
  kHandingOver,  // The members are taking turns without us.
  kRunnable,     // Someone wants the CPU.
  kHeld,         // Someone waits for a disk, a debugger, or something else outside.
};

}  // namespace lockstep::vclock

#endif  // VCLOCK_DAEMON_MOTION_H_
