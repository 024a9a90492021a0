#include "vclock/daemon/agenda.h"

#include <algorithm>

namespace lockstep::vclock {

void Agenda::Set(Owner owner, Instant deadline, Birth birth) {
  Cancel(owner);
  Insert({deadline, order_.Rank(birth, owner.is_thread, deadline), owner});
}

void Agenda::Cancel(Owner owner) {
  Entry& entry = EntryOf(owner);
  if (entry.deadline == kNever) return;
  entries_.erase(entry);
  if (entry.rank == TieOrder::kLast) spinning_.erase(owner);
  entry = {};
}

void Agenda::SetSpinStep(Owner owner, Instant deadline) {
  Cancel(owner);
  Insert({deadline, TieOrder::kLast, owner});
  spinning_.insert(owner);
}

void Agenda::EndSpinSteps(Instant now) {
  for (const Owner owner : spinning_) {
    const Entry entry = EntryOf(owner);
    entries_.erase(entry);
    Insert({std::min(now, entry.deadline), TieOrder::kLast, owner});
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
