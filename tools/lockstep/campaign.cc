#include "tools/lockstep/campaign.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <limits>
#include <map>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "tester/models/timed/model/outline.h"
#include "tester/report/campaign.h"
#include "tester/report/page/page.h"
#include "tester/run/campaign/campaign.h"
#include "tester/run/campaign/trial.h"
#include "tester/run/suite/folder.h"
#include "tester/run/usage.h"
#include "tools/lockstep/test.h"
#include "vclock/base/ending.h"
#include "vclock/base/output_file.h"
#include "vclock/base/status_macros.h"
#include "vclock/base/wording.h"

namespace lockstep::cli {
namespace {

using online::Verdict;

constexpr uint64_t kMostJobs = 512;

// After Ctrl-C, writing the results may take all that is left of two seconds.
constexpr std::chrono::milliseconds kTimeToSumUp(700);

auto CountUpTo(uint64_t most) {
  return [most](const std::string& text) -> absl::StatusOr<uint64_t> {
    uint64_t count = 0;
    if (absl::SimpleAtoi(text, &count) && count >= 1 && count <= most) return count;
    return absl::InvalidArgumentError(
        absl::StrCat("'", text, "' is not a whole number from 1 to ", most));
  };
}

absl::StatusOr<Shard> ParseShard(const std::string& text) {
  const std::vector<std::string> parts = absl::StrSplit(text, '/');
  Shard shard;
  if (parts.size() != 2 || !absl::SimpleAtoi(parts[0], &shard.number) ||
      !absl::SimpleAtoi(parts[1], &shard.count) || shard.count == 0 ||
      shard.count > campaign::kMostRuns || shard.number > shard.count) {
    return absl::InvalidArgumentError(
        absl::StrCat("'", text, "' is not I/N, such as 2/8, with I at most N and N from 1 to ",
                     campaign::kMostRuns));
  }
  // So that an array of jobs covers the campaign whether it counts from 0 or from 1.
  if (shard.number == 0) shard.number = shard.count;
  return shard;
}

std::string LogOf(const TestOptions& options, uint64_t seed) {
  return absl::StrReplaceAll(options.log_path, {{"{seed}", absl::StrCat(seed)}});
}

absl::Status CheckOptions(const TestOptions& options) {
  if (options.campaign.shard && !options.campaign.runs) {
    return absl::InvalidArgumentError("--shard needs --runs, the size of the whole campaign");
  }
  const uint64_t runs = RunsOf(options);
  if (runs - 1 > std::numeric_limits<uint64_t>::max() - options.seed) {
    return absl::InvalidArgumentError("--runs would count past the largest seed");
  }
  if (runs > 1 && !options.log_path.empty() && !absl::StrContains(options.log_path, "{seed}")) {
    return absl::InvalidArgumentError(
        "with --runs, --log needs {seed} in its name, as in --log 'run-{seed}.log'");
  }
  const ReportFiles& files = options.files;
  for (uint64_t run = 0; run < runs && !options.log_path.empty(); ++run) {
    RETURN_IF_ERROR(vclock::CheckOutput(
        "--log", LogOf(options, options.seed + run),
        {files.page, files.junit, files.results, options.inputs.log.value_or("")}));
  }
  return absl::OkStatus();
}

// For campaign::Identity. Only a results file needs it.
std::map<std::string, std::string> ProgramDigests(const spec::Spec& spec,
                                                  const ReportFiles& files) {
  std::map<std::string, std::string> digests;
  if (files.results.empty()) return digests;
  for (const std::string& path : run::ProgramFilesOf(spec)) {
    // A word may name an output by chance. Reading that would look like the program's doing.
    const auto is_this = [&](const std::string& output) {
      return vclock::IsSameFile(output, path);
    };
    if (std::ranges::any_of(std::array{files.results, files.junit, files.page}, is_this)) continue;
    std::string& digest = digests[std::filesystem::path(path).filename()];
    std::ifstream file(path, std::ios::binary);
    for (std::string block(1 << 16, '\0');
         file.read(block.data(), std::ssize(block)).gcount() > 0;) {
      digest = suite::Digest(digest + block.substr(0, file.gcount()), /*is_text=*/false);
    }
  }
  return digests;
}

std::string Digest(const std::vector<std::string>& paths) {
  std::string text;
  for (const std::string& path : paths) text += suite::ReadText(path).value_or("");
  return suite::Digest(text);
}

campaign::Results BlankResults(const run::Setup& setup, const TestOptions& options,
                               const std::vector<std::string>& repeat) {
  const Shard shard = options.campaign.shard.value_or(Shard());
  std::vector<std::string> flags = options.given_flags;
  flags.emplace_back("--");
  flags.insert(flags.end(), setup.spec.sut.command.begin(), setup.spec.sut.command.end());
  const auto seed = std::ranges::find(repeat, "--seed") + 1;
  campaign::Results results = {.identity = {.name = NameOf(setup.spec),
                                            .digest = Digest(run::FilesOf(setup)),
                                            .flags = vclock::ShellLine(flags),
                                            .first_seed = options.seed,
                                            .runs = RunsOf(options),
                                            .shards = shard.count,
                                            .program = ProgramDigests(setup.spec, options.files)},
                               .shards = {shard.number},
                               .before_seed = {repeat.begin(), seed},
                               .after_seed = {seed + 1, repeat.end()}};
  results.questions = QuestionsOf(setup, options);
  if (setup.model->outline) results.words = run::kStatechartWords;
  if (options.files.NeedsPageData()) results.drawing = report::page::Drawing(*setup.model);
  for (const model::Process& process : model::ShownProcesses(*setup.model)) {
    const int number = static_cast<int>(results.edge_names.size());
    std::vector<std::string>& names = results.edge_names.emplace_back();
    for (int edge = 0; edge < std::ssize(process.edges); ++edge) {
      names.push_back(model::NameOfShownEdge(*setup.model, {number, edge}));
    }
  }
  return results;
}

run::Options OptionsFor(const TestOptions& options, uint64_t seed) {
  run::Options one = options;
  one.seed = seed;
  one.log_path = LogOf(options, seed);
  one.events_kept = options.files.EventsNeeded();
  return one;
}

// `blank` must outlive the plan, as must the others.
campaign::Plan PlanFor(const run::Setup& setup, const TestOptions& options,
                       const campaign::Results& blank) {
  campaign::Plan plan = {
      .seeds = blank.identity.SeedsOf(*blank.shards.begin()),
      .jobs = options.campaign.jobs.value_or(campaign::UsableCpus()),
      .pin = options.world.clock == vclock::ClockKind::kVirtual && !setup.spec.needs_host_clock()};
  if (blank.identity.shards > 1) plan.shared_name = blank.identity.digest;
  plan.run = [&](uint64_t seed) {
    absl::StatusOr<run::Report> report = run::RunOnce(setup, OptionsFor(options, seed));
    if (report.ok()) report->repeat = blank.RepeatWords(seed);
    return report;
  };
  plan.trial = [&](uint64_t seed, const campaign::Trial& trial) {
    return campaign::RunTrial(setup, OptionsFor(options, seed), trial,
                              [&](const run::Options& one) { return run::RunOnce(setup, one); });
  };
  plan.refine = [&](run::Report& report) {
    ShrinkIfWanted(options.shrink, setup, OptionsFor(options, report.seed), report);
  };
  plan.describe = [&](const run::Report& report) {
    return campaign::Detail{report.seed, report::AsText(report), report::AsJson(report),
                            options.files.NeedsPageData() ? report::page::RunData(report) : ""};
  };
  return plan;
}

// What parallel runs would share and no namespace can give each of them, as a clause.
std::optional<std::string> SharedThing(const spec::Spec& spec) {
  if (spec.needs_host_clock()) return "they talk to something outside their worlds";
  for (const spec::Connection& connection : spec.connections) {
    if (!connection.is_console() && !connection.has_port() &&
        !absl::StrContains(connection.address, '{')) {
      return absl::StrCat("they all use ", connection.address, ", which could be under {dir}");
    }
  }
  return std::nullopt;
}

// Namespaces are used even for one job, so that the result does not depend on the number of jobs.
absl::Status KeepRunsApart(const spec::Spec& spec, const CampaignOptions& options,
                           campaign::Plan& plan) {
  if (spec.attached()) {
    plan.alone = true;
    if (options.jobs.value_or(1) == 1) return absl::OkStatus();
    return absl::InvalidArgumentError(
        "--jobs must be 1 for a program that is already running, since all runs share it");
  }
  std::optional<std::string> shared = SharedThing(spec);
  if (!shared && spec.uses_fixed_ports()) {
    const absl::Status allowed = campaign::ProbePrivateNetworks();
    plan.private_networks = allowed.ok();
    if (!allowed.ok()) {
      shared = absl::StrCat("they use a fixed port and not {port} (", allowed.message(), ")");
    }
  }
  plan.alone = shared.has_value();
  if (shared && plan.jobs > 1 && plan.seeds.size() > 1) {
    Complain("the runs go one at a time, because " + *shared);
  }
  return absl::OkStatus();
}

// One line on standard error, which is gone once the runs are.
class ProgressBar {
 public:
  explicit ProgressBar(uint64_t total) : total_(total) {}
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { Erase(); }

