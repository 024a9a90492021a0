// What a run and a replay share.
#ifndef TESTER_RUN_JUDGE_H_
#define TESTER_RUN_JUDGE_H_

#include "tester/adapter/log/log.h"
#include "tester/online/hybrid/tracker.h"
#include "tester/run/run.h"

namespace lockstep::run {

online::Settings SettingsFor(const spec::Spec& spec, const Options& options);

inline vclock::Duration WidthOfAStamp(const online::Timing& timing) {
  return (2 * timing.tolerance) + timing.input_transit.most + timing.output_transit.most;
}

// A log whose verdict is still to be written, and what it needs to say about the end of the run.
struct OpenEnded {
  report::Log log;
  report::LogEnding ending;
};

// RunOnce() without a rerun for polls.
absl::StatusOr<Report> RunAndLog(const Setup& setup, const Options& options);

// For a pass that only widened states explain.
void WithdrawApproximatePass(online::Result& result);

// Tests whatever is behind the adapter, and fills in all of a report that does not depend on what
// that is. `logged` may be null.
absl::StatusOr<Report> Judge(const Setup& setup, const online::Settings& settings,
                             const Options& options, online::Adapter& adapter, OpenEnded* logged,
                             hybrid::Values values = hybrid::Values::kPicked);

}  // namespace lockstep::run

#endif  // TESTER_RUN_JUDGE_H_
