// Decides whether the world is still: whether no thread in it can run. A wrong yes is a false
// timeout.
//
// The kernel has the last word, so a thread blocked in a call that we never heard of counts as
// waiting. Only unsure threads are looked at, and not those whose posted wait tells enough.
#ifndef VCLOCK_DAEMON_STILLNESS_H_
#define VCLOCK_DAEMON_STILLNESS_H_

#include <functional>
#include <vector>

#include "vclock/base/real_time.h"
#include "vclock/daemon/roster.h"
#include "vclock/daemon/wake_set.h"

namespace lockstep::vclock {

enum class Motion : uint8_t {
  kStill,
  kChanged,   // Ask again at once.
  kRunnable,  // Someone wants the CPU.
  kHeld,      // Someone waits for a disk, a debugger, or something else outside.
};

class Stillness {
 public:
  // `serve` takes the wake set's reports on the daemon's own entries, and says whether it did
  // something that may have woken a thread.
  Stillness(Page& page, Roster& roster, WakeSet& wake_set, std::function<bool(WakeTag)> serve);

  // kStill holds until the caller wakes someone, or Page::calm is disturbed.
  Motion Check();

  // Looks at every unsure thread, where Check stops at the first that is busy.
  struct Survey {
    bool frozen = false;  // By a debugger, a hold, or a slow reader of our output.
    std::vector<SlotIndex> active;
  };
  Survey TakeSurvey();

  // After kStill: the full look, as a check on the shortcuts. Returns a thread that they got wrong.
  const Member* FindSurprise();

  // Returns whether someone may have woken.
  bool PollWakeSet();

  bool wake_set_in_use() const { return roster_.in_wake_set_count() > 0 || wake_set_.in_use(); }

  // Whether the kernel itself may signal a thread because of what another one does.
  bool must_look_at_everyone() const;

 private:
  bool NeedsNoLook(const Member& member) const;
  Motion Look(Member& member);
  Motion LookAt(const std::vector<SlotIndex>& members);
  Motion LookTwice(const std::vector<SlotIndex>& members);
  bool AwaitsVforkChild(const Member& member) const;
  void TimeHeldWait(Member& member);
  bool FlushTerminals();
  bool PokeTerminalWatchers();

  Page& page_;
  Roster& roster_;
  WakeSet& wake_set_;
  std::function<bool(WakeTag)> serve_;
  std::vector<SlotIndex> doubtful_;
  SlotIndex last_busy_ = kNoSlot;
  size_t sweep_at_ = 0;
  int spoilt_snapshots_ = 0;
  bool terminal_has_input_ = false;
  std::vector<std::pair<SlotIndex, State>> poked_;
  absl::flat_hash_map<SlotIndex, std::pair<State, RealInstant>> held_waits_;
};

// Whether the thread was last seen waiting for the world's inherited input, or on its output.
bool ReadsInput(const Member& member, const Settings& settings);
bool WritesOutput(const Member& member, const Settings& settings);

}  // namespace lockstep::vclock

#endif  // VCLOCK_DAEMON_STILLNESS_H_
