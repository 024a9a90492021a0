#include "vclock/daemon/stillness.h"

#include <sched.h>
#include <sys/resource.h>

#include <algorithm>

#include "vclock/base/children.h"
#include "vclock/page/syscalls.h"

namespace lockstep::vclock {
namespace {

using Seen = Sighting::State;

constexpr int kSnapshotAttempts = 2;

long OwnContextSwitches() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  return usage.ru_nvcsw + usage.ru_nivcsw;
}

FileIdentity FileIn(const Member& member, size_t argument) {
  const auto status =
      StatDescriptor(member.tid, static_cast<int>(member.sighting.arguments[argument]));
  return status ? FileIdentity{status->st_dev, status->st_ino} : FileIdentity{};
}

}  // namespace

bool ReadsInput(const Member& member, const Settings& settings) {
  if (!settings.input || member.sighting.state == Seen::kStopped) return false;
  if (member.waiting()) return member.wait.reads_input;
  return FactsOf(member.sighting.call).direction == Syscall::kReceive &&
         FileIn(member, 0) == settings.input;
}

bool WritesOutput(const Member& member, const Settings& settings) {
  if (member.waiting()) return member.wait.writes_output;
  const Syscall& facts = FactsOf(member.sighting.call);
  if (facts.direction != Syscall::kSend && facts.output_argument == 0) return false;
  const FileIdentity file = FileIn(member, facts.output_argument);
  return file && std::ranges::count(settings.outputs, file) > 0;
}

Stillness::Stillness(Page& page, Roster& roster, WakeSet& wake_set,
                     std::function<bool(WakeTag)> serve)
    : page_(page), roster_(roster), wake_set_(wake_set), serve_(std::move(serve)) {}

bool Stillness::must_look_at_everyone() const {
  constexpr uint16_t kTerminalSignals = kOpensTerminals | kStartsSessions;
  const uint16_t hazards = page_.hazards;
  return (hazards & kAsksKernelForSignals) != 0 || (hazards & kTerminalSignals) == kTerminalSignals;
}

// A thread that has posted a sleep or a wait in the wake set does nothing more, even if it has not
// blocked yet, until it is signalled or the wake set reports it.
bool Stillness::NeedsNoLook(const Member& member) const {
  const Slot& slot = page_.slots[member.index];
  return member.waiting() && !member.suspected && slot.state.load() == member.state &&
         (member.wait.parked() ||
          (member.in_wake_set() && member.already_reported != member.state &&
           member.wait.bucket_count == 0)) &&
         slot.holds == 0 && !must_look_at_everyone();
}

Motion Stillness::Check() {
  if (roster_.unsure().size() > sweep_at_) TakeSurvey();
  Member& last_busy = roster_[last_busy_];
  last_busy_ = kNoSlot;
  const bool look_first = last_busy.listed && last_busy.tid != 0 && !NeedsNoLook(last_busy);
  if (look_first && roster_.unsure().size() > 16) {
    if (const Motion motion = Look(last_busy); motion != Motion::kStill) return motion;
  }
  doubtful_.clear();
  for (const SlotIndex index : roster_.unsure()) {
    const Member& member = roster_[index];
    if (member.tid == 0 || NeedsNoLook(member)) continue;
    doubtful_.push_back(index);
    if (index == last_busy.index) std::swap(doubtful_.front(), doubtful_.back());
  }
  const uint64_t doubts = roster_.doubts();
  if (const Motion motion = LookAt(doubtful_); motion != Motion::kStill) return motion;
  // Last, since whoever we have just seen asleep may have written to a descriptor before.
  if (wake_set_in_use() && PollWakeSet()) return Motion::kRunnable;
  if (page_.calm == Page::kDisturbed || roster_.doubts() != doubts) return Motion::kChanged;
  return PokeTerminalWatchers() ? Motion::kRunnable : Motion::kStill;
}

