// The daemon's record of the world's threads and processes, and of its *suspects*: the threads that
// the kernel may have woken, stopped or killed without the scheduler's hearing of it.
#ifndef VCLOCK_DAEMON_ROSTER_H_
#define VCLOCK_DAEMON_ROSTER_H_

#include <deque>
#include <functional>
#include <vector>

#include "absl/container/btree_set.h"
#include "absl/container/flat_hash_map.h"
#include "vclock/daemon/proc.h"
#include "vclock/page/scheduler.h"

namespace lockstep::vclock {

struct Member {
  SlotIndex index = kNoSlot;
  int tid = 0;  // 0: no thread yet, or a main thread that has ended before its process.
  int pid = 0;
  uint32_t programs_run = 0;

  ThreadProbe probe;
  Sighting sighting;
  bool suspected = false;
  bool loose = false;  // It is away in a call after which it goes straight on.
  State adopted_in{};  // Its state when it was last asked to adopt a call.
  int looks_since_adoption = 0;
  std::pair<uint64_t, uint32_t> ended_as;  // Its Birth::number and Slot::programs_run then.
};

class Roster {
 public:
  struct Listeners {
    std::function<void(const Member&)> on_exec;
    std::function<void(const Member&)> on_thread_end;
    std::function<void(int pid)> on_process_end;
  };

  Roster(Page& page, int descriptor_budget, Listeners listeners);

  // Reads who is new, and who has executed a program.
  void Absorb();

  // Reads whom the members suspect.
  void AbsorbSuspicions();

  void Suspect(Member& member);
  void SuspectProcess(int pid);
  void SuspectEveryone();

  // A process outlasts its known threads if one that had no id in its slot yet was still there.
  void RetireEndedProcesses();

  // In the order of suspicion. The caller removes those that it has cleared.
  std::deque<SlotIndex>& suspects() { return suspects_; }

  // Asks the kernel, and keeps the answer as the member's sighting. Whoever a stop or a
  // continuation may wake becomes suspected.
  Sighting::State Look(Member& member);

  // Whether it was last seen stopped by a tracer that is itself a member, and so needs turns.
  bool AwaitsMember(const Member& member) { return page_.Find(member.sighting.tracer) != nullptr; }

  // For a member that the kernel says has ended. Whoever that may wake becomes suspected.
  void Bury(Member& member, Scheduler& scheduler);

  // For a slot whose thread will never exist.
  void Discard(Slot& slot, Scheduler& scheduler);

  Member& operator[](SlotIndex index);

  // Up to date with the slot.
  Member& MemberOf(const Slot& slot);

  Slot& SlotOf(const Member& member) { return page_.slots[member.index]; }
  std::deque<Member>& all() { return members_; }

  // Counts the threads that have ended.
  uint64_t burials() const { return burials_; }

 private:
  using Threads = absl::btree_set<SlotIndex>;

  void SuspectSharedFutexWaiters();
  void SuspectMembers();
  void Release(Slot& slot);
  void RetireIfEnded(int pid);

  Page& page_;
  int descriptor_budget_;
  Listeners listeners_;
  std::deque<Member> members_;
  absl::flat_hash_map<int, Threads> processes_;
  std::deque<SlotIndex> suspects_;
  uint64_t burials_ = 0;
  int stopped_ = 0;  // When they were last seen.
};

}  // namespace lockstep::vclock

#endif  // VCLOCK_DAEMON_ROSTER_H_
