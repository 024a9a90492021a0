// The daemon's record of the world's threads and processes, and of which threads it is *unsure*:
// those that may be running. Every other thread is dormant, and costs nothing until something that
// could wake it happens.
#ifndef VCLOCK_DAEMON_ROSTER_H_
#define VCLOCK_DAEMON_ROSTER_H_

#include <deque>
#include <functional>
#include <utility>
#include <vector>

#include "absl/container/btree_set.h"
#include "absl/container/flat_hash_map.h"
#include "vclock/daemon/agenda.h"
#include "vclock/daemon/proc.h"
#include "vclock/page/page.h"

namespace lockstep::vclock {

struct Member {
  bool waiting() const { return state.phase() == Phase::kWaiting; }
  bool in_wake_set() const { return waiting() && wait.kind == Wait::Kind::kInWakeSet; }

  SlotIndex index = kNoSlot;
  int tid = 0;  // 0: no thread, or a main thread that has ended before its process.
  int pid = 0;

  // As last read from the slot.
  uint32_t programs_run = 0;
  State state{};
  Wait wait{};

  bool listed = false;          // In Roster::unsure().
  bool suspected = false;       // Something may have woken it that its slot does not show yet.
  State already_reported{};     // The wake set has already reported this wait, and will not again.
  std::vector<Bucket> buckets;  // What it sleeps on, while it is dormant.
  ThreadProbe probe;
  Sighting sighting;

  int looks_in_same_read = 0;
  Instant takeover_tried = kNever;
  uint64_t taken_over_in_round = 0;
  bool takeover_pays = false;
};

class Roster {
 public:
  struct Listeners {
    std::function<void(Member&)> on_request;
    std::function<void(const Member&)> on_exec;
    std::function<void(const Member&)> on_thread_end;
    std::function<void(int pid)> on_process_end;
    std::function<std::vector<int>()> list_all_threads;
  };

  Roster(Page& page, Agenda& agenda, int descriptor_budget, Listeners listeners);

  // Reads what members have marked since the last call.
  void Absorb();

  // Ends the member's wait. Returns false if it was over already.
  bool Fire(Member& member);

  // Makes a waiting member post its wait afresh.
  void Poke(Member& member);

  // Asks the shim to take over the call that the member was last seen in.
  void AskToTakeOver(Member& member);

  void List(Member& member);
  void Suspect(Member& member);
  void SuspectProcess(int pid);
  void SuspectEveryone();
  bool SuspectSleepers(Bucket first, Bucket last);  // Returns whether there were any.

  // For a member that the kernel says has ended. Whoever that may wake becomes suspected.
  void Bury(Member& member);

  // Keeps listed only those for which `stays_unsure` holds, or none that have ended.
  void KeepUnsure(const std::function<bool(Member&)>& stays_unsure);
  void DropEnded();
  void SleepsOn(Member& member, Bucket bucket);

  Member& operator[](SlotIndex index);
  Slot& SlotOf(const Member& member) { return page_.slots[member.index]; }
  std::deque<Member>& all() { return members_; }

  // May include members that have ended. Grows as others are listed.
  const std::vector<SlotIndex>& unsure() const { return unsure_; }

  // Counts the times that a member became listed or suspected.
  uint64_t doubts() const { return doubts_; }
  int in_wake_set_count() const { return in_wake_set_count_; }

 private:
  using Threads = absl::btree_set<SlotIndex>;

  void Read(SlotIndex index);
  void ReadIdentity(Member& member);
  void SetState(Member& member, State state);
  void ForgetBuckets(Member& member);
  void Release(SlotIndex index);
  void RetireIfEnded(int pid);
  void RetireEndedProcesses();

  Page& page_;
  Agenda& agenda_;
  int descriptor_budget_;
  Listeners listeners_;
  std::deque<Member> members_;
  absl::flat_hash_map<int, Threads> processes_;
  std::vector<SlotIndex> unsure_;
  absl::btree_set<std::pair<Bucket, SlotIndex>> sleepers_;
  uint64_t doubts_ = 0;
  int in_wake_set_count_ = 0;
};

}  // namespace lockstep::vclock

#endif  // VCLOCK_DAEMON_ROSTER_H_
