#include "vclock/daemon/agenda.h"

#include <algorithm>

#include "vclock/page/mix.h"

namespace lockstep::vclock {
namespace {

constexpr uint64_t kFirstThreadRank = uint64_t{1} << 62;
constexpr uint64_t kSpinRank = UINT64_MAX;

}  // namespace

void Agenda::Set(Owner owner, Instant deadline, Origin origin) {
  Cancel(owner);
  const uint64_t rank =
      seed_ ? Mix(Mix(*seed_, origin.lineage), deadline.time_since_epoch().count()) / 2
            : origin.birth + (owner.is_thread ? kFirstThreadRank : 0);
  Insert({deadline, rank, owner});
}

void Agenda::Cancel(Owner owner) {
  Entry& entry = EntryOf(owner);
  if (entry.deadline == kNever) return;
  entries_.erase(entry);
  if (entry.rank == kSpinRank) spinning_.erase(owner);
  entry = {};
}

void Agenda::SetSpinStep(Owner owner, Instant deadline) {
  Cancel(owner);
  Insert({deadline, kSpinRank, owner});
  spinning_.insert(owner);
}

void Agenda::EndSpinSteps(Instant now) {
  for (const Owner owner : spinning_) {
    const Entry entry = EntryOf(owner);
    entries_.erase(entry);
    Insert({std::min(now, entry.deadline), kSpinRank, owner});
  }
}

Agenda::Entry& Agenda::EntryOf(Owner owner) {
  const size_t position = size_t{owner.index} * 2 + (owner.is_thread ? 1 : 0);
  if (position >= by_owner_.size()) by_owner_.resize(position + 1);
  return by_owner_[position];
}

void Agenda::Insert(Entry entry) {
  if (entry.deadline == kNever) return;
  EntryOf(entry.owner) = entry;
  entries_.insert(entry);
}

}  // namespace lockstep::vclock
