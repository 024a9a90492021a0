// Something that programs talk to through descriptors, and that acts in a world's time without
// being a process: a radio medium, or a link that delays packets. It runs inside the participant's
// waits, so it costs no context switch, and it cannot be late: its next instant is a deadline like
// any other, which the clock never passes.
#ifndef VCLOCK_WORLD_DEVICE_H_
#define VCLOCK_WORLD_DEVICE_H_

#include <cstddef>
#include <vector>

#include "vclock/page/instant.h"

namespace lockstep::vclock {

// A virtual world calls Read() and Step() only when no program can run, short of the busy limit. If
// either returns true, the participant's wait ends with Wake::kReady.
class Device {
 public:
  virtual ~Device() = default;

  // What programs write to. It is asked once, so a device whose descriptors come and go gives an
  // epoll set of its own.
  virtual std::vector<int> descriptors() const { return {}; }

  // The descriptor at that position is readable. This comes again for as long as it is, before any
  // deadline fires. It must not block.
  virtual bool Read(size_t /*position*/, Instant /*now*/) { return false; }

  // When Step() is due, or kNever.
  virtual Instant next() const { return kNever; }

  // Comes after the programs' waits that are due at the instant, and after the devices that were
  // attached earlier. While next() stays at `now` it comes again, once the programs have reacted.
  virtual bool Step(Instant /*now*/) { return false; }
};

}  // namespace lockstep::vclock

#endif  // VCLOCK_WORLD_DEVICE_H_
