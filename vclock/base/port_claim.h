// Keeps the runs on one machine from choosing the same port, before either has bound it.
#ifndef VCLOCK_BASE_PORT_CLAIM_H_
#define VCLOCK_BASE_PORT_CLAIM_H_

#include <fstream>
#include <optional>
#include <string>

#include "vclock/base/name_claim.h"

namespace lockstep::vclock {

// As ClaimName().
inline std::optional<Descriptor> ClaimPort(int port) {
  return ClaimName("lockstep-port-" + std::to_string(port));
}

// The ports that the kernel hands out by itself.
struct EphemeralRange {
  EphemeralRange() { std::ifstream("/proc/sys/net/ipv4/ip_local_port_range") >> first >> last; }

  int first = 32'768;
  int last = 60'999;
};

}  // namespace lockstep::vclock

#endif  // VCLOCK_BASE_PORT_CLAIM_H_
