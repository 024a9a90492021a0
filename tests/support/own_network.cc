// A test that links this runs on a loopback of its own where the system allows that, so that other
// tests' connections take none of the ports that its seeds give, and its own take none of theirs.
#include <net/if.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include "vclock/base/descriptor.h"

namespace lockstep::tests {
namespace {

[[gnu::constructor]] void UseOwnNetwork() {
  if (unshare(CLONE_NEWNET) != 0) return;
  const vclock::Descriptor any(socket(AF_INET, SOCK_DGRAM, 0));
  ifreq loopback = {.ifr_ifrn = {"lo"}};
  loopback.ifr_flags = IFF_UP;
  ioctl(any.get(), SIOCSIFFLAGS, &loopback);
}

}  // namespace
}  // namespace lockstep::tests
