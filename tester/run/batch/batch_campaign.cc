// A batch of many runs, as a campaign.
#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>

#include "absl/strings/str_cat.h"
#include "tester/models/timed/model/outline.h"
#include "tester/run/batch/batch.h"
#include "tester/run/campaign/collisions.h"
#include "tester/run/campaign/isolation.h"
#include "tester/run/formats.h"
#include "vclock/base/ending.h"
#include "vclock/base/output_file.h"
#include "vclock/base/status_macros.h"
#include "vclock/base/wording.h"

namespace lockstep::batch {
namespace {

// After Ctrl-C, writing the results may take all that is left of two seconds.
constexpr std::chrono::milliseconds kTimeToSumUp(700);

// For campaign::Identity. Only a results file needs it.
std::map<std::string, std::string> ProgramDigests(const run::Setup& setup, const Request& request) {
  std::map<std::string, std::string> digests;
  if (!request.stores_results) return digests;
  for (const std::string& path : setup.program_files) {
    // A word may name an output by chance. Reading that would look like the program's doing.
    const auto is_this = [&](const std::string& output) {
      return vclock::IsSameFile(output, path);
    };
    if (std::ranges::any_of(request.reports, is_this)) continue;
    std::ifstream file(path, std::ios::binary);
    if (!file) continue;
    std::string& digest = digests[std::filesystem::path(path).filename()];
    for (std::string block(1 << 16, '\0');
         file.read(block.data(), std::ssize(block)).gcount() > 0;) {
      digest = suite::Digest(digest + block.substr(0, file.gcount()), /*is_text=*/false);
    }
  }
  return digests;
}

}  // namespace

void Batch::Identify(campaign::Results& results) const {
  const Shard shard = request_.shard.value_or(Shard());
  std::vector<std::string> flags = request_.given_flags;
  flags.emplace_back("--");
  flags.insert(flags.end(), setup_.command.begin(), setup_.command.end());
  std::string texts;
  for (const std::string& path : setup_.files) texts += suite::ReadText(path).value_or("");
  campaign::Identity& identity = results.identity;
  identity.name = setup_.name;
  identity.digest = suite::Digest(texts);
  identity.flags = vclock::ShellLine(flags);
  identity.shards = shard.count;
  identity.program = ProgramDigests(setup_, request_);
  results.shards = {shard.number};
  results.words = setup_.format->words;
  for (const model::Process& process : model::ShownProcesses(*setup_.model)) {
    const int number = static_cast<int>(results.edge_names.size());
    std::vector<std::string>& names = results.edge_names.emplace_back();
    for (int edge = 0; edge < std::ssize(process.edges); ++edge) {
      names.push_back(model::NameOfShownEdge(*setup_.model, {number, edge}));
    }
  }
}

absl::Status Batch::RunCampaign(campaign::Workload workload, campaign::Results& results) const {
  results = blank_;
  Identify(results);
  campaign::Identity& identity = results.identity;
  workload.seeds = identity.SeedsOf(*results.shards.begin());
  workload.jobs = request_.jobs.value_or(campaign::UsableCpus());
  workload.pin = run::ClockOf(setup_, request_.options) == vclock::ClockKind::kVirtual;
  if (identity.shards > 1) workload.shared_name = identity.digest;
  if (request_.suite)
    absl::StrAppend(&identity.digest, " ", suite_.digest, " ", request_.options.seed);
  workload.run = [this](uint64_t number) {
    return Run(number, OptionsOf(number), {RecordsOf(number)});
  };
  workload.repeat = [this](uint64_t number, const campaign::Repetition& repetition) {
    return campaign::Repeat(setup_, OptionsOf(number), repetition,
                            std::bind_front(&Batch::Run, this, number));
  };
  workload.shrink = [this](run::Report& report) {
    if (WantsShrinking(report)) Shrink(report);
  };
  RETURN_IF_ERROR(campaign::KeepRunsApart(setup_.spec, request_.jobs.has_value(), workload));

  std::optional<statistics::Claim> claim;
  const auto decided = [&] { return claim && claim->verdict() != online::Verdict::kInconclusive; };
  if (results.questions.fails_under && identity.shards == 1) {
    claim.emplace(*results.questions.fails_under, results.questions.confidence);
    workload.enough = [&](const campaign::Run& run) {
      if (!run.idle) claim->Add(run.verdict);
      return decided();
    };
  }
  absl::Status status = campaign::RunAll(workload, results);
  vclock::ExtendGrace(kTimeToSumUp);
  if (decided()) identity.runs = results.runs.size();

  // What has changed meanwhile is the program's own output, and no part of its build.
  const auto afterwards = ProgramDigests(setup_, request_);
  std::erase_if(identity.program,
                [&](const auto& file) { return std::ranges::count(afterwards, file) == 0; });
  return status;
}

}  // namespace lockstep::batch
