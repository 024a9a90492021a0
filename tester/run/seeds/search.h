// seeds/ is `lockstep run --runs`: it tries seeds on a command that has no model, until one makes
// it fail. It has the workers and the shards of a campaign. A failure is then made again alone,
// since runs side by side share files and ports, and its switches are shrunk to those that it
// needs.
#ifndef TESTER_RUN_SEEDS_SEARCH_H_
#define TESTER_RUN_SEEDS_SEARCH_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tester/run/batch/batch.h"
#include "tester/run/seeds/trial.h"

namespace lockstep::seeds {

inline constexpr vclock::Duration kDefaultTimeout = std::chrono::minutes(5);

// docs/races.md says what the flags mean.
struct Request {
  vclock::Job job;
  batch::Request batch;  // Only its runs, jobs, shard, shrinking and given flags.
  std::optional<vclock::Duration> timeout = kDefaultTimeout;

  // Optional. Is called at least ten times a second, and with null when the runs are over.
  std::function<void(const campaign::Results*)> progress;
};

struct Findings {
  uint64_t planned = 0;
  uint64_t passed = 0;
  std::optional<Tried> failure;  // That of the lowest seed, as the command below makes it.
  uint64_t switches_at_first = 0;
  std::vector<std::string> repeat;
  std::vector<std::string> remarks;  // Sentences.
};

// Ends early at an ending signal.
absl::StatusOr<Findings> Search(Request request);

// The verdict and all that follows it, but for the failure's own output.
std::string TextOf(const Findings& findings);

}  // namespace lockstep::seeds

#endif  // TESTER_RUN_SEEDS_SEARCH_H_
