// Who is at fault when the model can no longer follow a run. The step is tried again with the
// environment relaxed: if it is still impossible the program fails, and otherwise the run is
// inconclusive.
#ifndef TESTER_ONLINE_BLAME_H_
#define TESTER_ONLINE_BLAME_H_

#include <optional>
#include <string>

#include "tester/online/monitor.h"
#include "tester/online/result.h"

namespace lockstep::online {

struct Ending {
  Cause cause = Cause::kNone;
  Duration time{};
  std::string reason;

  Verdict verdict() const;
};

// The reason is "at TIME CLAUSE".
Ending EndAt(Cause cause, Duration time, const std::string& clause);

// The tester's own imprecision, which may explain a small miss.
struct Doubt {
  Duration input_lateness{};
  Duration spin_step{};
  Duration drift{};

  // Any miss below this is explained.
  Duration bound() const {
    return std::max(std::max(input_lateness, drift) + Duration(1), spin_step);
  }
};

// After Tracker::Take has refused an output.
Ending BlameOutput(Tracker& monitor, const Event& output, Doubt doubt);

// The program was silent at its deadline. `next` is the output that came after it, if any did.
Ending BlameSilence(Tracker& monitor, Duration deadline, const std::optional<Event>& next,
                    Doubt doubt);

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_BLAME_H_
