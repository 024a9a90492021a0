// campaign/ tests with many seeds and sums up. Each worker process (workers.h) has a CPU of its own
// and makes one run at a time; the seeds go to whichever is free. Their answers add up to Results
// (results.h) that do not depend on who ran what, and so do the files of a campaign's shards.
// summary.h writes the results out, and reads those files.
#ifndef TESTER_CAMPAIGN_CAMPAIGN_H_
#define TESTER_CAMPAIGN_CAMPAIGN_H_

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/campaign/results.h"
#include "tester/report/report.h"

namespace lockstep::campaign {

// A trial that is held back, so that it overlaps with those beside it.
struct Stretch {
  vclock::Duration time{};       // It must last beyond this,
  vclock::Duration real_time{};  // and take at least this long.

  // For a trial that lasts `length`.
  double SpeedFor(vclock::Duration length) const {
    return std::chrono::duration<double>(std::max(length, vclock::Duration(1))) / real_time;
  }
};

struct Plan {
  std::vector<uint64_t> seeds;  // Ascending.
  size_t jobs = 1;
  bool pin = true;                // Each worker keeps one CPU.
  bool private_networks = false;  // Each run has a loopback interface of its own, and no other.
  bool alone = false;       // The runs are known to share something, so they go one at a time.
  std::string shared_name;  // For a shard: tells which others on this machine are of its campaign.

  // These run in the workers. `refine` is optional, and is called once, at the end, for the first
  // failure, in the worker that found it.
  std::function<absl::StatusOr<report::Report>(uint64_t seed)> run;
  std::function<void(report::Report&)> refine;
  std::function<Detail(const report::Report&)> describe;

  // Optional. Repeats a run without its log, for the experiment of collisions.h. If that shows that
  // runs collide, those that did are made again, and all go one at a time from there on.
  std::function<absl::StatusOr<report::Report>(uint64_t seed, std::optional<Stretch>)> trial;

  // Optional. Is told of each run in order of seed, and ends the campaign by returning true. Later
  // runs are then left out, even those that have finished.
  std::function<bool(const Run&)> enough;

  // Optional. Is called after each run, and at least ten times a second.
  std::function<void(const Results&)> progress;
};

// Adds the plan's runs to `results`, until an ending signal comes. A worker that dies makes its run
// inconclusive. An error is that of the first seed that could not be run.
absl::Status Conduct(const Plan& plan, Results& results);

// Whether the system lets a plan have `private_networks`. An error is a clause.
absl::Status ProbePrivateNetworks();

// The number of CPUs that this process may use.
size_t UsableCpus();

}  // namespace lockstep::campaign

#endif  // TESTER_CAMPAIGN_CAMPAIGN_H_
