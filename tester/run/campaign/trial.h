// One run of the experiment in collisions.h. Chance alone would seldom make two runs meet again at
// a lock that they hold for microseconds. So one of them stands still, in real time, at the virtual
// instant in question, while the others start later and pass through it.
#ifndef TESTER_RUN_CAMPAIGN_TRIAL_H_
#define TESTER_RUN_CAMPAIGN_TRIAL_H_

#include "absl/functional/function_ref.h"
#include "tester/run/campaign/campaign.h"
#include "tester/run/run.h"

namespace lockstep::campaign {

// `play` makes the run with the options that it gets. One that outlasts the trouble is cut short,
// and counts as a pass.
absl::StatusOr<run::Report> RunTrial(
    const run::Setup& setup, run::Options options, const Trial& trial,
    absl::FunctionRef<absl::StatusOr<run::Report>(const run::Options&)> play);

}  // namespace lockstep::campaign

#endif  // TESTER_RUN_CAMPAIGN_TRIAL_H_
