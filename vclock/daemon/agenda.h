// Every deadline in the world, in the order in which they will fire.
#ifndef VCLOCK_DAEMON_AGENDA_H_
#define VCLOCK_DAEMON_AGENDA_H_

#include <compare>
#include <cstdint>
#include <vector>

#include "absl/container/btree_set.h"
#include "vclock/daemon/tie_order.h"
#include "vclock/page/instant.h"

namespace lockstep::vclock {

class Agenda {
 public:
  // A thread's slot or a timer's index.
  struct Owner {
    auto operator<=>(const Owner&) const = default;

    bool is_thread;
    uint32_t index;
  };

  explicit Agenda(TieOrder order) : order_(order) {}

  // An owner has one deadline at most; kNever is none.
  void Set(Owner owner, Instant deadline, Birth birth);
  void Cancel(Owner owner);

  // The end of a spinning thread's step. It comes after all else that is due at its instant.
  void SetSpinStep(Owner owner, Instant deadline);

  // A step never passes another deadline: it ends whenever the clock moves.
  void EndSpinSteps(Instant now);

  Instant next() const { return entries_.empty() ? kNever : entries_.begin()->deadline; }
  bool has_spin_steps() const { return !spinning_.empty(); }

  // Requires next() != kNever.
  Owner next_owner() const { return entries_.begin()->owner; }

 private:
  struct Entry {
    auto operator<=>(const Entry&) const = default;

    Instant deadline = kNever;
    uint64_t rank;
    Owner owner;
  };

  Entry& EntryOf(Owner owner);
  void Insert(Entry entry);

  TieOrder order_;
  absl::btree_set<Entry> entries_;
  absl::btree_set<Owner> spinning_;
  std::vector<Entry> by_owner_;
};

}  // namespace lockstep::vclock

#endif  // VCLOCK_DAEMON_AGENDA_H_
