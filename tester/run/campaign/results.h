// What a campaign has found. A worker's answer, a shard's file and the whole campaign are all
// Results, and they add up to the same in any order.
#ifndef TESTER_RUN_CAMPAIGN_RESULTS_H_
#define TESTER_RUN_CAMPAIGN_RESULTS_H_

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/online/result.h"
#include "tester/run/report.h"
#include "tester/run/statistics/assessment.h"
#include "vclock/base/wording.h"
#include "vclock/page/instant.h"

namespace lockstep::campaign {

inline constexpr uint64_t kMostRuns = 1'000'000;

// All that the shards of one campaign have in common.
struct Identity {
  std::string name;    // The spec's file name, without its extension.
  std::string digest;  // Of the spec and the model.
  std::string flags;   // All else that shapes a run.
  uint64_t first_seed = 1;
  uint64_t runs = 1;
  uint64_t shards = 1;

  // Digests of the files that the command names and that the runs have left unchanged, by their
  // names without folders. Shards must agree on those that they both have.
  std::map<std::string, std::string> program;

  // Seeds are dealt like cards: shard 1 has the first.
  std::vector<uint64_t> SeedsOf(uint64_t shard) const;
};

struct Run {
  Verdict verdict = Verdict::kPass;
  std::string kind;    // Such as "late-output". Empty for a pass.
  std::string reason;  // Likewise.
  uint64_t inputs = 0;
  uint64_t outputs = 0;
  vclock::Duration time{};
  vclock::Duration real_time{};
  bool idle = false;         // It says nothing about reliability.
  std::string unrepeatable;  // As in run::Report.

  bool IsEmpty() const { return idle && verdict == Verdict::kInconclusive; }

  static Run Of(const run::Report& report);
};

// One run in full, as the worker that made it has written it out.
struct Detail {
  uint64_t seed = 0;
  std::string text;
  std::string json;
  std::string page;  // For page::Content's `run`. May be empty.
};

// The runs that ended in the same way.
struct Group {
  Verdict verdict = Verdict::kFail;
  std::string kind;
  std::vector<uint64_t> seeds;  // Ascending.
};

struct Results {
  Identity identity;
  std::set<uint64_t> shards;          // Those that are in here.
  std::set<uint64_t> missing_shards;  // Those that a merge lacked.

  // The words of a command that repeats a run, either side of the seed.
  std::vector<std::string> before_seed;
  std::vector<std::string> after_seed;

  std::vector<std::vector<std::string>> edge_names;  // As in Coverage.
  run::Vocabulary words;
  std::string drawing;  // For page::Content. May be empty.

  std::map<uint64_t, Run> runs;  // By seed.
  online::Coverage coverage;
  std::optional<Detail> detail;  // Of the first run with the worst verdict that has one.
  vclock::Duration real_time{};
  vclock::Duration unseen_pulse{};  // The longest of the runs'; see run::Report.

  // For a shard whose own runs are all empty: a seed of another shard whose run is not.
  std::optional<uint64_t> seed_elsewhere;

  statistics::Questions questions;
  statistics::OutputCounts output_counts;

  // Takes over the runs, the counts, the coverage and, if it comes first or is a newer one, the
  // detail.
  void Add(Results other);

  // A shard by itself leaves the claim to the merge, and has its share of the false alarms.
  statistics::Assessment Assess() const;

  // A fail if the outputs do not fit the profile. Else that of the claim, if there is one. Else the
  // worst of the runs, and inconclusive, at best, if one is missing.
  Verdict verdict() const;

  // The runs are numbered by a suite's tests.
  bool IsSuite() const { return !before_seed.empty() && before_seed.back() == "--only"; }

  // A seed may choose no input, but each test of a suite is there to show something.
  bool SkipsEmptyRuns() const;

  uint64_t CountEmpty() const;
  uint64_t Count(Verdict verdict) const;
  uint64_t Planned() const;           // The number of runs in `shards`.
  std::vector<Group> Groups() const;  // Failures first, then by their first seed.
  std::map<std::string, std::vector<uint64_t>> Unrepeatable() const;  // The seeds, by reason.
  std::vector<std::string> EdgesMissed() const;
  std::vector<std::string> RepeatWords(uint64_t seed) const;
  std::string Repeat(uint64_t seed) const { return vclock::ShellLine(RepeatWords(seed)); }
};

// Higher is worse.
int Severity(Verdict verdict);

struct ShardFile {
  std::string path;
  Results results;
};

// Refuses shards of different campaigns, and one that comes twice. Requires at least one.
absl::StatusOr<Results> Merge(std::vector<ShardFile> files);

}  // namespace lockstep::campaign

#endif  // TESTER_RUN_CAMPAIGN_RESULTS_H_
