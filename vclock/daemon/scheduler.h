// Decides who runs next. It ends one wait at a time, in the agenda's order (tie_order.h), and the
// world comes to rest in between, so that the kernel's scheduler has no say among deadlines.
#ifndef VCLOCK_DAEMON_SCHEDULER_H_
#define VCLOCK_DAEMON_SCHEDULER_H_

#include "vclock/daemon/agenda.h"
#include "vclock/daemon/roster.h"
#include "vclock/daemon/stillness.h"
#include "vclock/daemon/timers.h"
#include "vclock/daemon/wake_set.h"

namespace lockstep::vclock {

class Scheduler {
 public:
  Scheduler(Page& page, Agenda& agenda, Roster& roster, Timers& timers, const Stillness& stillness,
            const WakeSet& wake_set)
      : page_(page),
        agenda_(agenda),
        roster_(roster),
        timers_(timers),
        stillness_(stillness),
        wake_set_(wake_set) {}

  Instant NextDeadline();

  // A thread that spins sees at this very instant what has just been done to it.
  void GiveSpinnersATurn() { agenda_.EndSpinSteps(page_.now); }

  // Ends the first wait in line, which is due. If the world was still, that thread may then move
  // the clock by itself, to any instant before `alone_until` at which nobody else is due.
  void FireNext(Instant alone_until);

  // For a timer that is due.
  void FireTimer(Timers::Index index);

  // For when the daemon must see every instant.
  void ForbidJumpingAlone() { may_jump_alone_ = false; }

  SlotIndex last_fired() const { return last_fired_; }

 private:
  void OfferToJumpAlone(const Member& member, Instant until);

  Page& page_;
  Agenda& agenda_;
  Roster& roster_;
  Timers& timers_;
  const Stillness& stillness_;
  const WakeSet& wake_set_;
  bool may_jump_alone_ = true;
  SlotIndex last_fired_ = kNoSlot;
};

}  // namespace lockstep::vclock

#endif  // VCLOCK_DAEMON_SCHEDULER_H_
