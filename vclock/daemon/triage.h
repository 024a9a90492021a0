// Once the world is still, decides for each unsure thread whether the daemon may stop looking at
// it.
#ifndef VCLOCK_DAEMON_TRIAGE_H_
#define VCLOCK_DAEMON_TRIAGE_H_

#include "vclock/daemon/notices.h"
#include "vclock/daemon/roster.h"

namespace lockstep::vclock {

class Settler {
 public:
  struct Outcome {
    bool adopting = false;  // Threads have been interrupted, so the world is not still after all.
    bool output_blocked = false;
    const Member* reads_input = nullptr;
  };

  Settler(Page& page, Roster& roster, Notices& notices)
      : page_(page), roster_(roster), notices_(notices) {}

  Outcome Settle(bool keep_everyone_unsure);

 private:
  bool WantsAdoption(Member& member);
  bool SettleOne(Member& member);

  Page& page_;
  Roster& roster_;
  Notices& notices_;
  uint64_t round_ = 0;
};

}  // namespace lockstep::vclock

#endif  // VCLOCK_DAEMON_TRIAGE_H_
