#include "tools/lockstep/test.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <memory>

#include "absl/strings/str_cat.h"
#include "tester/report/report.h"
#include "tester/run/usage.h"
#include "tools/lockstep/live_view.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/output_file.h"
#include "vclock/base/status_macros.h"

namespace lockstep::cli {
namespace {

absl::StatusOr<vclock::Duration> ParseLength(const std::string& text) {
  absl::StatusOr<vclock::Duration> length = vclock::ParseDuration(text);
  if (length.ok() && length->count() == 0) return absl::InvalidArgumentError("it must be above 0");
  return length;
}

int RunAlone(const run::Setup& setup, const TestOptions& options,
             const std::vector<std::string>& repeat, bool demo) {
  run::Options watched = options;

  // A script that reads a test's output finds the verdict on the first line.
  const bool audience = !options.json && (demo || isatty(STDOUT_FILENO) == 1);
  LiveView view(watched, options.duration.value_or(setup.spec.duration), audience);
  view.Follow(setup, watched);
  std::optional<StandInReport> stand_in;
  stand_in.emplace(options.files, NameOf(setup.spec), options.json, options.seed, repeat);
  absl::StatusOr<run::Report> outcome = run::RunOnce(setup, watched);
  stand_in.reset();
  view.Close();
  if (!outcome.ok()) return Refuse(outcome.status().message());
  run::Report& report = *outcome;
  report.repeat = repeat;
  const bool conforms = report.result.verdict == online::Verdict::kPass;
  AssessAlone(setup, options, report);
  if (!conforms) stand_in.emplace(options.files, setup, options.json, report);
  if (!options.json) Print(report::AsText(report));
  if (!conforms) ShrinkIfWanted(options.shrink, setup, options, report);
  stand_in.reset();
  Print(options.json ? report::AsJson(report) : report::ShrunkAsText(report));
  return Conclude(setup, report, options.files);
}

absl::Status CheckOutputs(const TestOptions& options, const run::Setup& setup) {
  const std::vector<std::string> named = run::ProgramFilesOf(setup.spec);
  std::vector<std::string> sources = run::SourcesOf(setup);
  sources.push_back(options.inputs.log.value_or(""));
  absl::Status usable = vclock::CheckOutput("--log", options.log_path, sources, named);
  sources.push_back(options.log_path);
  usable.Update(CheckReportFiles(options.files, sources, named));
  return usable;
}

}  // namespace

std::vector<Flag> TestFlags(TestOptions* options) {
  std::vector<Flag> flags = {
      {"--for", "DURATION", "How long to test, instead of the spec's duration",
       Into(&options->duration, ParseLength)},
      {"--start", "TIME", "The program's wall clock at the start (2030-01-01)",
       Into(&options->world.start, vclock::ParseWallTime)},
      {"--input-timing", "edges|eager|lazy|random", "When in its window an input comes (edges)",
       Into(&options->pace, online::ParsePace)},
      Text("--guide", "GOAL", "Steer to uncovered edges, to a PROCESS.LOCATION, or stay uniform",
           &options->guide),
  };
  std::ranges::move(InputFlags(&options->inputs), std::back_inserter(flags));
  std::ranges::move(ClockFlags(&options->world), std::back_inserter(flags));
  for (Flag& flag : flags) {
    flag.read = [options, given = flag](const std::string& text) {
      options->given_flags.push_back(given.name);
      if (given.kind != Flag::Kind::kSwitch) options->given_flags.push_back(text);
      return given.read(text);
    };
  }
  flags.insert(flags.begin(), {"--seed", "N", "Decides the inputs, their times and all ties (1)",
                               Into(&options->seed, ParseCount)});
  flags.push_back(Text("--log", "FILE", "Write every event to this file", &options->log_path));
  flags.push_back(Switch("--json", "Print the result as one JSON object", &options->json));
  std::ranges::move(SuiteFlags(&options->suite), std::back_inserter(flags));
  std::ranges::move(ShrinkFlags(&options->shrink), std::back_inserter(flags));
  std::ranges::move(CampaignFlags(&options->campaign, &options->files), std::back_inserter(flags));
  std::ranges::move(StatisticsFlags(&options->statistics), std::back_inserter(flags));
  return flags;
}

std::vector<std::string> RepeatCommand(const std::vector<std::string>& invocation,
                                       const TestOptions& options) {
  std::vector<std::string> words = {program_invocation_name};
  words.insert(words.end(), invocation.begin(), invocation.end());
  words.insert(words.end(), {"--seed", absl::StrCat(options.seed)});
  words.insert(words.end(), options.given_flags.begin(), options.given_flags.end());
  if (!options.command.empty()) words.emplace_back("--");
  words.insert(words.end(), options.command.begin(), options.command.end());
  return words;
}

int RunTest(spec::Spec spec, const TestOptions& options,
            const std::vector<std::string>& invocation) {
  if (const absl::Status named = run::SetCommand(spec, options.command); !named.ok()) {
    return Refuse(named.message());
  }
  const absl::StatusOr<run::Setup> setup = PrepareAndWarn(std::move(spec));
  if (!setup.ok()) return Refuse(setup.status().message());
  if ((options.world.clock == vclock::ClockKind::kHost || setup->spec.needs_host_clock()) &&
      (options.world.start || options.world.speed)) {
    Complain("warning: --start and --speed have no effect on the host's clock");
  }

  TestOptions full = options;
  absl::Status usable = CheckOutputs(options, *setup);
  usable.Update(ReadInputFlags(options.inputs, setup->spec, full));
  usable.Update(CheckStatistics(*setup, full));
  if (options.suite.folder) usable.Update(run::NeedsTimedAutomata(*setup, "--suite"));
  if (!usable.ok()) return Refuse(usable.message());
  const std::vector<std::string> repeat = RepeatCommand(invocation, options);
  if (options.suite.folder || options.suite.only) return RunSuite(*setup, full, repeat);
  if (WantsCampaign(options)) return RunCampaign(*setup, full, repeat);
  full.events_kept = options.files.EventsNeeded();
  return RunAlone(*setup, full, repeat, invocation.front() == "demo");
}

absl::StatusOr<run::Setup> PrepareAndWarn(spec::Spec spec) {
  ASSIGN_OR_RETURN(run::Setup setup, run::Prepare(std::move(spec)));
  std::ranges::for_each(run::Warnings(setup), Complain);
  return setup;
}

int Conclude(const run::Setup& setup, const run::Report& report, const ReportFiles& files) {
  return Conclude(report, WriteReportFiles(files, setup, report));
}

int Conclude(const run::Report& report, const absl::Status& written) {
  if (!written.ok()) Complain(std::string(written.message()));
  DieIfInterrupted();
  if (!written.ok()) return kExitUsage;
  if (report.result.verdict == online::Verdict::kPass) return kExitPass;
  return report.result.verdict == online::Verdict::kFail ? kExitFail : kExitInconclusive;
}

int Refuse(absl::string_view message) {
  Complain(std::string(message));
  return kExitUsage;
}

Subcommand TestSubcommand() {
  const auto options = std::make_shared<TestOptions>();
  const auto path = std::make_shared<std::string>();
  Subcommand test = {.name = "test",
                     .summary = "Test a program against a timed model",
                     .flags = TestFlags(options.get())};
  test.flags.push_back(
      Argument("SPEC", "A TOML file that names the model and the program", &*path));
  test.flags.push_back(CommandWords("Test this instead of the spec's command", &options->command));
  test.run = [options, path] {
    absl::StatusOr<spec::Spec> spec = spec::ReadSpec(*path);
    if (!spec.ok()) return Refuse(spec.status().message());
    return RunTest(*std::move(spec), *options, {"test", *path});
  };
  return test;
}

}  // namespace lockstep::cli
