// A test that links this runs on a loopback of its own where the system allows that, so that other
// tests' connections take none of the ports that its seeds give, and its own take none of theirs.
#include <sched.h>

#include "vclock/base/loopback.h"

namespace lockstep::tests {
namespace {

[[gnu::constructor]] void UseOwnNetwork() {
  if (unshare(CLONE_NEWNET) == 0) vclock::BringUpLoopback().IgnoreError();
}

}  // namespace
}  // namespace lockstep::tests
