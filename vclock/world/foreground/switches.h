// The switches that --races makes: their notation, and a record of those in a run.
#ifndef VCLOCK_WORLD_FOREGROUND_SWITCHES_H_
#define VCLOCK_WORLD_FOREGROUND_SWITCHES_H_

#include <deque>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "vclock/world/inspect/site.h"
#include "vclock/world/watcher.h"

namespace lockstep::vclock {

// "THREAD:POINT,...", such as "2:7,1:12", or "none".
absl::StatusOr<std::vector<Switch>> ParseSwitches(const std::string& text);
std::string FormatSwitches(const std::vector<Switch>& switches);

class SwitchLog : public Watcher {
 public:
  // To find where each switch is takes far longer than to make it.
  explicit SwitchLog(bool finds_sites) : finds_sites_(finds_sites) {}

  void OnSwitch(Page& page, const Slot& slot, const Request& request) override;

  uint64_t count() const { return count_; }

  // In the order in which they were made, but no more than kMaxSwitches.
  const std::vector<Switch>& switches() const { return switches_; }

  // An indented line for each of the last ones, if sites were to be found.
  std::string Text() const;

 private:
  struct Sighted {
    std::string when;
    std::string thread;
    Site site;
  };

  const bool finds_sites_;
  uint64_t count_ = 0;
  std::vector<Switch> switches_;
  std::deque<Sighted> last_;
  Binaries binaries_;
};

}  // namespace lockstep::vclock

#endif  // VCLOCK_WORLD_FOREGROUND_SWITCHES_H_
