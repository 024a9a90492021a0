// Who is at fault when the model can no longer follow a run. The step is tried again with the
// environment relaxed: if it is still impossible the program fails, and otherwise the run is
// inconclusive.
#ifndef TESTER_ONLINE_BLAME_H_
#define TESTER_ONLINE_BLAME_H_

#include <algorithm>
#include <optional>
#include <string>

#include "tester/online/result.h"
#include "tester/online/zones/monitor.h"

namespace lockstep::online {

struct Ending {
  Cause cause = Cause::kNone;
  Duration time{};
  std::string reason;

  Verdict verdict() const;

  // Makes a failure inconclusive, given a clause that says why. A replay goes by the new reason.
  void Withdraw(const std::optional<std::string>& excuse);
};

// The reason is "at TIME CLAUSE".
Ending EndAt(Cause cause, Duration time, const std::string& clause);

// Each is a clause.
std::string DescribeStall(Duration length);
std::string DescribeSpins(Duration time_added);

// The tester's own imprecision, which may explain a small miss.
struct Doubt {
  Duration input_lateness{};
  Duration time_added{};
  Duration stall{};

  // Any miss below this is explained.
  Duration bound() const { return std::max({input_lateness, time_added, stall}) + Duration(1); }

  // A clause, if it explains a miss of this size.
  std::optional<std::string> Excuse(Duration miss) const;
};

// After Tracker::Take has refused an output.
Ending BlameOutput(Tracker& monitor, const Event& output, Doubt doubt);

// The program was silent at its deadline. `next` is the output that came after it, if any did.
Ending BlameSilence(Tracker& monitor, Duration deadline, const std::optional<Event>& next,
                    Doubt doubt);

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_BLAME_H_
