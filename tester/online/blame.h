// Who is at fault when the model can no longer follow a run. The step is tried again with the
// environment relaxed: if it is still impossible the program fails, and otherwise the run is
// inconclusive.
#ifndef TESTER_ONLINE_BLAME_H_
#define TESTER_ONLINE_BLAME_H_

#include <algorithm>
#include <optional>
#include <string>

#include "tester/online/result.h"
#include "tester/online/views.h"

namespace lockstep::online {

// A result with the verdict that goes with the cause.
Result EndWith(Cause cause, Duration time, std::string reason);

// The same, where the reason is "at TIME CLAUSE".
Result EndAt(Cause cause, Duration time, const std::string& clause);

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

  // Withdraws a failure for a miss of this size, if it explains that.
  void Excuse(Duration miss, Result& result) const;
};

// After FollowView::Take has refused an output.
Result BlameOutput(ExplainView& tracker, const Event& output, Doubt doubt);

// The program was silent at its deadline. `next` is the output that came after it, if any did.
Result BlameSilence(ExplainView& tracker, Duration deadline, const std::optional<Event>& next,
                    Doubt doubt);

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_BLAME_H_