// One thread could wake another that we have already passed. On one CPU it cannot while we keep it.
Motion Stillness::LookAt(const std::vector<SlotIndex>& members) {
  if (members.empty()) return FlushTerminals() ? Motion::kRunnable : Motion::kStill;
  if (!page_.settings.one_cpu || spoilt_snapshots_ >= kSnapshotAttempts) return LookTwice(members);
  const long switches = OwnContextSwitches();
  if (FlushTerminals()) return Motion::kRunnable;
  bool unconfirmed = false;
  for (const SlotIndex index : members) {
    if (const Motion motion = Look(roster_[index]); motion != Motion::kStill) return motion;
    unconfirmed |= roster_[index].sighting.call == Sighting::kHiddenCall;
  }
  if (unconfirmed) return LookTwice(members);
  spoilt_snapshots_ = OwnContextSwitches() == switches ? 0 : spoilt_snapshots_ + 1;
  return spoilt_snapshots_ == 0 ? Motion::kStill : Motion::kChanged;
}

// A thread that is asleep both times, and has not left a CPU in between, slept throughout.
Motion Stillness::LookTwice(const std::vector<SlotIndex>& members) {
  std::vector<uint64_t> switches;
  bool unconfirmed = false;
  for (const SlotIndex index : members) {
    switches.push_back(ContextSwitches(roster_[index].tid));
    if (const Motion motion = Look(roster_[index]); motion != Motion::kStill) return motion;
    unconfirmed |= roster_[index].sighting.call == Sighting::kHiddenCall;
  }
  if (unconfirmed) sched_yield();  // It may have been preempted on its way to sleep.
  if (FlushTerminals()) return Motion::kRunnable;
  for (size_t i = 0; i < members.size(); ++i) {
    Member& member = roster_[members[i]];
    if (const Motion motion = Look(member); motion != Motion::kStill) return motion;
    if (member.tid != 0 && ContextSwitches(member.tid) != switches[i]) return Motion::kChanged;
  }
  spoilt_snapshots_ = 0;
  return Motion::kStill;
}

Motion Stillness::Look(Member& member) {
  if (member.tid == 0) return Motion::kStill;
  const Slot& slot = roster_.SlotOf(member);
  const Sighting sighting = member.probe.Look();
  const bool was_stopped = member.sighting.state == Seen::kStopped;
  if (sighting != member.sighting) member.looks_in_same_read = 0;
  member.sighting = sighting;
  if (sighting.state == Seen::kEnded) {
    roster_.Bury(member);
    return Motion::kStill;
  }
  if (was_stopped != (sighting.state == Seen::kStopped)) {
    roster_.SuspectProcess(member.pid);
    roster_.SuspectProcess(slot.parent_pid);
  }
  if (slot.holds > 0 && member.waiting()) TimeHeldWait(member);
  const bool rests = (sighting.state == Seen::kAsleep && !slot.sleeps_briefly) ||
                     sighting.state == Seen::kStopped || AwaitsVforkChild(member);
  if (rests && slot.holds == 0) return Motion::kStill;
  last_busy_ = member.index;
  return sighting.state == Seen::kRunnable ? Motion::kRunnable : Motion::kHeld;
}

// A parent in vfork shows as busy, but only waits. Its child says so, unless it is stopped first.
bool Stillness::AwaitsVforkChild(const Member& member) const {
  const Sighting& seen = member.sighting;
  const bool in_vfork =
      seen.call == SYS_vfork || (seen.call == SYS_clone && (seen.arguments[0] & CLONE_VFORK) != 0);
  if (seen.state != Seen::kInKernel || (!in_vfork && seen.call != Sighting::kHiddenCall)) {
    return false;
  }
  const Cloning cloning = page_.slots[member.index].cloning;
  if (cloning != Cloning::kChildUnknown) return cloning == Cloning::kVforkChildRuns;
  return std::ranges::any_of(ChildrenOf(member.pid), [&](int child) {
    return page_.slots[page_.slot_by_tid[child]].pid == 0 &&
           ThreadProbe(child, 0).Look().state == Seen::kStopped;
  });
}

