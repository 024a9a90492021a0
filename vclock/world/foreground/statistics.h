// What --stats prints.
#ifndef VCLOCK_WORLD_FOREGROUND_STATISTICS_H_
#define VCLOCK_WORLD_FOREGROUND_STATISTICS_H_

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "vclock/base/real_time.h"
#include "vclock/world/world.h"

namespace lockstep::vclock {

class Statistics : public Watcher {
 public:
  void OnBegin(Page& page) override;
  void OnLook(Page& page) override;
  void OnThreadEnd(const Slot& slot) override;

  // The totals on one line, and then where real time has gone. The world must be alive.
  std::string Text(const World& world) const;

 private:
  struct Share {
    Duration time;
    uint64_t turns;
    std::string thread;
  };

  Page* page_ = nullptr;
  std::vector<Share> ended_;  // Only the largest.
  Duration ended_time_{};
  uint64_t ended_count_ = 0;

  // By birth. A thread's name goes with it, so those of busy threads are read now and then.
  std::map<uint64_t, std::string> names_;
  RealInstant next_naming_;
};

}  // namespace lockstep::vclock

#endif  // VCLOCK_WORLD_FOREGROUND_STATISTICS_H_
