// Where a run meets the online tester: it makes the tracker and the planner, and calls the loop.
#ifndef TESTER_RUN_TRACKING_H_
#define TESTER_RUN_TRACKING_H_

#include "absl/functional/function_ref.h"
#include "tester/online/hybrid/tracker.h"
#include "tester/run/run.h"

namespace lockstep::run {

// Refuses a guide that the model cannot follow.
absl::Status CheckGuide(const Setup& setup, const Options& options);

// The outputs are counted against the implementation profile in `counts`.
absl::StatusOr<online::Result> TestOnline(const Setup& setup, const online::Settings& settings,
                                          const Options& options, online::Adapter& adapter,
                                          absl::FunctionRef<void(const online::Event&)> record,
                                          hybrid::Values values, statistics::OutputCounts& counts);

}  // namespace lockstep::run

#endif  // TESTER_RUN_TRACKING_H_
