// One run of a search, as a worker makes it and tells of it.
#ifndef TESTER_RUN_SEEDS_TRIAL_H_
#define TESTER_RUN_SEEDS_TRIAL_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tester/run/campaign/worker_pool.h"
#include "vclock/world/foreground/job.h"

namespace lockstep::seeds {

using Switches = std::vector<vclock::Switch>;

struct Trial {
  campaign::Texts Encode() const;

  uint64_t seed = 0;
  std::optional<Switches> switches;  // In place of those that the seed picks.
  std::optional<vclock::Duration> real_limit;
  bool finds_sites = false;
};

struct Tried {
  // An error if the run could not be made, or its worker has died.
  static absl::StatusOr<Tried> Of(const campaign::WorkerPool::Answer& answer);

  bool failed() const { return exit_code != 0; }
  bool EndsLike(const Tried& other) const { return ending == other.ending; }

  uint64_t seed = 0;
  int exit_code = 0;
  bool out_of_time = false;
  vclock::Duration real_time{};
  uint64_t switch_count = 0;

  std::string ending;  // "exited with status 3".
  std::string why_unrepeatable;
  Switches switches;
  std::string sites;

  // Of a failure: the ends of its standard output and error. Lockstep's notices follow the latter.
  std::array<std::string, 2> outputs;
};

uint64_t SeedOf(const campaign::Texts& trial);

// For a worker. Returns what Tried::Of() reads.
campaign::Texts Try(vclock::Job job, const campaign::Texts& trial);

}  // namespace lockstep::seeds

#endif  // TESTER_RUN_SEEDS_TRIAL_H_
