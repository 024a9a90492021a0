// An FMU's events come a little late, and physics can magnify that without bound. So a verdict that
// may hang on how finely the FMUs were stepped is tried again with finer steps. A failure that they
// do not bear out is inconclusive. A pass gives way to a failure that they find and bear out.
#ifndef TESTER_RUN_REFINE_H_
#define TESTER_RUN_REFINE_H_

#include <functional>

#include "tester/adapter/fmi/precision.h"
#include "tester/run/run.h"

namespace lockstep::run {

struct Trial {
  Report report;
  fmi::Fineness fineness;
  fmi::Precision precision;
};

// Runs the spec once. If the options have a log, it is begun anew.
using Attempt = std::function<absl::StatusOr<Trial>(const Options&, const fmi::Fineness&)>;

// The report is that of the last attempt that had the log. Only the first calls the options' hooks,
// and without FMUs there is no other.
absl::StatusOr<Report> RunAndRefine(const Setup& setup, const Options& options,
                                    const Attempt& attempt);

}  // namespace lockstep::run

#endif  // TESTER_RUN_REFINE_H_
