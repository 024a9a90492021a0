// batch/ turns what one command asks for into runs: one seed, many seeds, or the tests of a suite.
// Each is a numbered run of a Batch, so the rules for combining flags, for naming files and for
// repeating a run are written once, whatever the model and the system are. All of that is checked
// here, before anything runs; running.h then makes the runs.
#ifndef TESTER_RUN_BATCH_BATCH_H_
#define TESTER_RUN_BATCH_BATCH_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tester/run/campaign/campaign.h"
#include "tester/run/shrink.h"
#include "tester/run/suite/folder.h"
#include "tester/run/suite/test.h"

namespace lockstep::batch {

struct Shard {
  uint64_t number = 1;  // From 1.
  uint64_t count = 1;
};

// The flags of `lockstep test`. docs/testing.md and docs/campaigns.md say what each means.
struct Request {
  run::Options options;
  run::Records records;  // In a campaign, {seed} in a name stands for each run's.
  std::optional<std::string> inputs;
  std::optional<std::string> inputs_from;

  std::optional<bool> shrink;
  run::ShrinkBudget shrink_budget;

  std::optional<uint64_t> runs;
  std::optional<uint64_t> jobs;
  std::optional<Shard> shard;
  std::optional<std::string> suite;
  std::optional<uint64_t> only;

  std::optional<double> fails_under;
  std::optional<double> confidence;
  std::optional<double> false_alarm;

  // For a command that repeats a run: its words before the seed, and the flags that shape a run.
  std::vector<std::string> invocation;
  std::vector<std::string> given_flags;

  std::vector<std::string> reports;  // The other files that the caller will write,
  bool stores_results = false;       // and whether one of them is a results file.
};

// The runs that a request comes to. A run's number is its seed, or its test's number in the suite.
struct Batch {
  // The setup's, and the files that the request names.
  std::vector<std::string> Sources() const;

  run::Options OptionsOf(uint64_t number) const;
  run::Records RecordsOf(uint64_t number) const;

  const run::Setup& setup;
  Request request;
  bool is_campaign = request.runs || request.shard || request.stores_results || request.fails_under;

  // The runs' numbers, the words that repeat them and the questions about them, also of one run.
  campaign::Results blank;

  suite::Folder suite;
  std::optional<suite::Purposes> purposes;
};

// Refuses runs that would count past the largest seed.
absl::Status CheckSeeds(const campaign::Identity& identity);

// Reads the inputs or the suite, refuses flags that cannot go together, and warns of those that
// have no effect. `setup` must outlive the result.
absl::StatusOr<Batch> BatchOf(const run::Setup& setup, Request request);

}  // namespace lockstep::batch

#endif  // TESTER_RUN_BATCH_BATCH_H_
