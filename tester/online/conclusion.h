// The verdict of a run that the tracker has followed to its end, or to where time stops. To pass,
// it must also have tested something: a program that never read an input, or of which nothing was
// seen, has kept to the model only vacuously.
#ifndef TESTER_ONLINE_CONCLUSION_H_
#define TESTER_ONLINE_CONCLUSION_H_

#include <cstdint>
#include <optional>
#include <string>

#include "tester/online/adapter.h"
#include "tester/online/planner.h"
#include "tester/online/views.h"

namespace lockstep::online {

// How far a run has got.
struct RunSoFar {
  uint64_t inputs = 0;
  uint64_t outputs = 0;
  std::optional<Duration> first_due;  // The program's deadline after the first input.
  bool gone = false;                  // The program has ended in a declared way.
};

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

#endif  // TESTER_ONLINE_CONCLUSION_H_
