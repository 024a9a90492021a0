#include "tester/run/campaign/shard_lock.h"

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "vclock/base/ending.h"
#include "vclock/base/name_claim.h"

namespace lockstep::campaign {
namespace {

constexpr int kSeats = 1024;

}  // namespace

ShardLock::ShardLock(const std::string& campaign)
    : name_(campaign.empty() ? "" : "lockstep-campaign-" + campaign) {}

std::optional<vclock::Descriptor> ShardLock::ClaimSeat(int seat) const {
  return vclock::ClaimName(absl::StrCat(name_, "-", seat));
}

// A sharer sits down before it looks at the gate, and the other way round, so one sees the other.
bool ShardLock::TryShare() {
  if (name_.empty() || gate_) return true;
  for (int seat = 0; !seat_ && seat < kSeats; ++seat) seat_ = ClaimSeat(seat);
  return seat_ && vclock::ClaimName(name_);
}

void ShardLock::TakeAlone() {
  if (name_.empty() || gate_) return;
  seat_.reset();
  while (vclock::EndingSignal() == 0 && !(gate_ = vclock::ClaimName(name_))) PauseForOtherShards();
  for (int seat = 0; seat < kSeats; ++seat) {
    while (vclock::EndingSignal() == 0 && !ClaimSeat(seat)) PauseForOtherShards();
  }
}

void ShardLock::Release() {
  seat_.reset();
  gate_.reset();
}

void PauseForOtherShards() { absl::SleepFor(absl::Milliseconds(10)); }

}  // namespace lockstep::campaign