  void Show(const campaign::Results& results) {
    const uint64_t done = results.runs.size();
    if (done == total_) return Erase();  // Shrinking has its own message.
    const absl::Time now = absl::Now();
    if (drawn_ && now - *drawn_ < absl::Milliseconds(100)) return;
    drawn_ = now;
    constexpr size_t kWidth = 24;
    const size_t filled = kWidth * done / total_;
    std::string line = absl::StrCat("[", std::string(filled, '#'),
                                    std::string(kWidth - filled, '.'), "] ", done, "/", total_);
    if (const uint64_t failed = results.Count(Verdict::kFail)) {
      absl::StrAppend(&line, ", ", failed, " failed");
    }
    if (const uint64_t open = results.Count(Verdict::kInconclusive)) {
      absl::StrAppend(&line, ", ", open, " inconclusive");
    }
    if (done > 0) {
      const absl::Duration left = (now - began_) / done * (total_ - done);
      absl::StrAppend(&line, ", ", absl::FormatDuration(absl::Ceil(left, absl::Seconds(1))),
                      " left");
    }
    winsize size{};
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0) {
      line = line.substr(0, size.ws_col - 1);  // A line that wraps cannot be drawn over.
    }
    absl::FPrintF(stderr, "\r%s\033[K", line);
  }

