// batch/ turns what one command asks for into runs: one seed, many seeds, or the tests of a suite.
// Each is a numbered run of a Batch, so the rules for combining flags, for naming files and for
// repeating a run are written once, whatever the model and the system are. A single run is left to
// the caller, who may show it as it goes. Many are handed to campaign/.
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

struct CampaignEnd {
  campaign::Results results;
  absl::Status later_error;  // A failure stands, even if this cut the campaign short after it.
};

class Batch {
 public:
  // Reads the inputs or the suite, refuses flags that cannot go together, and warns of those that
  // have no effect. `setup` must outlive the result.
  static absl::StatusOr<Batch> Of(const run::Setup& setup, Request request);

  // The setup's, and the files that the request names.
  std::vector<std::string> Sources() const;

  bool is_campaign() const { return is_campaign_; }

  // Unless it is a campaign. The run is not shrunk yet.
  absl::StatusOr<run::Report> RunAlone(run::Observers observers) const;
  std::vector<std::string> RepeatWords() const {
    return blank_.RepeatWords(blank_.identity.first_seed);
  }

  bool WantsShrinking(const run::Report& report) const;

  // A signal that stops this goes into the report.
  void Shrink(run::Report& report) const;

  // `workload` needs only `describe` and `progress`.
  absl::StatusOr<CampaignEnd> RunCampaign(campaign::Workload workload) const;

 private:
  Batch(const run::Setup& setup, Request request) : setup_(setup), request_(std::move(request)) {}

  absl::Status ReadInputs();
  absl::Status ReadSuite();
  absl::Status AskStatistics();
  absl::Status CountRuns();
  void NoteRepeatWords();

  // A run's number is its seed, or its test's number in the suite.
  run::Options OptionsOf(uint64_t number) const;
  run::Records RecordsOf(uint64_t number) const;
  absl::StatusOr<run::Report> Run(uint64_t number, const run::Options& options,
                                  const run::Observers& observers) const;
  void Identify(campaign::Results& results) const;

  const run::Setup& setup_;
  Request request_;
  bool is_campaign_ =
      request_.runs || request_.shard || request_.stores_results || request_.fails_under;

  // The runs' numbers, the words that repeat them and the questions about them, also of a single
  // run.
  campaign::Results blank_;

  suite::Folder suite_;
  std::optional<suite::Purposes> purposes_;
};

}  // namespace lockstep::batch

#endif  // TESTER_RUN_BATCH_BATCH_H_
