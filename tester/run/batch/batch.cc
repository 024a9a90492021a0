#include "tester/run/batch/batch.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <limits>
#include <map>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "tester/models/timed/model/outline.h"
#include "tester/run/campaign/collisions.h"
#include "tester/run/campaign/isolation.h"
#include "tester/run/formats.h"
#include "tester/run/inputs.h"
#include "tester/run/profile/profile.h"
#include "vclock/base/descriptor.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/ending.h"
#include "vclock/base/errors.h"
#include "vclock/base/output_file.h"
#include "vclock/base/streams.h"
#include "vclock/base/terminal.h"
#include "vclock/base/wording.h"

namespace lockstep::batch {
namespace {

using vclock::Warn;
using vclock::Words;
using vclock::operator+;

// Without --runs, a claim gets this many times the runs that it needs if all pass.
constexpr double kPatience = 20;

double FewestRuns(const statistics::Questions& questions) {
  return statistics::Claim(*questions.fails_under, questions.confidence).FewestRuns();
}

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

}  // namespace

absl::StatusOr<Batch> Batch::Of(const run::Setup& setup, Request request) {
  const vclock::WorldOptions& world = request.options.world;
  if (run::ClockOf(setup, request.options) == vclock::ClockKind::kHost &&
      (world.start || world.speed)) {
    Warn("warning: --start and --speed have no effect on the host's clock");
  }
  Batch batch(setup, std::move(request));
  RETURN_IF_ERROR(batch.ReadInputs());
  RETURN_IF_ERROR(batch.AskStatistics());
  RETURN_IF_ERROR(batch.ReadSuite());
  RETURN_IF_ERROR(batch.CountRuns());
  batch.NoteRepeatWords();
  return batch;
}

absl::Status Batch::ReadInputs() {
  if (request_.inputs && request_.inputs_from) {
    return Invalid("give either --inputs or --inputs-from, not both");
  }
  if (request_.inputs) {
    ASSIGN_OR_RETURN(request_.options.script,
                     Prefixed("--inputs", run::ParseInputs(setup_.spec.actions, *request_.inputs)));
  } else if (request_.inputs_from) {
    ASSIGN_OR_RETURN(request_.options.script,
                     run::ReadInputs(setup_.spec.actions, *request_.inputs_from));
  }
  return absl::OkStatus();
}

absl::Status Batch::AskStatistics() {
  const run::Options& options = request_.options;
  if (options.script && !options.guide.empty()) {
    return Invalid("--guide cannot steer a run whose inputs are given");
  }
  const bool steered = options.is_guided() || options.script;
  if ((request_.fails_under || request_.confidence) && steered) {
    return Invalid(
        "runs that are guided, or whose inputs are given, say nothing about reliability; leave out "
        "--fails-under and --confidence");
  }
  const auto& profile = setup_.profile;
  const bool by_usage = profile && !profile->usage.empty() && options.guide.empty() && !steered;
  // The interval is exact only for a number of runs that was fixed beforehand.
  const statistics::Questions asked = {
      .reliability = (by_usage || request_.confidence) && !request_.fails_under,
      .frequencies = profile && !profile->implementation.empty() && !options.script,
      .fails_under = request_.fails_under,
      .confidence = request_.confidence.value_or(blank_.questions.confidence),
      .false_alarm = request_.false_alarm.value_or(blank_.questions.false_alarm)};
  if (asked.any() && !request_.suite) blank_.questions = asked;
  if (asked.fails_under && FewestRuns(asked) > static_cast<double>(campaign::kMostRuns)) {
    return Invalid("--fails-under would need more than ", campaign::kMostRuns,
                   " runs, even if all pass");
  }
  if (request_.confidence && !is_campaign_) {
    Warn("warning: --confidence has no effect without --runs or --fails-under");
  }
  if (request_.false_alarm && !asked.frequencies) {
    Warn("warning: --false-alarm has no effect, since no [[implementation]] is checked");
  }
  if (options.pace && by_usage) {
    Warn("warning: --input-timing has no effect, since the usage profile gives the delays");
  }
  return absl::OkStatus();
}

absl::Status Batch::ReadSuite() {
  const run::Options& options = request_.options;
  const std::optional<uint64_t> only = request_.only;
  if (!request_.suite) return only ? Invalid("--only needs --suite") : absl::OkStatus();
  RETURN_IF_ERROR(run::NeedsTimedAutomata(setup_, "--suite"));
  ASSIGN_OR_RETURN(suite_, suite::ReadFolder(*request_.suite, setup_));
  const std::span tests = suite_.tests;
  if (request_.runs || options.script || options.pace || !options.guide.empty()) {
    return Invalid(
        "--suite gives the runs and their inputs, so it cannot be combined with --runs, --inputs, "
        "--inputs-from, --input-timing or --guide");
  }
  if (request_.fails_under || request_.confidence) {
    return Invalid(
        "a suite says nothing about reliability; leave out --fails-under and --confidence");
  }
  if (only && (*only < 1 || *only > tests.size())) {
    return Invalid("--only: the suite has tests 1 to ", tests.size());
  }
  if (only && is_campaign_) return Invalid("--only cannot be combined with --shard or --results");
  if (!only && tests.size() > 1 && !request_.records.log.empty()) {
    return Invalid("with --suite, --log needs --only, to say which test to log");
  }
  std::ranges::for_each(suite_.warnings, Warn);
  is_campaign_ = !only;
  if (!only) request_.runs = tests.size();
  ASSIGN_OR_RETURN(purposes_,
                   suite::Purposes::Of(setup_, only ? tests.subspan(*only - 1, 1) : tests));
  return absl::OkStatus();
}

absl::Status Batch::CountRuns() {
  uint64_t& first = blank_.identity.first_seed;
  uint64_t& count = blank_.identity.runs;  // A claim may end the campaign sooner.
  first = request_.suite ? request_.only.value_or(1) : request_.options.seed;
  if (request_.runs) {
    count = *request_.runs;
  } else if (request_.shard) {
    return Invalid("--shard needs --runs, the size of the whole campaign");
  } else if (blank_.questions.fails_under) {
    count = std::min(static_cast<uint64_t>(kPatience * FewestRuns(blank_.questions)),
                     campaign::kMostRuns);
  }
  if (count - 1 > std::numeric_limits<uint64_t>::max() - first) {
    return Invalid("--runs would count past the largest seed");
  }
  const Words others = request_.reports + Words{request_.inputs_from.value_or("")};
  for (const auto& [flag, path] : run::Records::kFiles) {
    if (!is_campaign_ || (request_.records.*path).empty()) continue;
    if (count > 1 && !absl::StrContains(request_.records.*path, "{seed}")) {
      return Invalid("with --runs, ", flag, " needs {seed} in its name, as in ", flag,
                     " 'run-{seed}.", flag + 2, "'");
    }
    for (uint64_t run = 0; run < count; ++run) {
      RETURN_IF_ERROR(vclock::CheckOutput(flag, RecordsOf(first + run).*path, others));
    }
  }
  return absl::OkStatus();
}

void Batch::NoteRepeatWords() {
  const Words choice =
      request_.suite ? Words{"--suite", *request_.suite, "--only"} : Words{"--seed"};
  blank_.before_seed = Words{program_invocation_name} + request_.invocation + choice;
  const uint64_t seed = request_.options.seed;
  const Words of_suite =
      request_.suite && seed != 1 ? Words{"--seed", absl::StrCat(seed)} : Words();
  const Words& command = setup_.subject.command;
  blank_.after_seed =
      of_suite + request_.given_flags + (command.empty() ? Words() : Words{"--"} + command);
}

std::vector<std::string> Batch::Sources() const {
  std::vector<std::string> sources = setup_.Sources();
  if (request_.inputs_from) sources.push_back(*request_.inputs_from);
  if (request_.suite) sources.push_back(*request_.suite + "/suite.index");
  for (const suite::Test& test : suite_.tests) sources.push_back(test.file);
  return sources;
}

run::Options Batch::OptionsOf(uint64_t number) const {
  run::Options options = request_.options;
  if (!request_.suite) options.seed = number;
  return options;
}

run::Records Batch::RecordsOf(uint64_t number) const {
  run::Records records = request_.records;
  for (const auto& [flag, path] : run::Records::kFiles) {
    if (is_campaign_) absl::StrReplaceAll({{"{seed}", absl::StrCat(number)}}, &(records.*path));
  }
  return records;
}

absl::StatusOr<run::Report> Batch::Run(uint64_t number, const run::Options& options,
                                       const run::Observers& observers) const {
  ASSIGN_OR_RETURN(run::Report report, purposes_ ? suite::Play(setup_, options, observers,
                                                               suite_.tests[number - 1], *purposes_)
                                                 : run::RunOnce(setup_, options, observers));
  report.repeat = blank_.RepeatWords(number);
  return report;
}

absl::StatusOr<run::Report> Batch::RunAlone(run::Observers observers) const {
  const uint64_t first = blank_.identity.first_seed;
  observers.records = RecordsOf(first);
  ASSIGN_OR_RETURN(run::Report report, Run(first, OptionsOf(first), observers));
  if (!blank_.questions.frequencies) return report;
  statistics::Questions questions = blank_.questions;
  questions.reliability = false;
  report.statistics = Assess(questions, {}, 0, report.output_counts);
  const std::optional<std::string> rejection = report.statistics->Rejection();
  if (rejection && report.result.verdict == online::Verdict::kPass) {
    report.result.verdict = online::Verdict::kFail;
    report.result.reason = absl::StrCat(*rejection, "; ", report.result.reason);
  }
  return report;
}

// A run that only the statistics have failed has no cause, and no shorter run would fail so.
bool Batch::WantsShrinking(const run::Report& report) const {
  return report.result.verdict == online::Verdict::kFail &&
         report.result.cause != online::Cause::kNone && report.interrupting_signal == 0 &&
         !request_.suite &&
         request_.shrink.value_or(run::ShrinksByDefault(setup_, request_.options));
}

void Batch::Shrink(run::Report& report) const {
  const run::ShrinkBudget& budget = request_.shrink_budget;
  if (isatty(STDERR_FILENO) != 0) {
    Warn("shrinking for up to " + vclock::FormatDuration(budget.real_time) +
         "; Ctrl-C keeps the best so far");
  }
  report.shrunk =
      run::Shrink(setup_, OptionsOf(report.seed), report, budget, request_.records.events_kept);
  report.interrupting_signal = vclock::EndingSignal();
}

void Batch::Identify(campaign::Results& results) const {
  const Shard shard = request_.shard.value_or(Shard());
  std::string texts;
  for (const std::string& path : setup_.files) texts += suite::ReadText(path).value_or("");
  campaign::Identity& identity = results.identity;
  identity.name = setup_.name;
  identity.digest = suite::Digest(texts);
  identity.flags = vclock::ShellLine(request_.given_flags + Words{"--"} + setup_.command);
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

absl::StatusOr<CampaignEnd> Batch::RunCampaign(campaign::Workload workload) const {
  campaign::Results results = blank_;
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
  const absl::Status status = campaign::RunAll(workload, results);
  vclock::ExtendGrace(kTimeToSumUp);
  if (!status.ok() && results.Count(online::Verdict::kFail) == 0) return status;
  if (decided()) identity.runs = results.runs.size();

  // What has changed meanwhile is the program's own output, and no part of its build.
  const auto afterwards = ProgramDigests(setup_, request_);
  std::erase_if(identity.program,
                [&](const auto& file) { return std::ranges::count(afterwards, file) == 0; });
  return CampaignEnd{std::move(results), status};
}

}  // namespace lockstep::batch
