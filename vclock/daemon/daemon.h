// daemon/ is the clock's side of the shared page. It knows threads, and nothing of how they came to
// run: starting commands, pacing and devices belong to world/, which decides when to take which of
// the single steps here (look, move the clock, end one wait). Keeping time has two questions. May
// the clock move? The roster and stillness.h answer that from what the kernel shows, since a wrong
// yes is a false timeout. Who is next? The scheduler answers that from the agenda, in an order that
// follows from the seed alone. docs/clock.md has the contract.
#ifndef VCLOCK_DAEMON_DAEMON_H_
#define VCLOCK_DAEMON_DAEMON_H_

#include <functional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "vclock/base/real_time.h"
#include "vclock/daemon/agenda.h"
#include "vclock/daemon/attachments.h"
#include "vclock/daemon/crashes.h"
#include "vclock/daemon/file_times.h"
#include "vclock/daemon/notices.h"
#include "vclock/daemon/port_sequence.h"
#include "vclock/daemon/random_streams.h"
#include "vclock/daemon/roster.h"
#include "vclock/daemon/scheduler.h"
#include "vclock/daemon/stillness.h"
#include "vclock/daemon/timeline.h"
#include "vclock/daemon/timers.h"
#include "vclock/daemon/triage.h"
#include "vclock/daemon/wake_set.h"

namespace lockstep::vclock {

class Daemon {
 public:
  struct Listeners {
    std::function<std::vector<int>()> list_all_threads;
    std::function<void(int descriptor)> on_device_ready;  // For WakeTag::Kind::kDevice.
  };

  Daemon(Page& page, TieOrder order, Listeners listeners);
  ~Daemon() { timeline_.Close(page_.now); }

  void BeginTimeline() { timeline_.Begin(); }

  // A folder for virtual file times, and a file for the trace. Either may be empty.
  absl::Status OpenFiles(const std::string& file_times, const std::string& trace);

  // Hears the members, answers their requests, and finds out whether the world is still. The caller
  // has just reset Page::calm.
  Motion Look();

  // Whether a process has ended since the last call, and so may be there to reap.
  bool TakeProcessEnded() { return std::exchange(process_ended_, false); }

  // An error once a check on the shortcuts has failed. Then kStill is not to be believed.
  const absl::Status& failure() const { return failure_; }

  // After kStill: a thread that is blocked on the world's inherited input, or null.
  const Member* reader_of_input() const { return reader_of_input_; }

  // To an instant no later than the next deadline.
  void MoveClock(Instant instant);

  uint64_t jumps() const { return jumps_ + page_.jumps_alone; }
  Scheduler& scheduler() { return scheduler_; }
  Roster& roster() { return roster_; }
  Stillness& stillness() { return stillness_; }
  WakeSet& wake_set() { return wake_set_; }
  Crashes& crashes() { return crashes_; }
  Notices& notices() { return notices_; }
  const PortSequence& ports() const { return ports_; }
  int members_socket() const { return attachments_.members_end(); }

 private:
  int64_t Answer(Member& member, Request& request);
  bool Serve(WakeTag tag);
  void Jump(Instant instant);
  void StampFiles();
  void CheckShortcuts();
  void AuditNowAndThen();

  Page& page_;
  Listeners listeners_;
  int descriptor_limit_;
  Notices notices_;
  Crashes crashes_{page_, descriptor_limit_ / 2};
  Agenda agenda_;
  WakeSet wake_set_;
  Attachments attachments_;
  Timers timers_{page_, agenda_};
  RandomStreams random_{wake_set_};
  PortSequence ports_{static_cast<size_t>(std::min(descriptor_limit_ / 32, 256))};
  FileTimes file_times_{notices_};
  Timeline timeline_;
  Roster roster_;
  Stillness stillness_;
  Triage triage_{page_, roster_, notices_};
  Scheduler scheduler_{page_, agenda_, roster_, timers_, stillness_, wake_set_};

  absl::Status failure_;
  const Member* reader_of_input_ = nullptr;
  bool process_ended_ = false;
  uint64_t jumps_ = 0;
  RealInstant last_audit_ = RealClock::now();
};

}  // namespace lockstep::vclock

#endif  // VCLOCK_DAEMON_DAEMON_H_
