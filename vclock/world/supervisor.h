// What the daemon does while the members have the turn: it sleeps until they ring, looks in on them
// now and then, and lets others run beside a thread that has computed for too long.
#ifndef VCLOCK_WORLD_SUPERVISOR_H_
#define VCLOCK_WORLD_SUPERVISOR_H_

#include <optional>
#include <string>

#include "vclock/daemon/daemon.h"
#include "vclock/world/family.h"
#include "vclock/world/pacing.h"
#include "vclock/world/repeatability.h"

namespace lockstep::vclock {

class Supervisor {
 public:
  Supervisor(const WorldOptions& options, Page& page, Family& family, Daemon& daemon,
             Repeatability& repeatability)
      : options_(options),
        page_(page),
        family_(family),
        daemon_(daemon),
        repeatability_(repeatability) {}

  Motion Look();
  void ShowToWatchers();

  // Lets the members go on, and waits until there may be something new to see.
  Motion Step(Motion motion, bool over_limit = false);

  // While the world is still, and the clock waits for real time.
  void AwaitOutside(Duration span);

 private:
  // A stretch of real time in which the turn has not changed hands.
  struct LongTurn {
    uint64_t handovers = 0;
    RealInstant began;
    std::optional<Duration> cpu_time;  // Of its process, when it was first found to be long.
    bool overdue = false;
  };

  bool IsOverdue();
  void Overlap();
  void Listen(Duration span);

  const WorldOptions& options_;
  Page& page_;
  Family& family_;
  Daemon& daemon_;
  Repeatability& repeatability_;
  Idler idler_{page_};
  LongTurn turn_;
  bool awaited_outside_ = false;
};

}  // namespace lockstep::vclock

#endif  // VCLOCK_WORLD_SUPERVISOR_H_
