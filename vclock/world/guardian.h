// A tiny process that ends the world if the daemon is killed. Its sleepers would never wake.
#ifndef VCLOCK_WORLD_GUARDIAN_H_
#define VCLOCK_WORLD_GUARDIAN_H_

#include "vclock/base/system.h"
#include "vclock/page/page.h"

namespace lockstep::vclock {

void KillEveryone(Page& page);

class Guardian {
 public:
  explicit Guardian(Page& page);
  Guardian(const Guardian&) = delete;
  Guardian& operator=(const Guardian&) = delete;
  ~Guardian();

  int pid() const { return pid_; }

 private:
  int pid_;
};

}  // namespace lockstep::vclock

#endif  // VCLOCK_WORLD_GUARDIAN_H_
