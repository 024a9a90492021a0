// Gathers, as a run goes on, the ways in which the program may have seen other times or events than
// the tester has, through no fault of its own: stalls of the host, the price of its polls, and
// inputs that used up the tolerance.
#ifndef TESTER_ONLINE_UNCERTAINTY_H_
#define TESTER_ONLINE_UNCERTAINTY_H_

#include <optional>
#include <string>

#include "tester/online/adapter.h"
#include "tester/online/blame.h"

namespace lockstep::online {

class Uncertainty {
 public:
  // The references must outlive this. With `doubts_polls`, time that polls have added may explain
  // any failure.
  Uncertainty(ExplainView& tracker, Adapter& adapter, bool doubts_polls)
      : tracker_(tracker),
        adapter_(adapter),
        stalls_(adapter.stalls()),
        doubts_polls_(doubts_polls) {}

  // The first comes before an input is stamped. The second comes once it has been sent, `lateness`
  // into the tolerance.
  void PrepareInput();
  void NoteInput(const Event& input, Duration lateness);

  void NoteOutput(const Event& output);

  // What may explain a miss, as of now.
  Doubt doubt();

  // A clause, if this failure could be explained however large it is. `last_output` is the
  // output that failed or came late, if there is one.
  std::optional<std::string> Excuse(const Result& failure, const Action* last_output);

 private:
  std::optional<std::string> StallBehind(const Result& failure);

  ExplainView& tracker_;
  Adapter& adapter_;
  Stalls* stalls_;
  bool doubts_polls_;
  Duration input_lateness_{};
};

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_UNCERTAINTY_H_
