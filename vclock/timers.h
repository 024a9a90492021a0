// The world's POSIX timers, alarms and timerfds.
#ifndef VCLOCK_TIMERS_H_
#define VCLOCK_TIMERS_H_

#include <deque>
#include <optional>
#include <utility>

#include "absl/container/btree_set.h"
#include "absl/container/flat_hash_map.h"
#include "vclock/agenda.h"
#include "vclock/page.h"
#include "vclock/system.h"

namespace lockstep::vclock {

class Timers {
 public:
  using Index = uint32_t;

  struct Caller {
    int pid;
    uint64_t lineage;
  };

  Timers(Page& page, Agenda& agenda) : page_(page), agenda_(agenda) {}

  // Answers one of the requests about timers. `pipe` is the write end of a new timerfd.
  int64_t Serve(Request& request, Caller caller, Descriptor pipe);

  // For a timer that is due. Returns the process that it has signalled, or 0.
  int Fire(Index index);

  // Nobody tells us when a timerfd is closed, and its deadline must not move the clock after that.
  bool DeleteIfClosed(Index index);

  // Fork inherits no timers, and exec keeps only the alarm. A timerfd goes with its descriptors.
  void OnExec(int pid) { DeleteOwned(pid, false); }
  void OnExit(int pid) { DeleteOwned(pid, true); }

 private:
  struct Timer {
    TimerKind kind = TimerKind::kNone;
    int pid = 0;
    bool on_wall_clock = false;
    int signal = 0;
    int thread = 0;
    uint64_t value = 0;
    Descriptor pipe;
    uint64_t inode = 0;
    Agenda::Origin origin{};
    Skew skew;
    TimerSetting setting;
  };

  int64_t Create(const Request& request, Caller caller, Descriptor pipe);
  std::optional<Index> Find(const Request& request, Caller caller);
  void Schedule(Index index);
  void Signal(Index index, int64_t expiries);
  void Delete(Index index);
  void DeleteOwned(int pid, bool with_alarm);

  Page& page_;
  Agenda& agenda_;
  std::deque<Timer> timers_;
  absl::btree_set<Index> free_;
  absl::btree_set<std::pair<int, Index>> by_process_;
  absl::flat_hash_map<int, Index> alarms_;
  absl::flat_hash_map<uint64_t, Index> by_inode_;
  absl::flat_hash_map<int, uint64_t> created_by_process_;
  size_t sweep_at_ = 0;
};

}  // namespace lockstep::vclock

#endif  // VCLOCK_TIMERS_H_
