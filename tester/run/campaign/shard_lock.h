// A readers-writer lock among the shards of a campaign that run on one machine. Each shares it
// while it makes runs, and takes it alone for those that must have no neighbour.
#ifndef TESTER_RUN_CAMPAIGN_SHARD_LOCK_H_
#define TESTER_RUN_CAMPAIGN_SHARD_LOCK_H_

#include <optional>
#include <string>

#include "vclock/base/descriptor.h"

namespace lockstep::campaign {

class ShardLock {
 public:
  // With an empty `campaign` there are no other shards, and nothing waits.
  explicit ShardLock(const std::string& campaign);

  // Whether a run may start. If not, another shard waits until we Release().
  bool TryShare();

  // Waits until it is ours alone, or an ending signal comes.
  void TakeAlone();

  // A forked child calls it too, since its copy would keep the lock.
  void Release();

 private:
  std::optional<vclock::Descriptor> ClaimSeat(int seat) const;

  std::string name_;
  std::optional<vclock::Descriptor> seat_;  // A sharer's.
  std::optional<vclock::Descriptor> gate_;  // Keeps new sharers out.
};

// Between two tries.
void PauseForOtherShards();

}  // namespace lockstep::campaign

#endif  // TESTER_RUN_CAMPAIGN_SHARD_LOCK_H_
