#include "vclock/world/ids.h"

#include <optional>

#include "vclock/base/pid_namespace.h"
#include "vclock/page/mix.h"

namespace lockstep::vclock {
namespace {

// They fit in 15 bits, with room for some thousands more.
constexpr int kLowestFirstId = 1000;
constexpr int kFirstIds = 29'000;

std::optional<absl::Status> own_ids;

}  // namespace

void MakeIdsRepeat(const WorldOptions& options) {
  if (own_ids || options.clock != ClockKind::kVirtual || InsideWorld()) return;
  own_ids = options.host_ids ? absl::CancelledError("--host-ids was given") : EnterPidNamespace();
}

absl::Status IdsRepeat() {
  return own_ids.value_or(absl::UnavailableError("the world has no pid namespace of its own"));
}

// Runs that go side by side then do not meet at a name such as /tmp/x.$$.
void BeginIds(uint64_t seed) { SetNextPid(kLowestFirstId + Spread(seed, kFirstIds)); }

void EndIds() { SetNextPid(kPidOfCaller + 1); }

}  // namespace lockstep::vclock
