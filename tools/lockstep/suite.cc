#include "tools/lockstep/suite.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "tester/run/campaign/trial.h"
#include "tester/run/suite/folder.h"
#include "tools/lockstep/test.h"
#include "vclock/base/output_file.h"

namespace lockstep::cli {
namespace {

absl::Status CheckOptions(const TestOptions& options, const suite::Folder& folder) {
  if (options.campaign.runs || options.script || options.pace || !options.guide.empty()) {
    return absl::InvalidArgumentError(
        "--suite gives the runs and their inputs, so it cannot be combined with --runs, --inputs, "
        "--inputs-from, --input-timing or --guide");
  }
  if (options.statistics.fails_under || options.statistics.confidence) {
    return absl::InvalidArgumentError(
        "a suite says nothing about reliability; leave out --fails-under and --confidence");
  }
  if (const uint64_t only = options.suite.only.value_or(1);
      only < 1 || only > folder.tests.size()) {
    return absl::InvalidArgumentError(
        absl::StrCat("--only: the suite has tests 1 to ", folder.tests.size()));
  }
  if (options.suite.only && WantsCampaign(options)) {
    return absl::InvalidArgumentError("--only cannot be combined with --shard or --results");
  }
  if (!options.suite.only && folder.tests.size() > 1 && !options.log_path.empty()) {
    return absl::InvalidArgumentError("with --suite, --log needs --only, to say which test to log");
  }
  std::vector<std::string> sources = {options.suite.folder.value_or("") + "/suite.index"};
  for (const suite::Test& test : folder.tests) sources.push_back(test.file);
  absl::Status usable = CheckReportFiles(options.files, sources);
  usable.Update(vclock::CheckOutput("--log", options.log_path, sources));
  return usable;
}

}  // namespace

std::vector<Flag> SuiteFlags(SuiteOptions* options) {
  const auto folder = [options](const std::string& text) {
    options->folder = text;
    return absl::OkStatus();
  };
  return {{"--suite", "DIR", "Run the tests that lockstep generate has written here", folder},
          {"--only", "N", "Run only this test of the suite", Into(&options->only, ParseCount)}};
}

int RunSuite(const run::Setup& setup, TestOptions options, const std::vector<std::string>& repeat) {
  if (!options.suite.folder) return Refuse("--only needs --suite");
  const std::string path = *options.suite.folder;
  const absl::StatusOr<suite::Folder> folder = suite::ReadFolder(path, setup);
  const absl::Status usable = folder.ok() ? CheckOptions(options, *folder) : folder.status();
  if (!usable.ok()) return Refuse(usable.message());
  std::ranges::for_each(folder->warnings, Complain);

  const auto flags = std::ranges::find(repeat, "--seed");
  campaign::Results naming = {.before_seed = {repeat.begin(), flags},
                              .after_seed = {flags + (options.seed == 1 ? 2 : 0), repeat.end()}};
  naming.before_seed.insert(naming.before_seed.end(), {"--suite", path, "--only"});
  options.events_kept = options.files.EventsNeeded();
  const run::Options each = options;
  const auto play = [&](uint64_t number) {
    absl::StatusOr<run::Report> report = suite::Play(setup, each, folder->tests[number - 1]);
    if (report.ok()) report->repeat = naming.RepeatWords(number);
    return report;
  };
  if (options.suite.only) {
    const absl::StatusOr<run::Report> report = [&] {
      const StandInReport stand_in(options.files, NameOf(setup.spec), options.json, options.seed,
                                   naming.RepeatWords(*options.suite.only));
      return play(*options.suite.only);
    }();
    if (!report.ok()) return Refuse(report.status().message());
    Print(options.json ? report::AsJson(*report) : report::AsText(*report));
    return Conclude(setup, *report, options.files);
  }

  // A campaign knows its runs by their seeds, so the tests' numbers stand in for those.
  options.seed = 1;
  options.script.emplace();  // Runs whose inputs are given count towards no statistics.
  options.campaign.runs = folder->tests.size();
  return RunCampaign(setup, options, repeat, [&](campaign::Plan& plan, campaign::Results& results) {
    absl::StrAppend(&results.identity.digest, " ", folder->digest, " ", each.seed);
    results.before_seed = naming.before_seed;
    results.after_seed = naming.after_seed;
    plan.refine = nullptr;
    plan.trial = [&](uint64_t number, const campaign::Trial& trial) {
      return campaign::RunTrial(setup, each, trial, [&](const run::Options& one) {
        return suite::Play(setup, one, folder->tests[number - 1]);
      });
    };
    plan.run = [&](uint64_t number) {
      absl::StatusOr<run::Report> report = play(number);
      if (report.ok()) report->seed = number;
      return report;
    };
    plan.describe = [&, describe = plan.describe](run::Report report) {
      const uint64_t number = std::exchange(report.seed, each.seed);
      campaign::Detail detail = describe(report);
      detail.seed = number;
      return detail;
    };
  });
}

}  // namespace lockstep::cli
