// The tasks and replies of a campaign's workers.
#ifndef TESTER_RUN_CAMPAIGN_WORKERS_H_
#define TESTER_RUN_CAMPAIGN_WORKERS_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "tester/run/campaign/campaign.h"
#include "tester/run/campaign/worker_pool.h"

namespace lockstep::campaign {

struct Task {
  enum class Kind : uint64_t { kRun, kShrink, kRepeat };
  Kind kind = Kind::kRun;
  uint64_t seed = 0;
  Repetition repetition;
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

// As WorkerPool.
class Workers {
 public:
  // `work` fills in a reply from `symptom` on.
  Workers(size_t count, std::function<Reply(Task)> work);

  absl::Status Give(size_t worker, Task task) { return pool_.Give(worker, {BytesOf(task)}); }
  bool AnyBusy() const { return pool_.AnyBusy(); }
  std::optional<Reply> Await();

 private:
  WorkerPool pool_;
};

}  // namespace lockstep::campaign

#endif  // TESTER_RUN_CAMPAIGN_WORKERS_H_
