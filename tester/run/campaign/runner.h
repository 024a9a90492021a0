// A worker's side of a campaign, and the replies that it sends.
#ifndef TESTER_RUN_CAMPAIGN_RUNNER_H_
#define TESTER_RUN_CAMPAIGN_RUNNER_H_

#include <optional>
#include <string>

#include "tester/run/campaign/workers.h"
#include "vclock/world/cpus.h"

namespace lockstep::campaign {

class Runner {
 public:
  explicit Runner(const Workload& workload) : workload_(workload) {}

  // Returns the text of a Message.
  std::string Do(Task task);

 private:
  Results Findings(uint64_t seed, run::Report report);
  Results ShrinkWorst(uint64_t seed);
  Detail DescribeWorst(uint64_t seed) const;

  const Workload& workload_;
  std::optional<vclock::CpuClaim> cpu_;
  std::optional<run::Report> worst_;
};

struct Reply {
  size_t worker = 0;
  Task task;
  std::string loss;  // Unless it is empty, why there is no more: "was killed by SIGKILL".

  // How the run went wrong, as "KIND: DETAILS" without numbers, so that many runs share it. Empty
  // if it passed, or if only the tester's imprecision is in doubt.
  std::string symptom;
  vclock::Duration last_event{};

  Results findings;   // Only its runs, coverage and detail. Empty for a repetition.
  std::string error;  // The run could not be made, or its log could not be written.
};

Reply ReadReply(const Message& message);

}  // namespace lockstep::campaign

#endif  // TESTER_RUN_CAMPAIGN_RUNNER_H_