 private:
  void Erase() {
    if (std::exchange(drawn_, std::nullopt)) std::fputs("\r\033[K", stderr);
  }

  uint64_t total_;
  absl::Time began_ = absl::Now();
  std::optional<absl::Time> drawn_;
};

absl::Status ConductInView(campaign::Plan plan, campaign::Results& results) {
  ProgressBar bar(plan.seeds.size());
  if (isatty(STDERR_FILENO) == 1) plan.progress = [&](const auto& so_far) { bar.Show(so_far); };
  return campaign::Conduct(plan, results);
}

}  // namespace

std::vector<Flag> CampaignFlags(CampaignOptions* options, ReportFiles* files) {
  std::vector<Flag> flags = {
      {"--runs", "N", "Test with N seeds, counted from --seed, and sum up",
       Into(&options->runs, CountUpTo(campaign::kMostRuns))},
      {"--jobs", "N", "Make this many of the runs at a time (one for each CPU)",
       Into(&options->jobs, CountUpTo(kMostJobs))},
      {"--shard", "I/N", "Make only every Nth run, from the Ith; 0/N is the same as N/N",
       Into(&options->shard, ParseShard)},
      Text("--results", "FILE", "Write the runs' results, for lockstep merge", &files->results)};
  std::ranges::move(ReportFlags(files), std::back_inserter(flags));
  return flags;
}

bool WantsCampaign(const TestOptions& options) {
  return options.campaign.runs || options.campaign.shard || !options.files.results.empty() ||
         options.statistics.fails_under;
}

int RunCampaign(const run::Setup& setup, const TestOptions& options,
                const std::vector<std::string>& repeat,
                const std::function<void(campaign::Plan&, campaign::Results&)>& adjust) {
  if (const absl::Status valid = CheckOptions(options); !valid.ok()) return Refuse(valid.message());
  campaign::Results results = BlankResults(setup, options, repeat);
  campaign::Plan plan = PlanFor(setup, options, results);
  if (adjust) adjust(plan, results);
  const absl::Status apart = KeepRunsApart(setup.spec, options.campaign, plan);
  if (!apart.ok()) return Refuse(apart.message());
  std::optional<statistics::Claim> claim;
  const auto decided = [&] { return claim && claim->verdict() != Verdict::kInconclusive; };
  if (results.questions.fails_under && results.identity.shards == 1) {
    claim.emplace(*results.questions.fails_under, results.questions.confidence);
    plan.enough = [&](const campaign::Run& run) {
      if (!run.idle) claim->Add(run.verdict);
      return decided();
    };
  }
  const absl::Status conducted = ConductInView(std::move(plan), results);
  vclock::ExtendGrace(kTimeToSumUp);
  if (!conducted.ok()) {
    Complain(std::string(conducted.message()));
    if (results.Count(Verdict::kFail) == 0) return kExitUsage;  // A failure found before stands.
  }
  if (decided()) results.identity.runs = results.runs.size();
  // What has changed meanwhile is the program's own output, and no part of its build.
  const auto afterwards = ProgramDigests(setup.spec, options.files);
  std::erase_if(results.identity.program,
                [&](const auto& file) { return std::ranges::count(afterwards, file) == 0; });
  const int exit_code = Conclude(results, options.files, options.json);
  DieIfInterrupted();
  return exit_code;
}

int Conclude(const campaign::Results& results, const ReportFiles& files, bool json) {
  const absl::Status written = WriteReportFiles(files, results);
  Print(json ? report::AsJson(results) : report::AsText(results));
  if (!written.ok()) return Refuse(written.message());
  if (results.verdict() == Verdict::kPass) return kExitPass;
  return results.verdict() == Verdict::kFail ? kExitFail : kExitInconclusive;
}

}  // namespace lockstep::cli
