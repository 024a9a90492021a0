// A worker's side of a campaign: it makes runs, and keeps its worst to shrink.
#ifndef TESTER_RUN_CAMPAIGN_RUNNER_H_
#define TESTER_RUN_CAMPAIGN_RUNNER_H_

#include <optional>

#include "tester/run/campaign/workers.h"
#include "vclock/world/cpus.h"

namespace lockstep::campaign {

class Runner {
 public:
  explicit Runner(const Workload& workload) : workload_(workload) {}

  Reply Do(Task task);

 private:
  Detail DescribeWorst(uint64_t seed) const;

  const Workload& workload_;
  std::optional<vclock::CpuClaim> cpu_;
  std::optional<run::Report> worst_;
};

}  // namespace lockstep::campaign

#endif  // TESTER_RUN_CAMPAIGN_RUNNER_H_