// The clock cannot end the wait of a thread that holds it, so real time does.
void Stillness::TimeHeldWait(Member& member) {
  auto& [state, began] = held_waits_[member.index];
  if (std::exchange(state, member.state) != member.state) began = RealClock::now();
  if (RealClock::now() - began >= member.wait.deadline - page_.now.load()) {
    held_waits_.erase(member.index);
    roster_.Fire(member);
  }
}

bool Stillness::PollWakeSet() {
  bool woke = false;
  terminal_has_input_ = false;
  wake_set_.Drain([&](WakeTag tag, uint32_t events) {
    if (tag.kind == WakeTag::Kind::kTerminal) {
      terminal_has_input_ |= (events & (EPOLLIN | EPOLLHUP)) == EPOLLIN;
    } else if (tag.kind == WakeTag::Kind::kBucket) {
      woke |= roster_.SuspectSleepers(tag.detail, tag.detail);
    } else if (tag.kind != WakeTag::Kind::kMember) {
      woke |= serve_(tag);
    } else {
      // Also if that wait is over: the thread may have left it, and not have said so yet.
      Member& member = roster_[tag.slot];
      if (page_.slots[tag.slot].state.load().In(Phase::kWaiting) == State{tag.detail}) {
        member.already_reported = {tag.detail};
      }
      roster_.List(member);
      woke = true;
    }
  });
  return woke;
}

// Polling a terminal waits for the kernel worker that carries its data. An echo takes a second
// trip.
bool Stillness::FlushTerminals() {
  return (page_.hazards & kOpensTerminals) != 0 && (PollWakeSet() || PollWakeSet());
}

// Polling does not wait for a worker that has delivered data but has yet to wake its reader. Only a
// process that has the terminal open can. We are sure once all have, and none has found anything.
bool Stillness::PokeTerminalWatchers() {
  const auto poked = std::exchange(poked_, {});
  if (!terminal_has_input_) return false;
  bool sure = true;
  for (const Member& member : roster_.all()) {
    if (!member.waiting() || !member.wait.may_watch_terminal ||
        member.sighting.state == Seen::kStopped) {
      continue;
    }
    const size_t place = poked_.size();
    sure = sure && place < poked.size() && poked[place].first == member.index &&
           poked[place].second != member.state && member.wait.rechecked;
    poked_.emplace_back(member.index, member.state);
  }
  if (sure && poked_.size() == poked.size()) poked_.clear();
  for (const auto& [index, state] : poked_) roster_.Poke(roster_[index]);
  return !poked_.empty();
}

Stillness::Survey Stillness::TakeSurvey() {
  Survey survey;
  for (size_t i = 0; i < roster_.unsure().size(); ++i) {
    Member& member = roster_[roster_.unsure()[i]];
    if (!NeedsNoLook(member)) Look(member);
    if (member.tid == 0) continue;
    survey.frozen |= member.sighting.state == Seen::kTraced || roster_.SlotOf(member).holds > 0 ||
                     WritesOutput(member, page_.settings);
    if (!NeedsNoLook(member)) survey.active.push_back(member.index);
  }
  if (wake_set_in_use()) PollWakeSet();
  // Threads that come and go within one instant must not pile up.
  roster_.DropEnded();
  sweep_at_ = 64 + roster_.unsure().size() * 9 / 8;
  return survey;
}

const Member* Stillness::FindSurprise() {
  for (Member& member : roster_.all()) {
    if (member.tid == 0 || (member.listed && !NeedsNoLook(member))) continue;
    // A thread that has posted its wait may still be on its way into the kernel.
    const bool posted = member.waiting() && member.wait.kind != Wait::Kind::kOther;
    for (;;) {
      const Seen seen = member.probe.Look().state;
      if (member.waiting() && roster_.SlotOf(member).state.load() != member.state) return &member;
      if (seen == Seen::kAsleep) break;
      if (!posted || (seen != Seen::kRunnable && seen != Seen::kInKernel)) return &member;
      sched_yield();
    }
  }
  return nullptr;
}

}  // namespace lockstep::vclock
