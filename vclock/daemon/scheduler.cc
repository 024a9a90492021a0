#include "vclock/daemon/scheduler.h"

#include <algorithm>

namespace lockstep::vclock {

Instant Scheduler::NextDeadline() {
  timers_.RestoreIdle();
  while (agenda_.next() != kNever && !agenda_.next_owner().is_thread &&
         timers_.SetAsideIfIdle(agenda_.next_owner().index)) {
  }
  return agenda_.next();
}

void Scheduler::FireNext(Instant alone_until) {
  const Agenda::Owner owner = agenda_.next_owner();
  if (!owner.is_thread) return FireTimer(owner.index);
  agenda_.Cancel(owner);
  Member& member = roster_[owner.index];
  OfferToJumpAlone(member, alone_until);
  last_fired_ = member.index;
  roster_.Fire(member);
}

void Scheduler::FireTimer(Timers::Index index) {
  if (const int signalled = timers_.Fire(index)) roster_.SuspectProcess(signalled);
}

void Scheduler::OfferToJumpAlone(const Member& member, Instant until) {
  constexpr uint16_t kNeedsDaemon = kOpensTerminals | kStampsPackets;
  const bool all_others_dormant =
      std::ranges::all_of(roster_.unsure(), [&](SlotIndex index) { return index == member.index; });
  if (!all_others_dormant || (page_.hazards & kNeedsDaemon) != 0 || !may_jump_alone_ ||
      stillness_.must_look_at_everyone() || agenda_.has_spin_steps()) {
    return;
  }
  page_.alone_until = std::min(until, agenda_.next());
  page_.wake_set_in_use =
      wake_set_.in_use() || roster_.in_wake_set_count() > (member.in_wake_set() ? 1 : 0);
  uint32_t calm = Page::kCalm;
  page_.calm.compare_exchange_strong(calm, member.index);
}

}  // namespace lockstep::vclock
