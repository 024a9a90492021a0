// What `lockstep check` has found. docs/check.md describes the JSON keys.
#ifndef TESTER_REPORT_CHECK_H_
#define TESTER_REPORT_CHECK_H_

#include "tester/report/outcome.h"
#include "tester/run/check/check.h"

namespace lockstep::report {

// Without `traces`, an answer comes with no witness or counterexample.
Outcome OutcomeOf(const absl::StatusOr<check::Checked>& checked, bool traces);

}  // namespace lockstep::report

#endif  // TESTER_REPORT_CHECK_H_
