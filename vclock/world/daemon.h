// The clock's state, and the single steps that change it: look, move the clock, end one wait.
// VirtualWorld decides which to take.
#ifndef VCLOCK_WORLD_DAEMON_H_
#define VCLOCK_WORLD_DAEMON_H_

#include <string>

#include "absl/status/status.h"
#include "vclock/daemon/agenda.h"
#include "vclock/daemon/attachments.h"
#include "vclock/daemon/file_times.h"
#include "vclock/daemon/notices.h"
#include "vclock/daemon/random_streams.h"
#include "vclock/daemon/roster.h"
#include "vclock/daemon/stillness.h"
#include "vclock/daemon/timers.h"
#include "vclock/daemon/trace.h"
#include "vclock/daemon/triage.h"
#include "vclock/daemon/wake_set.h"
#include "vclock/world/crashes.h"
#include "vclock/world/family.h"
#include "vclock/world/launch.h"

namespace lockstep::vclock {

class Daemon {
 public:
  Daemon(Page& page, Family& family, const WorldOptions& options);
  ~Daemon() { trace_.Close(page_.now); }

  void BeginTrace() { trace_.Begin(); }

  absl::Status OpenFiles(const WorldOptions& options);

  // Hears the members, answers their requests, and finds out whether the world is still.
  Motion Look();

  // After kStill: a thread that is blocked on the world's inherited input, or null.
  const Member* reader_of_input() const { return reader_of_input_; }

  Instant NextDeadline();

  // To an instant no later than NextDeadline().
  void MoveClock(Instant instant);

  // A thread that spins sees at this very instant what the participant has just done.
  void GiveSpinnersATurn() { agenda_.EndSpinSteps(page_.now); }

  // Ends the first wait in line, which is due. If the world was still, that thread may then move
  // the clock by itself, to any instant before `alone_until` at which nobody else is due.
  void FireNext(Instant alone_until);

  uint64_t jumps() const { return jumps_ + page_.jumps_alone; }
  Roster& roster() { return roster_; }
  Stillness& stillness() { return stillness_; }
  WakeSet& wake_set() { return wake_set_; }
  Crashes& crashes() { return crashes_; }
  Notices& notices() { return notices_; }
  int members_socket() const { return attachments_.members_end(); }

 private:
  int64_t Answer(Member& member, Request& request);
  bool Serve(WakeTag tag);
  void Jump(Instant instant);
  void FireTimer(Timers::Index index);
  void StampFiles();
  void CheckShortcuts();
  void AuditNowAndThen();

  Page& page_;
  Family& family_;
  int descriptor_limit_;
  Notices notices_;
  Crashes crashes_{page_, descriptor_limit_ / 2};
  Agenda agenda_;
  WakeSet wake_set_;
  Attachments attachments_;
  Timers timers_{page_, agenda_};
  RandomStreams random_{wake_set_};
  FileTimes file_times_{notices_};
  Trace trace_;
  Roster roster_;
  Stillness stillness_;
  Triage triage_{page_, roster_, notices_};

  const Member* reader_of_input_ = nullptr;
  bool process_ended_ = false;
  uint64_t jumps_ = 0;
  RealInstant last_audit_ = RealClock::now();
  SlotIndex last_fired_ = kNoSlot;
};

}  // namespace lockstep::vclock

#endif  // VCLOCK_WORLD_DAEMON_H_
