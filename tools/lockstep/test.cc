#include "tools/lockstep/test.h"

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <memory>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "tester/adapter/launch.h"
#include "tester/adapter/process.h"
#include "tester/online/tester.h"
#include "tester/report/log.h"
#include "tester/report/report.h"
#include "tester/uppaal/reader.h"
#include "vclock/duration_text.h"

namespace lockstep::cli {
namespace {

constexpr absl::CivilDay kDefaultStart(2030, 1, 1);
constexpr vclock::Duration kHostTolerance = std::chrono::milliseconds(20);

// All that is read and checked before a program starts, and that runs with other seeds can share.
struct Setup {
  spec::Spec spec;
  std::unique_ptr<model::Model> model;
  online::Interface interface;
  online::Partition partition;
  adapter::LineCodec codec;
};

struct Outcome {
  report::Report report;
  int interrupting_signal = 0;
};

absl::StatusOr<Setup> Prepare(spec::Spec spec) {
  auto codec = adapter::LineCodec::Create(spec);
  if (!codec.ok()) return codec.status();
  auto read = uppaal::ReadModelFile(spec.model);
  if (!read.ok()) return read.status();
  auto model = std::make_unique<model::Model>(*std::move(read));
  auto interface = online::Interface::Bind(*model, spec.actions);
  if (!interface.ok()) return interface.status();
  auto partition = spec.environment ? online::NamePartition(*interface, *spec.environment,
                                                            spec.environment_place)
                                    : online::InferPartition(*interface);
  if (!partition.ok()) return partition.status();
  return Setup{std::move(spec), std::move(model), *std::move(interface), *std::move(partition),
               *std::move(codec)};
}

online::Settings SettingsFor(const spec::Spec& spec, const TestOptions& options) {
  const bool host = options.world.clock == vclock::ClockKind::kHost;
  return {
      .timing = {.unit = spec.unit,
                 .tolerance = spec.tolerance.value_or(host ? kHostTolerance : vclock::Duration()),
                 .events_may_cross = host},
      .duration = options.duration.value_or(spec.duration),
      .seed = options.seed};
}

absl::StatusOr<vclock::WorldOptions> WorldFor(const TestOptions& options) {
  vclock::WorldOptions world = options.world;
  world.seed = options.seed;
  if (world.clock == vclock::ClockKind::kVirtual && !world.start) {
    world.start = absl::FromCivil(kDefaultStart, absl::UTCTimeZone());
  }
  const absl::StatusOr<std::string> folder = vclock::FindLibraryFolder();
  if (!folder.ok()) return folder.status();
  world.library_folder = *folder;
  return world;
}

absl::StatusOr<std::optional<report::Log>> OpenLog(const std::string& path, const spec::Spec& spec,
                                                   const online::Settings& settings,
                                                   const vclock::WorldOptions& world) {
  if (path.empty()) return std::nullopt;
  for (const std::string& source : {spec.path, spec.model}) {
    if (std::error_code missing; std::filesystem::equivalent(path, source, missing)) {
      return absl::InvalidArgumentError("--log would overwrite " + source);
    }
  }
  return report::Log::Create(
      path,
      {settings.seed, world.clock == vclock::ClockKind::kHost, world.start.value_or(absl::Now()),
       settings.duration, settings.timing.tolerance},
      spec.actions);
}

absl::StatusOr<Outcome> RunOnce(const Setup& setup, const TestOptions& options) {
  const absl::Time began = absl::Now();
  const online::Settings settings = SettingsFor(setup.spec, options);
  if (absl::Status valid = online::CheckSettings(settings); !valid.ok()) return valid;
  const auto world = WorldFor(options);
  if (!world.ok()) return world.status();
  const auto launch = adapter::Launch::Prepare(setup.spec, options.seed);
  if (!launch.ok()) return launch.status();
  auto opened = OpenLog(options.log_path, setup.spec, settings, *world);
  if (!opened.ok()) return opened.status();
  std::optional<report::Log>& log = *opened;
  const auto started = adapter::ProcessAdapter::Start((*launch)->command(), *world, setup.codec);
  if (!started.ok()) return started.status();
  adapter::ProcessAdapter& program = **started;

  auto result = online::Test(setup.interface, setup.partition, settings, program,
                             [&](const online::Event& event) {
                               if (log) log->Record(event);
                             });
  if (!result.ok()) return result.status();
  if (log) {
    if (absl::Status written = log->Finish(*result); !written.ok()) return written;
  }
  Outcome outcome = {{.result = *std::move(result),
                      .actions = setup.spec.actions,
                      .seed = options.seed,
                      .real_time = absl::ToChronoNanoseconds(absl::Now() - began),
                      .notes = program.Hints(),
                      .error_lines = program.LastErrorLines()},
                     program.interrupting_signal()};
  return outcome;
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

// A shell leaves its loop at Ctrl-C only if the command dies of the signal.
void DieOf(int signal_number) {
  std::signal(signal_number, SIG_DFL);
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, signal_number);
  sigprocmask(SIG_UNBLOCK, &signals, nullptr);
  std::raise(signal_number);
}

absl::StatusOr<vclock::Duration> ParseLength(const std::string& text) {
  absl::StatusOr<vclock::Duration> length = vclock::ParseDuration(text);
  if (length.ok() && length->count() == 0) return absl::InvalidArgumentError("it must be above 0");
  return length;
}

}  // namespace

std::vector<Flag> TestFlags(TestOptions* options) {
  std::vector<Flag> flags = {
      {"--for", "DURATION", "How long to test, instead of the spec's duration",
       Into(&options->duration, ParseLength)},
      {"--start", "TIME", "The program's wall clock at the start (2030-01-01)",
       Into(&options->world.start, vclock::ParseWallTime)},
  };
  std::ranges::move(ClockFlags(&options->world), std::back_inserter(flags));
  for (Flag& flag : flags) {
    flag.read = [options, name = flag.name, read = flag.read](const std::string& text) {
      options->given_flags.insert(options->given_flags.end(), {name, text});
      return read(text);
    };
  }
  flags.insert(flags.begin(), {"--seed", "N", "Decides the inputs, their times and all ties (1)",
                               Into(&options->seed, ParseCount)});
  flags.push_back(Text("--log", "FILE", "Write every event to this file", &options->log_path));
  flags.push_back(Switch("--json", "Print the result as one JSON object", &options->json));
  return flags;
}

int RunTest(spec::Spec spec, const TestOptions& options,
            const std::vector<std::string>& invocation) {
  if (!options.command.empty()) {
    spec.sut.command = options.command;
    spec.sut.command_folder.clear();
  }
  if (spec.sut.command.empty()) {
    return Refuse(spec.path + R"(: no program to test; add command = ["./program"] under [sut], )"
                              "or give a command after --");
  }
  const absl::StatusOr<Setup> setup = Prepare(std::move(spec));
  if (!setup.ok()) return Refuse(setup.status().message());
  for (const std::string& warning : setup->model->warnings) Complain(warning);
  for (const std::string& warning : setup->partition.warnings) Complain("warning: " + warning);
  if (options.world.clock == vclock::ClockKind::kHost &&
      (options.world.start || options.world.speed)) {
    Complain("warning: --start and --speed have no effect on the host's clock");
  }
  if (setup->model->has_stopwatches) {
    Complain(
        "warning: with stopwatches the tester follows more states than the model has, so a "
        "fault may pass");
  }

  absl::StatusOr<Outcome> outcome = RunOnce(*setup, options);
  if (!outcome.ok()) return Refuse(outcome.status().message());
  report::Report& report = outcome->report;
  report.repeat = RepeatCommand(invocation, options);
  std::fputs((options.json ? report::AsJson(report) : report::AsText(report)).c_str(), stdout);
  std::fflush(stdout);
  if (outcome->interrupting_signal != 0) DieOf(outcome->interrupting_signal);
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
