// Takes one FMU through time, from one point to the next: a multiple of its step, the time of an
// input or a sample, one that the StepControl asks for, or a crossing. It may look one point ahead
// of the time that it has arrived at.
#ifndef TESTER_ADAPTER_FMI_HOST_STEPPER_H_
#define TESTER_ADAPTER_FMI_HOST_STEPPER_H_

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "absl/status/status.h"
#include "tester/adapter/fmi/host/instance.h"
#include "tester/adapter/fmi/host/step_control.h"

namespace lockstep::fmi {

// Errors are those of Instance. After one, time() is the last good one, and nothing else is valid.
class FmuStepper {
 public:
  // `instance` is initialised. `fmu` and `heartbeat` must outlive this.
  FmuStepper(const Unpacked& fmu, std::unique_ptr<Instance> instance, Heartbeat& heartbeat);

  // Reads where the watched variables start. A condition that holds there is raised at time 0.
  absl::Status Start();

  const Stepping& stepping() const { return stepping_; }
  Duration time() const { return time_; }
  bool is_ahead() const { return ahead_.has_value(); }
  bool watches_outputs() const;

  // The next point, as far as is known.
  Duration Next() const;

  // Nothing is raised before this, unless something is set.
  Duration Due() const;

  // Sets a variable at `time`, or as soon after as the FMU can stop. `variable` must outlive this.
  // Returns whether that takes the place of an earlier value, which the FMU will never see.
  absl::StatusOr<bool> Schedule(Duration time, const Variable& variable, double value);

  // Makes a point there.
  absl::Status Interrupt(Duration time);

  // Steps towards `to`, which is no later than Next(), and stops at a crossing or an error if it
  // can. Unless the FMU rolls back, nothing can be set before that afterwards.
  absl::Status LookAhead(Duration to);

  // Whether an output will be raised at the point that it has looked ahead to.
  bool SeesOutput() const;

  // Moves to Next(), and appends what is raised there.
  absl::Status Arrive(std::vector<Raised>& raised);

 private:
  struct Watch {
    EventSource source;
    double before = 0;                        // At time().
    double after = 0;                         // Where the FMU is.
    double overshoot = 0;                     // Is added to `after`, to raise the event early.
    bool held = false;                        // The condition, at time().
    std::optional<StepControl::Track> track;  // Unless the FMU stops at each change by itself.
    Duration last_raised{};
    int in_a_row = 0;

    bool Holds() const;
    bool Fires() const;
  };

  struct Periodic {
    EventSource source;
    Duration next{};
  };

  struct Point {
    Duration time{};
    const Variable* variable = nullptr;  // To set there, if any.
    double value = 0;
    Duration asked{};  // The time that it was meant for.
  };

  absl::Status Add(Point point);
  absl::Status SetWhatIsDue();
  absl::StatusOr<double> Read(const Variable& variable);
  absl::Status ReadWatched();
  absl::Status StepTo(Duration to);
  absl::Status TryStepTo(Duration to);
  absl::Status Save();
  absl::Status RollBack();
  absl::Status StepAgain(Duration to);
  absl::Status Locate();
  bool MustCatchUp();
  absl::Status Raise(const EventSource& source, Duration lateness, std::vector<Raised>& raised);
  absl::Status Check(Watch& watch, Duration from, std::vector<Raised>& raised);
  void PlanLook();
  bool MustStop() const;

  std::unique_ptr<Instance> instance_;
  Stepping stepping_;
  std::optional<Variable> own_time_;  // The independent variable.
  Heartbeat& heartbeat_;
  std::vector<Watch> watches_;
  std::vector<Periodic> periodics_;
  std::deque<Point> points_;  // In order of time.
  Duration time_{};
  Duration step_end_;
  StepControl step_control_;
  bool controls_steps_ = false;
  bool catching_up_ = false;
  Duration look_ = kNever;  // The next step ends here at the latest.

  // Where its state was saved, and where each step since has ended. Empty once an input is set.
  std::vector<Duration> since_saved_;

  std::optional<Duration> ahead_;  // Where the FMU is, if not at `time_`.
  absl::Status step_error_;        // Of the step to `ahead_`. An earlier input may yet avert it.
};

}  // namespace lockstep::fmi

#endif  // TESTER_ADAPTER_FMI_HOST_STEPPER_H_
