// Keeps the runs of a campaign from meeting at the addresses that their spec names, and from
// meeting other shards' runs where they must be alone.
#ifndef TESTER_RUN_CAMPAIGN_ISOLATION_H_
#define TESTER_RUN_CAMPAIGN_ISOLATION_H_

#include <optional>
#include <string>

#include "absl/status/status.h"
#include "tester/run/campaign/campaign.h"
#include "tester/spec/spec.h"
#include "vclock/base/descriptor.h"

namespace lockstep::campaign {

// Gives the runs private networks, or else makes them go one at a time and says why. It refuses
// several jobs that the user has `asked_for`, if there is only one program.
absl::Status KeepRunsApart(const spec::Spec& spec, bool asked_for, Workload& workload);

// Whether the system allows them. An error is a clause.
absl::Status ProbePrivateNetworks();

// Gives this process a new one, so that no connection lingers from the run before.
absl::Status EnterPrivateNetwork();

// A readers-writer lock among the shards of a campaign that run on one machine. Each shares it
// while it makes runs, and takes it alone for those that must have no neighbour.
class ShardLock {
 public:
  // With an empty `campaign` there are no other shards, and nothing waits.
  explicit ShardLock(const std::string& campaign);

  // Whether a run may start. If not, another shard waits until we Release().
  bool TryShare();

  // Each waits until it has the lock, or an ending signal comes. Share() is then false.
  bool Share();
  void TakeAlone();

  // A forked child calls it too, since its copy would keep the lock.
  void Release();

 private:
  std::optional<vclock::Descriptor> ClaimSeat(int seat) const;

  std::string name_;
  std::optional<vclock::Descriptor> seat_;  // A sharer's.
  std::optional<vclock::Descriptor> gate_;  // Keeps new sharers out.
};

}  // namespace lockstep::campaign

#endif  // TESTER_RUN_CAMPAIGN_ISOLATION_H_
