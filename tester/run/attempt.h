// One start of a system, and its test against the model. A run is one attempt, unless its verdict
// needs to be checked by more.
#ifndef TESTER_RUN_ATTEMPT_H_
#define TESTER_RUN_ATTEMPT_H_

#include <optional>

#include "absl/functional/function_ref.h"
#include "tester/adapter/log/log.h"
#include "tester/online/hybrid/tracker.h"
#include "tester/online/inputs/planners.h"
#include "tester/run/run.h"

namespace lockstep::run {

class Attempt {
 public:
  // For a system that needs no world, and with no log. `setup` must outlive it.
  Attempt(const Setup& setup, Options options, Observers observers);

  // For any system. Refuses what it can before anything starts, and changes no file yet.
  static absl::StatusOr<Attempt> Open(const Setup& setup, Options options, Observers observers);

  const Setup& setup() const { return *setup_; }
  const Options& options() const { return options_; }  // With a world that is ready to start.
  Observers& observers() { return observers_; }

  // Starting a system may change them.
  online::Settings& settings() { return settings_; }

  absl::StatusOr<Report> Test(online::Adapter& system,
                              hybrid::Values values = hybrid::Values::kPicked);

  // The same, and the report also has what the system says about itself.
  absl::StatusOr<Report> TestAndDiagnose(adapter::System& system);

  // Comes last, since other attempts may withdraw the verdict.
  absl::Status FinishLog(const Report& report);

  // Closes the log without a verdict, so that another attempt can take its place.
  void AbandonLog() { log_.reset(); }

 private:
  // Makes the tracker and the planner, and calls the online tester. The outputs are counted against
  // the implementation profile in `counts`.
  absl::StatusOr<online::Result> Track(online::Adapter& adapter,
                                       absl::FunctionRef<void(const online::Event&)> record,
                                       hybrid::Values values, statistics::OutputCounts& counts);
  std::unique_ptr<online::Planner> MakePlanner(online::ZoneTracker& tracker,
                                               statistics::OutputCounts& counts) const;

  const Setup* setup_;
  Options options_;
  Observers observers_;
  online::Settings settings_;
  std::optional<online::GoalLocation> goal_;  // Of a guide that heads for one.
  std::optional<adapter::Log> log_;
  adapter::LogEnding ending_;
};

online::Settings SettingsFor(const spec::Spec& spec, const Options& options);

// For a pass that only widened states explain.
void WithdrawApproximatePass(online::Result& result);

}  // namespace lockstep::run

#endif  // TESTER_RUN_ATTEMPT_H_
