#include "tester/run/batch/running.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "absl/strings/str_cat.h"
#include "tester/models/timed/model/outline.h"
#include "tester/run/campaign/collisions.h"
#include "tester/run/campaign/isolation.h"
#include "tester/run/formats.h"
#include "tester/run/systems.h"
#include "vclock/base/descriptor.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/ending.h"
#include "vclock/base/errors.h"
#include "vclock/base/output_file.h"
#include "vclock/base/streams.h"
#include "vclock/base/terminal.h"
#include "vclock/base/wording.h"
#include "vclock/world/ids.h"

namespace lockstep::batch {
namespace {

using vclock::Words;
using vclock::operator+;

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
    const vclock::Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file.valid()) continue;
    std::string& digest = digests[std::filesystem::path(path).filename()];
    for (std::string block; vclock::ReadSome(file.get(), block) > 0; block.clear()) {
      digest = suite::Digest(digest + block, /*is_text=*/false);
    }
  }
  return digests;
}

absl::StatusOr<run::Report> Run(const Batch& batch, uint64_t number, const run::Options& options,
                                const run::Observers& observers) {
  ASSIGN_OR_RETURN(run::Report report,
                   batch.purposes ? suite::Play(batch.setup, options, observers,
                                                batch.suite.tests[number - 1], *batch.purposes)
                                  : run::RunOnce(batch.setup, options, observers));
  report.repeat = batch.blank.RepeatWords(number);
  return report;
}

void Identify(const Batch& batch, campaign::Results& results) {
  const Shard shard = batch.request.shard.value_or(Shard());
  std::string texts;
  for (const std::string& path : batch.setup.files) texts += suite::ReadText(path).value_or("");
  campaign::Identity& identity = results.identity;
  identity.name = batch.setup.name;
  identity.digest = suite::Digest(texts);
  identity.flags = vclock::ShellLine(batch.request.given_flags + Words{"--"} + batch.setup.command);
  identity.shards = shard.count;
  identity.program = ProgramDigests(batch.setup, batch.request);
  results.shards = {shard.number};
  results.words = batch.setup.format->words;
  for (const model::Process& process : model::ShownProcesses(*batch.setup.model)) {
    const int number = static_cast<int>(results.edge_names.size());
    std::vector<std::string>& names = results.edge_names.emplace_back();
    for (int edge = 0; edge < std::ssize(process.edges); ++edge) {
      names.push_back(model::NameOfShownEdge(*batch.setup.model, {number, edge}));
    }
  }
}

}  // namespace

void PrepareProcess(const Batch& batch) {
  vclock::WorldOptions world = batch.request.options.world;
  world.clock = run::ClockOf(batch.setup, batch.request.options);
  if (batch.setup.system->has_world) vclock::MakeIdsRepeat(world);
}

absl::StatusOr<run::Report> RunAlone(const Batch& batch, run::Observers observers) {
  const uint64_t first = batch.blank.identity.first_seed;
  observers.records = batch.RecordsOf(first);
  observers.warns_if_unrepeatable = true;
  ASSIGN_OR_RETURN(run::Report report, Run(batch, first, batch.OptionsOf(first), observers));
  if (!batch.blank.questions.frequencies) return report;
  statistics::Questions questions = batch.blank.questions;
  questions.reliability = false;
  report.statistics = Assess(questions, {}, 0, report.output_counts);
  const std::optional<std::string> rejection = report.statistics->Rejection();
  if (rejection && report.result.verdict == Verdict::kPass) {
    report.result.verdict = Verdict::kFail;
    report.result.reason = absl::StrCat(*rejection, "; ", report.result.reason);
  }
  return report;
}

void ShrinkIfWanted(const Batch& batch, run::Report& report) {
  const Request& request = batch.request;
  // A run that only the statistics have failed has no cause, and no shorter run would fail so.
  if (report.result.verdict != Verdict::kFail || report.result.cause == online::Cause::kNone ||
      report.interrupting_signal != 0 || request.suite ||
      !request.shrink.value_or(run::ShrinksByDefault(batch.setup, request.options))) {
    return;
  }
  if (isatty(STDERR_FILENO) != 0) {
    vclock::Warn("shrinking for up to " + vclock::FormatDuration(request.shrink_budget.real_time) +
                 "; Ctrl-C keeps the best so far");
  }
  report.shrunk = run::Shrink(batch.setup, batch.OptionsOf(report.seed), report,
                              request.shrink_budget, request.records.events_kept);
  report.interrupting_signal = vclock::EndingSignal();
}

absl::StatusOr<CampaignEnd> RunCampaign(const Batch& batch, campaign::Workload workload) {
  const Request& request = batch.request;
  campaign::Results results = batch.blank;
  Identify(batch, results);
  campaign::Identity& identity = results.identity;
  workload.seeds = identity.SeedsOf(*results.shards.begin());
  workload.jobs = request.jobs.value_or(campaign::UsableCpus());
  workload.pin = run::ClockOf(batch.setup, request.options) == vclock::ClockKind::kVirtual;
  if (identity.shards > 1) workload.shared_name = identity.digest;
  if (request.suite)
    absl::StrAppend(&identity.digest, " ", batch.suite.digest, " ", request.options.seed);
  workload.prepare = [&] { PrepareProcess(batch); };
  workload.run = [&](uint64_t number) {
    return Run(batch, number, batch.OptionsOf(number), {batch.RecordsOf(number)});
  };
  workload.repeat = [&](uint64_t number, const campaign::Repetition& repetition) {
    return campaign::Repeat(batch.setup, batch.OptionsOf(number), repetition,
                            std::bind_front(Run, std::cref(batch), number));
  };
  workload.shrink = std::bind_front(ShrinkIfWanted, std::cref(batch));
  RETURN_IF_ERROR(campaign::KeepRunsApart(batch.setup.spec, request.jobs.has_value(), workload));

  std::optional<statistics::Claim> claim;
  const auto decided = [&] { return claim && claim->verdict() != Verdict::kInconclusive; };
  if (results.questions.fails_under && identity.shards == 1) {
    claim.emplace(*results.questions.fails_under, results.questions.confidence);
    workload.enough = [&](const campaign::Run& run) {
      if (!run.idle) claim->Add(run.verdict);
      return decided();
    };
  }
  const absl::Status status = campaign::RunAll(workload, results);
  vclock::ExtendGrace(kTimeToSumUp);
  if (!status.ok() && results.Count(Verdict::kFail) == 0) return status;
  if (decided()) identity.runs = results.runs.size();

  // What has changed meanwhile is the program's own output, and no part of its build.
  const auto afterwards = ProgramDigests(batch.setup, request);
  std::erase_if(identity.program,
                [&](const auto& file) { return std::ranges::count(afterwards, file) == 0; });
  return CampaignEnd{std::move(results), status};
}

}  // namespace lockstep::batch
