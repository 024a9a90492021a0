// Decides how long an FMU's next step may be, so that a condition does not turn true and false
// again within it. An FMU shows its variables only between steps, so this shortens a step
//
// - throughout, to the stepping's unseen pulse;
// - where a curve could reach its threshold, going by its slope and its recent curvature;
// - early in the run and after an input, where nothing is known yet;
// - for a while after a pulse, to half of that pulse;
// - now and then at an odd point, which a wave with the period of the step cannot hide from;
// - where an earlier run has raised an event that it could not locate.
#ifndef TESTER_ADAPTER_FMI_HOST_STEP_CONTROL_H_
#define TESTER_ADAPTER_FMI_HOST_STEP_CONTROL_H_

#include <optional>
#include <vector>

#include "tester/adapter/fmi/protocol.h"

namespace lockstep::fmi {

class StepControl {
 public:
  // What is known of one watched variable.
  struct Track {
    std::optional<double> threshold;  // Of a curve.
    double slope = 0;                 // In the last step, per nanosecond.
    double curvature = 0;             // The greatest of late.
    double length = 0;                // Of the last step.
    std::optional<Duration> jumped_at;
  };

  // `brackets` are this FMU's.
  StepControl(const Stepping& stepping, std::vector<Bracket> brackets);

  void NoteInput(Duration now) { input_at_ = now; }

  // The variable went from `before` to `after` in a step that has just ended. `turned` says whether
  // its condition turned true or false.
  void NoteStep(Track& track, Duration from, Duration now, double before, double after,
                bool turned);

  // The latest time at which the step from `now` may end. It follows NoteStep for each variable.
  Duration NextLook(Duration now);

 private:
  void NoteJump(Track& track, Duration now);
  void Approach(const Track& track, double gap);
  Duration InBrackets(Duration now);

  const Stepping stepping_;
  int64_t early_looks_;
  Duration early_until_;
  std::vector<Bracket> brackets_;  // The earliest last.

  Duration approach_ = kNever;  // What the curves allow for the next step.
  std::optional<Duration> input_at_;
  bool watches_jumps_ = false;
  Duration pulse_{};
  Duration pulse_counts_until_{};
  uint64_t looks_ = 0;
};

}  // namespace lockstep::fmi

#endif  // TESTER_ADAPTER_FMI_HOST_STEP_CONTROL_H_
