#include "tester/run/campaign/results.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "tester/adapter/log/log.h"
#include "vclock/base/errors.h"

namespace lockstep::campaign {
namespace {

// A clause, or nothing if they are the same campaign.
std::string Difference(const Results& left, const Results& right) {
  const Identity& one = left.identity;
  const Identity& other = right.identity;
  const auto versus = [](const char* what, const auto& first, const auto& second) {
    return absl::StrCat(what, " ", first, " and ", second);
  };
  if (one.digest != other.digest || left.edge_names != right.edge_names) {
    return "their specs or models differ";
  }
  if (one.flags != other.flags) {
    return versus("they were run with", "'" + one.flags + "'", "'" + other.flags + "'");
  }
  for (const auto& [name, digest] : one.program) {
    if (other.program.contains(name) && other.program.at(name) != digest) {
      return absl::StrCat("they tested different builds of the program (", name, " differs)");
    }
  }
  if (left.questions != right.questions) {
    return "--fails-under, --confidence or --false-alarm differed";
  }
  if (one.first_seed != other.first_seed) {
    return versus("--seed was", one.first_seed, other.first_seed);
  }
  if (one.runs != other.runs) return versus("--runs was", one.runs, other.runs);
  if (one.shards != other.shards) {
    return versus("the number of shards was", one.shards, other.shards);
  }
  return "";
}

}  // namespace

std::vector<uint64_t> Identity::SeedsOf(uint64_t shard) const {
  std::vector<uint64_t> seeds;
  for (uint64_t run = shard - 1; run < runs; run += shards) seeds.push_back(first_seed + run);
  return seeds;
}

Run Run::Of(const run::Report& report) {
  const online::Result& result = report.result;
  const bool passed = result.verdict == Verdict::kPass;
  return {.verdict = result.verdict,
          .kind = passed ? "" : adapter::KindOf(result.cause),
          .reason = passed ? "" : result.reason,
          .inputs = result.inputs,
          .outputs = result.outputs,
          .time = result.time,
          .real_time = report.real_time,
          .idle = passed ? result.idle : result.cause == online::Cause::kEmpty,
          .unrepeatable = report.unrepeatable};
}

int Severity(Verdict verdict) {
  if (verdict == Verdict::kPass) return 0;
  return verdict == Verdict::kFail ? 2 : 1;
}

void Results::Add(Results other) {
  runs.merge(other.runs);
  coverage.Add(other.coverage);
  output_counts.Add(other.output_counts);
  unseen_pulse = std::max(unseen_pulse, other.unseen_pulse);
  const auto rank = [&](const Detail& one) {
    return std::pair(-Severity(runs.at(one.seed).verdict), one.seed);
  };
  if (other.detail && (!detail || rank(*other.detail) <= rank(*detail))) {
    detail = std::move(other.detail);
  }
}

statistics::Assessment Results::Assess() const {
  if (!questions.any()) return {};
  statistics::Questions asked = questions;
  if (shards.size() < identity.shards && missing_shards.empty()) {
    asked.fails_under.reset();
    asked.false_alarm /= static_cast<double>(identity.shards);
  }
  std::vector<Verdict> verdicts;
  size_t unbroken = 0;
  uint64_t idle = 0;
  for (const auto& [seed, run] : runs) {
    if (run.idle) {
      ++idle;
      continue;
    }
    if (seed - identity.first_seed == verdicts.size() + idle) ++unbroken;
    verdicts.push_back(run.verdict);
  }
  statistics::Assessment assessment = statistics::Assess(asked, verdicts, unbroken, output_counts);
  if (asked.reliability || asked.fails_under) assessment.idle = idle;
  return assessment;
}

Verdict Results::verdict() const {
  const statistics::Assessment assessment = Assess();
  if (assessment.Rejection()) return Verdict::kFail;
  if (assessment.claim) return assessment.claim->verdict();
  if (Count(Verdict::kFail) > 0) return Verdict::kFail;
  const uint64_t skipped = SkipsEmptyRuns() ? CountEmpty() : 0;
  const bool whole = missing_shards.empty() && Count(Verdict::kPass) + skipped == Planned();
  return whole ? Verdict::kPass : Verdict::kInconclusive;
}

bool Results::SkipsEmptyRuns() const {
  const auto is_empty = [](const auto& run) { return run.second.IsEmpty(); };
  return !IsSuite() && (seed_elsewhere || !std::ranges::all_of(runs, is_empty));
}

uint64_t Results::CountEmpty() const {
  return std::ranges::count_if(runs, [](const auto& run) { return run.second.IsEmpty(); });
}

uint64_t Results::Count(Verdict verdict) const {
  return std::ranges::count(runs, verdict, [](const auto& run) { return run.second.verdict; });
}

uint64_t Results::Planned() const {
  uint64_t planned = 0;
  for (const uint64_t shard : shards) {
    planned += (identity.runs + identity.shards - shard) / identity.shards;
  }
  return planned;
}

std::vector<Group> Results::Groups() const {
  std::vector<Group> groups;
  for (const Verdict verdict : {Verdict::kFail, Verdict::kInconclusive}) {
    std::map<std::string, size_t> positions;
    for (const auto& [seed, run] : runs) {
      if (run.verdict != verdict) continue;
      const auto [position, is_new] = positions.emplace(run.kind, groups.size());
      if (is_new) groups.push_back({verdict, run.kind});
      groups[position->second].seeds.push_back(seed);
    }
  }
  return groups;
}

std::map<std::string, std::vector<uint64_t>> Results::Unrepeatable() const {
  std::map<std::string, std::vector<uint64_t>> seeds;
  for (const auto& [seed, run] : runs) {
    if (!run.unrepeatable.empty()) seeds[run.unrepeatable].push_back(seed);
  }
  return seeds;
}

std::vector<std::string> Results::EdgesMissed() const {
  std::vector<std::string> missed;
  for (size_t process = 0; process < edge_names.size(); ++process) {
    for (size_t edge = 0; edge < edge_names[process].size(); ++edge) {
      if (coverage.edges.empty() || !coverage.edges[process][edge]) {
        missed.push_back(edge_names[process][edge]);
      }
    }
  }
  return missed;
}

std::vector<std::string> Results::RepeatWords(uint64_t seed) const {
  using vclock::operator+;
  return before_seed + vclock::Words{absl::StrCat(seed)} + after_seed;
}

absl::StatusOr<Results> Merge(std::vector<ShardFile> files) {
  std::map<uint64_t, std::string> paths;  // By shard.
  for (const auto& [path, results] : files) {
    const std::string difference = Difference(files.front().results, results);
    if (!difference.empty()) {
      return Invalid(files.front().path, " and ", path,
                     " are of different campaigns: ", difference);
    }
    for (const uint64_t shard : results.shards) {
      if (const auto [known, is_new] = paths.emplace(shard, path); !is_new) {
        return Invalid(known->second, " and ", path, " both hold shard ", shard, "/",
                       results.identity.shards);
      }
    }
  }
  std::ranges::sort(files, {}, [](const ShardFile& file) { return *file.results.shards.begin(); });
  Results whole = std::move(files.front().results);
  for (size_t file = 1; file < files.size(); ++file) {
    Results& part = files[file].results;
    whole.shards.merge(part.shards);
    whole.real_time += part.real_time;
    whole.Add(std::move(part));
  }
  whole.missing_shards.clear();
  for (uint64_t shard = 1; shard <= whole.identity.shards; ++shard) {
    if (!whole.shards.contains(shard)) whole.missing_shards.insert(shard);
  }
  return whole;
}

}  // namespace lockstep::campaign
