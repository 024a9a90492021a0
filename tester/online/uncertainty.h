// Gathers, as a run goes on, the ways in which the program may have seen other times or events than
// the tester has, through no fault of its own: stalls of the host, the price of its polls, and
// inputs that used up the tolerance.
#ifndef TESTER_ONLINE_UNCERTAINTY_H_
#define TESTER_ONLINE_UNCERTAINTY_H_

#include <optional>
#include <string>

#include "tester/online/adapter.h"
#include "tester/online/blame.h"
#include "tester/online/tracker.h"

namespace lockstep::online {

class Uncertainty {
 public:
  // Both must outlive this.
  Uncertainty(Tracker& tracker, Adapter& adapter)
      : tracker_(tracker), adapter_(adapter), stalls_(adapter.stalls()) {}

  // The first comes before an input is stamped. The second comes once it has been sent, `lateness`
  // into the tolerance, and before the tracker takes it.
  void PrepareInput();
  void NoteInput(const Event& input, Duration lateness);

  void NoteOutput(const Event& output);

  // What may explain a miss, as of now.
  Doubt doubt();

  // A clause, if this failure could be explained however large it is.
  std::optional<std::string> Excuse(const Ending& ending);

 private:
  // An input, and how far it was from a time at which the model takes it in another way.
  struct Margin {
    Duration stamp{};
    Duration width = Duration::max();
    Duration added_before{};  // By polls, at the input before it.
  };

  void CheckMargin();
  std::optional<std::string> StallBehind(const Ending& ending);

  Tracker& tracker_;
  Adapter& adapter_;
  Stalls* stalls_;
  Duration input_lateness_{};
  Duration added_at_input_{};
  Margin margin_;
  std::optional<Duration> displaced_input_;  // The first that polls may have moved past its margin.
};

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_UNCERTAINTY_H_
