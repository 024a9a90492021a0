// campaign/ tests with many seeds and sums up. A process can hold only one world, so runs go side
// by side in forked workers (workers.h), each with a CPU of its own and one run at a time
// (runner.h). The seeds go to whichever is free, and the replies add up to Results that do not
// depend on who ran what. The files of a campaign's shards add up in the same way. Runs are kept
// from each other's ports where the spec names them (isolation.h), and a failure that only another
// run has caused is found out by experiment (collisions.h), so that it is never reported.
#ifndef TESTER_RUN_CAMPAIGN_CAMPAIGN_H_
#define TESTER_RUN_CAMPAIGN_CAMPAIGN_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/run/campaign/results.h"
#include "tester/run/report.h"

namespace lockstep::campaign {

// How to repeat a run that went wrong; see collisions.h.
struct Repetition {
  vclock::Duration time{};       // When it did,
  vclock::Duration real_time{};  // and how long it took to get there.
  std::optional<vclock::Duration> stands_at;
  bool starts_late = false;
};

struct Workload {
  std::vector<uint64_t> seeds;  // Ascending.
  size_t jobs = 1;
  bool pin = true;                // Each worker keeps one CPU.
  bool private_networks = false;  // Each run has a loopback interface of its own, and no other.
  bool alone = false;       // The runs are known to share something, so they go one at a time.
  std::string shared_name;  // For a shard: tells which others on this machine are of its campaign.

  // Optional. A worker calls it before each run.
  std::function<void()> prepare;

  // These run in the workers. `shrink` is optional, and is called once, at the end, for the first
  // failure, in the worker that found it.
  std::function<absl::StatusOr<run::Report>(uint64_t seed)> run;
  std::function<void(run::Report&)> shrink;
  std::function<Detail(const run::Report&)> describe;

  // Optional. Repeats a run, for the experiment of collisions.h. If that shows that
  // runs collide, those that did are made again, and all go one at a time from there on.
  std::function<absl::StatusOr<run::Report>(uint64_t seed, const Repetition&)> repeat;

  // Optional. Is told of each run in order of seed, and ends the campaign by returning true. Later
  // runs are then left out, even those that have finished.
  std::function<bool(const Run&)> enough;

  // Optional. Is called after each run, and at least ten times a second.
  std::function<void(const Results&)> progress;
};

// Adds the workload's runs to `results`, until an ending signal comes. A worker that dies makes its
// run inconclusive. An error is that of the first seed that could not be run.
absl::Status RunAll(const Workload& workload, Results& results);

// The number of CPUs that this process may use.
size_t UsableCpus();

}  // namespace lockstep::campaign

#endif  // TESTER_RUN_CAMPAIGN_CAMPAIGN_H_
