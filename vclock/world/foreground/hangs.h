// Notices a run that will not end: a deadlock, or one that has used up its real time.
#ifndef VCLOCK_WORLD_FOREGROUND_HANGS_H_
#define VCLOCK_WORLD_FOREGROUND_HANGS_H_

#include <optional>
#include <string>
#include <vector>

#include "vclock/base/real_time.h"
#include "vclock/world/inspect/waits.h"
#include "vclock/world/watcher.h"

namespace lockstep::vclock {

class HangWatcher : public Watcher {
 public:
  // Unless a deadlock `is_fatal`, it gets one notice, since a signal from outside may yet end it.
  HangWatcher(bool is_fatal, std::optional<Duration> real_limit)
      : is_fatal_(is_fatal), real_limit_(real_limit) {}

  void OnBegin(Page& page) override { page_ = &page; }
  void OnLook(Page& page) override;
  absl::Status OnNothingDue(Page& page) override;

  bool deadlocked() const { return deadlocked_; }
  bool out_of_time() const { return out_of_time_; }

  // Who waited for what in either case, and otherwise now. The world must be alive.
  std::string WhoWaits() const { return Describe(waits_.empty() ? ListWaits(*page_) : waits_); }

 private:
  const bool is_fatal_;
  const std::optional<Duration> real_limit_;
  const RealInstant began_ = RealClock::now();
  Page* page_ = nullptr;

  // The present spell of quiet.
  uint64_t changes_ = 0;
  RealInstant survey_at_;

  bool noticed_ = false;
  bool deadlocked_ = false;
  bool out_of_time_ = false;
  std::vector<ThreadWait> waits_;
};

}  // namespace lockstep::vclock

#endif  // VCLOCK_WORLD_FOREGROUND_HANGS_H_
