// Once the world is still, sorts the unsure threads: one becomes dormant if all that can wake it
// would be heard, has its call taken over by the shim, or stays to be looked at before every jump.
#ifndef VCLOCK_DAEMON_TRIAGE_H_
#define VCLOCK_DAEMON_TRIAGE_H_

#include "vclock/daemon/notices.h"
#include "vclock/daemon/roster.h"

namespace lockstep::vclock {

class Triage {
 public:
  struct Result {
    bool taking_over = false;  // Threads were interrupted, so the world is not still after all.
    bool output_blocked = false;
    const Member* reads_input = nullptr;
  };

  Triage(Page& page, Roster& roster, Notices& notices)
      : page_(page), roster_(roster), notices_(notices) {}

  Result Run(bool keep_everyone_unsure);

 private:
  bool WantsTakeover(Member& member);
  bool MakeDormant(Member& member);

  Page& page_;
  Roster& roster_;
  Notices& notices_;
  uint64_t round_ = 0;
};

}  // namespace lockstep::vclock

#endif  // VCLOCK_DAEMON_TRIAGE_H_
