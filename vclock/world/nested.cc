#include "vclock/world/nested.h"

#include <sys/prctl.h>
#include <unistd.h>

#include <cerrno>

#include "vclock/base/status_macros.h"
#include "vclock/page/request.h"
#include "vclock/world/invocation.h"

namespace lockstep::vclock {

bool InsideWorld() { return prctl(kServiceOption, static_cast<long>(Service::kInWorld)) == 1; }

void AdoptClock(const NodeClock& clock) {
  prctl(kServiceOption, static_cast<long>(Service::kSetSkew), clock.offset.count(), clock.drift);
}

absl::Status ExecInPlace(const Command& command) {
  ASSIGN_OR_RETURN(const Invocation invocation, Invocation::Prepare(command));
  execvpe(invocation.path.c_str(), Pointers(invocation.arguments).data(),
          Pointers(invocation.environment).data());
  return CannotRun(invocation.path, errno);
}

}  // namespace lockstep::vclock
