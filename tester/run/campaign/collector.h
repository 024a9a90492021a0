// Adds the workers' replies to the results, in order of seed where a campaign may end early.
#ifndef TESTER_RUN_CAMPAIGN_COLLECTOR_H_
#define TESTER_RUN_CAMPAIGN_COLLECTOR_H_

#include <map>
#include <optional>
#include <string>

#include "tester/run/campaign/runner.h"

namespace lockstep::campaign {

class Collector {
 public:
  Collector(const Workload& workload, Results& results) : workload_(workload), results_(results) {}

  void Add(Reply reply);

  // For a run that went wrong and may have collided, when there is no time left to find out.
  void AddInDoubt(Reply reply);

  void NoteDeath(size_t worker);

  bool had_enough() const { return had_enough_; }

  // That of the first seed that has one.
  absl::Status error() const;
  bool has_error() const { return !errors_.empty(); }

  // The worker that has the run that is shown in full, if it lives.
  std::optional<size_t> finder() const { return finder_; }

 private:
  void Take(Reply reply);

  const Workload& workload_;
  Results& results_;
  std::map<uint64_t, std::string> errors_;  // By seed.
  std::map<uint64_t, Reply> waiting_;       // For the runs before them.
  size_t taken_ = 0;
  bool had_enough_ = false;
  std::optional<size_t> finder_;
};

}  // namespace lockstep::campaign

#endif  // TESTER_RUN_CAMPAIGN_COLLECTOR_H_
