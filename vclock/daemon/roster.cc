#include "vclock/daemon/roster.h"

#include <linux/futex.h>
#include <sys/syscall.h>

#include <csignal>
#include <cstring>

namespace lockstep::vclock {
namespace {

Agenda::Owner OwnerOf(const Member& member) { return {true, member.index}; }

bool Take(std::atomic<bool>& flag) { return flag && flag.exchange(false); }

void WakeFutex(const void* word) { syscall(SYS_futex, word, FUTEX_WAKE, 1); }

bool SendWakeSignal(const Member& member) {
  return tgkill(member.pid, member.tid, kWakeSignal) == 0;
}

}  // namespace

Roster::Roster(Page& page, Agenda& agenda, int descriptor_budget, Listeners listeners)
    : page_(page),
      agenda_(agenda),
      descriptor_budget_(descriptor_budget),
      listeners_(std::move(listeners)) {}

Member& Roster::operator[](SlotIndex index) {
  while (members_.size() <= index) members_.push_back({static_cast<SlotIndex>(members_.size())});
  return members_[index];
}

void Roster::Absorb() {
  page_.changed_slots.Drain([&](size_t index) { Read(index); });
  page_.woken_buckets.Drain([&](size_t bucket) { SuspectSleepers(bucket, bucket); });
  if (Take(page_.everyone_signalled)) SuspectEveryone();
}

void Roster::Read(SlotIndex index) {
  Slot& slot = page_.slots[index];
  const int tid = slot.tid;
  if (tid == 0 || page_.slot_by_tid[tid] != index) return;
  Member& member = (*this)[index];
  if (member.tid != tid) {
    member.tid = tid;
    member.probe = ThreadProbe(tid, descriptor_budget_);
  }
  List(member);
  ReadIdentity(member);
  if (Take(slot.thread_signalled)) Suspect(member);
  if (Take(slot.process_signalled)) SuspectProcess(member.pid);
  SetState(member, slot.state);
  if (member.state.phase() == Phase::kAsking) {
    listeners_.on_request(member);
    member.state = member.state.Next();
    slot.state = member.state;
    WakeFutex(&slot.state);
  }
}

void Roster::ReadIdentity(Member& member) {
  const Slot& slot = SlotOf(member);
  const int pid = slot.pid;
  if (pid != member.pid && pid != 0) {
    if (member.pid != 0) processes_[member.pid].erase(member.index);
    member.pid = pid;
    processes_[pid].insert(member.index);
  }
  if (member.programs_run != slot.programs_run) {
    member.programs_run = slot.programs_run;
    listeners_.on_exec(member);
    SuspectProcess(pid);  // Its other threads have been killed.
  }
}

// If the thread moves on while we read, it marks its slot again.
void Roster::SetState(Member& member, State state) {
  if (state == member.state) return;
  in_wake_set_count_ -= member.in_wake_set() ? 1 : 0;
  member.state = state;
  member.takeover_tried = kNever;
  const Slot& slot = SlotOf(member);
  if (!member.waiting()) {
    agenda_.Cancel(OwnerOf(member));
    return;
  }
  member.wait = slot.wait;
  in_wake_set_count_ += member.in_wake_set() ? 1 : 0;
  if (member.wait.kind == Wait::Kind::kSpinStep) {
    agenda_.SetSpinStep(OwnerOf(member), member.wait.deadline);
  } else {
    agenda_.Set(OwnerOf(member), member.wait.deadline, {slot.creation_order, slot.lineage});
  }
}

bool Roster::Fire(Member& member) {
  Slot& slot = SlotOf(member);
  State expected = member.state;
  const State fired = expected.In(Phase::kFired);
  SetState(member, fired);
  List(member);
  slot.signal_due = !member.wait.parked();
  const bool in_time = slot.state.compare_exchange_strong(expected, fired);
  if (in_time && member.wait.parked()) {
    WakeFutex(&slot.state);
  } else if (!in_time || !SendWakeSignal(member)) {
    slot.signal_due = false;
  }
  return in_time;
}

void Roster::Poke(Member& member) {
  Slot& slot = SlotOf(member);
  Suspect(member);
  slot.signal_due = true;
  if (slot.state.load() != member.state || !SendWakeSignal(member)) slot.signal_due = false;
}

void Roster::AskToTakeOver(Member& member) {
  SlotOf(member).takeover = {member.sighting.return_address,
                             static_cast<int32_t>(member.sighting.call)};
  SendWakeSignal(member);
}

void Roster::List(Member& member) {
  if (member.listed || member.tid == 0) return;
  member.listed = true;
  ++doubts_;
  unsure_.push_back(member.index);
  SlotOf(member).dormant.store(false, std::memory_order_relaxed);
  ForgetBuckets(member);
}

void Roster::Suspect(Member& member) {
  if (member.tid == 0) return;
  List(member);
  member.suspected = true;
  ++doubts_;
}

void Roster::SuspectProcess(int pid) {
  const auto found = processes_.find(pid);
  if (found == processes_.end()) return;
  for (const SlotIndex index : found->second) Suspect(members_[index]);
}

void Roster::SuspectEveryone() {
  RetireEndedProcesses();
  for (Member& member : members_) Suspect(member);
}

void Roster::SleepsOn(Member& member, Bucket bucket) {
  member.buckets.push_back(bucket);
  sleepers_.emplace(bucket, member.index);
  page_.bucket_has_sleepers[bucket] = true;
}

bool Roster::SuspectSleepers(Bucket first, Bucket last) {
  for (bool any = false;; any = true) {
    const auto sleeper = sleepers_.lower_bound({first, 0});
    if (sleeper == sleepers_.end() || sleeper->first > last) return any;
    Suspect(members_[sleeper->second]);
  }
}

void Roster::ForgetBuckets(Member& member) {
  for (const Bucket bucket : member.buckets) {
    sleepers_.erase({bucket, member.index});
    const auto other = sleepers_.lower_bound({bucket, 0});
    page_.bucket_has_sleepers[bucket] = other != sleepers_.end() && other->first == bucket;
  }
  member.buckets.clear();
}

void Roster::KeepUnsure(const std::function<bool(Member&)>& stays_unsure) {
  std::erase_if(unsure_, [&](SlotIndex index) {
    Member& member = members_[index];
    member.listed = member.tid != 0 && stays_unsure(member);
    member.suspected = false;
    if (member.tid != 0) SlotOf(member).dormant.store(!member.listed, std::memory_order_relaxed);
    return !member.listed;
  });
}

void Roster::DropEnded() {
  std::erase_if(unsure_, [&](SlotIndex index) {
    members_[index].listed = members_[index].tid != 0;
    return !members_[index].listed;
  });
}

void Roster::Bury(Member& member) {
  ReadIdentity(member);
  const int pid = member.pid;
  const SlotIndex index = member.index;
  const bool is_main_thread = member.tid == pid;
  listeners_.on_thread_end(member);
  SetState(member, member.state.Next());
  member = {.index = index, .listed = member.listed};

  if (page_.slots[index].cloning == Cloning::kChildUnknown) {
    for (const int tid : listeners_.list_all_threads()) page_.Enrol(tid);
  }
  // The kernel wakes those who join the thread, or wait for a robust mutex that it held.
  SuspectSleepers(0, kSharedBuckets - 1);
  // A main thread's slot has its process's data, so it stays until the process ends.
  if (!is_main_thread) Release(index);
  if (pid == 0) {
    SuspectEveryone();
    return;
  }
  Threads& siblings = processes_[pid];
  siblings.erase(index);
  if (siblings.empty()) {
    RetireIfEnded(pid);
  } else {
    // If the whole process is dying, so is this one, and its burial suspects the next.
    Suspect(members_[*siblings.begin()]);
  }
}

void Roster::RetireIfEnded(int pid) {
  const SlotIndex main_thread = page_.slot_by_tid[pid];
  const int parent = page_.slots[main_thread].parent_pid;
  if (ProcessHasEnded(pid)) {
    processes_.erase(pid);
    listeners_.on_process_end(pid);
    if (main_thread != kNoSlot && (*this)[main_thread].tid == 0) Release(main_thread);
  } else if (ThreadProbe(pid, 0).Look().state != Sighting::State::kEnded) {
    page_.Mark(main_thread);  // Another thread has called exec, and so taken the main thread's id.
  }
  SuspectProcess(parent);
  if ((page_.hazards & kWatchesDeaths) != 0) {
    for (Member& member : members_) Suspect(member);
  }
}

// A process outlasts its known threads if one that had not introduced itself was still there.
void Roster::RetireEndedProcesses() {
  std::vector<int> threadless;
  for (const auto& [pid, threads] : processes_) {
    if (threads.empty()) threadless.push_back(pid);
  }
  for (const int pid : threadless) RetireIfEnded(pid);
}

void Roster::Release(SlotIndex index) {
  Slot& slot = page_.slots[index];
  page_.slot_by_tid[slot.tid] = kNoSlot;
  std::memset(static_cast<void*>(&slot), 0, sizeof slot);
  page_.ReturnSlot(index);
}

}  // namespace lockstep::vclock
