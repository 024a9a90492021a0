// The ports that a seeded world hands out in the kernel's place (interpose/calls/ports.h).
#ifndef VCLOCK_DAEMON_PORT_SEQUENCE_H_
#define VCLOCK_DAEMON_PORT_SEQUENCE_H_

#include <bitset>
#include <cstdint>
#include <deque>
#include <optional>

#include "vclock/base/port_claim.h"

namespace lockstep::vclock {

class PortSequence {
 public:
  // A program may close a port that it has been given, and bind it later. So the last few stay
  // claimed, or a run of the same seed would be sure to get them too.
  explicit PortSequence(size_t most_claims) : most_claims_(most_claims) {}

  // A port, or -EADDRINUSE. `last_was_taken`: the member could not use the one before.
  int Draw(uint64_t seed, bool last_was_taken);

  // Whether Lockstep has chosen this port: here, or for a spec's {port}.
  bool IsChosen(uint16_t port) const { return drawn_[port] || !ClaimPort(port); }

  // False once a port was passed over because something outside the world had it.
  bool repeats() const { return repeats_; }

 private:
  using Ports = std::bitset<65'536>;

  static Ports ReadReserved();

  size_t most_claims_;
  std::optional<EphemeralRange> range_;  // These two are read at the first draw.
  Ports reserved_;
  Ports drawn_;
  int64_t draws_ = 0;
  std::deque<Descriptor> claims_;
  bool came_round_ = false;  // From then on, a port that is taken is likely to be a member's.
  bool repeats_ = true;
};

}  // namespace lockstep::vclock

#endif  // VCLOCK_DAEMON_PORT_SEQUENCE_H_
