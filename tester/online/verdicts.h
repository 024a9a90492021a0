// How the loop comes to a verdict.
//
// When the model can no longer follow a run, the step is tried again with the environment relaxed:
// if it is still impossible the program fails, and otherwise the run is inconclusive (blame.cc).
// When it has followed a run to its end, that must also have tested something: a program that never
// read an input, or of which nothing was seen, has kept to the model only vacuously
// (conclusion.cc).
#ifndef TESTER_ONLINE_VERDICTS_H_
#define TESTER_ONLINE_VERDICTS_H_

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>

#include "tester/online/planner.h"
#include "tester/online/views.h"

namespace lockstep::online {

// A result with the verdict that goes with the cause.
Result EndWith(Cause cause, Duration time, std::string reason);

// The same, where the reason is "at TIME CLAUSE".
Result EndAt(Cause cause, Duration time, const std::string& clause);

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

// Gathers, as a run goes on, the ways in which the program may have seen other times or events than
// the tester has, through no fault of its own: stalls of the host, the price of its polls, and
// inputs that used up the tolerance.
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

// How far a run has got.
struct RunSoFar {
  uint64_t inputs = 0;
  uint64_t outputs = 0;
  std::optional<Duration> first_due;  // The program's deadline after the first input.
  bool gone = false;                  // The program has ended in a declared way.
};

// The verdict of a run that the tracker has followed to its end, or to where time stops.
class Conclusion {
 public:
  // All must outlive this.
  Conclusion(TrackerView& tracker, const Planner& planner, Adapter& adapter,
             const Settings& settings, const RunSoFar& so_far)
      : tracker_(tracker),
        interface_(tracker.interface()),
        planner_(planner),
        adapter_(adapter),
        settings_(settings),
        so_far_(so_far) {}

  // The run has lasted as long as it was to.
  Result AtTheEnd(Duration time);

  // Time cannot pass, and the program is not to blame.
  Result AtAStandstill(Duration time);

  // Adds to any result the counts of events, and whether they were enough to say anything.
  void Complete(Result& result);

 private:
  Result Judge(Duration time);
  bool OwesInputs() const { return !settings_.passive && interface_.HasInputsToGive(); }
  std::string Emptiness(Duration time);
  std::string Withheld() const;

  TrackerView& tracker_;
  const Interface& interface_;
  const Planner& planner_;
  Adapter& adapter_;
  const Settings& settings_;
  const RunSoFar& so_far_;
};

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_VERDICTS_H_
