// What a run and a replay share.
#ifndef TESTER_RUN_JUDGE_H_
#define TESTER_RUN_JUDGE_H_

#include "tester/hybrid/monitor.h"
#include "tester/report/log.h"
#include "tester/run/run.h"

namespace lockstep::run {

online::Settings SettingsFor(const spec::Spec& spec, const Options& options);

// Tests whatever is behind the adapter, and fills in all of a report that does not depend on what
// that is. `log` may be null.
absl::StatusOr<report::Report> Judge(const Setup& setup, const online::Settings& settings,
                                     const Options& options, online::Adapter& adapter,
                                     report::Log* log,
                                     hybrid::Values values = hybrid::Values::kPicked);

}  // namespace lockstep::run

#endif  // TESTER_RUN_JUDGE_H_
