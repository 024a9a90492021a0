// Keeps the runs of a campaign from meeting at the addresses that their spec names.
#ifndef TESTER_RUN_CAMPAIGN_ISOLATION_H_
#define TESTER_RUN_CAMPAIGN_ISOLATION_H_

#include "absl/status/status.h"
#include "tester/run/campaign/campaign.h"
#include "tester/spec/spec.h"

namespace lockstep::campaign {

// Gives the runs private networks, or else makes them go one at a time and says why. It refuses
// several jobs that the user has `asked_for`, if there is only one program.
absl::Status KeepRunsApart(const spec::Spec& spec, bool asked_for, Workload& workload);

// Whether the system allows them. An error is a clause.
absl::Status ProbePrivateNetworks();

// Gives this process a new one, so that no connection lingers from the run before.
absl::Status EnterPrivateNetwork();

}  // namespace lockstep::campaign

#endif  // TESTER_RUN_CAMPAIGN_ISOLATION_H_
