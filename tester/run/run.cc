#include "tester/run/run.h"

#include <algorithm>
#include <deque>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "tester/adapter/fmi/cosimulation.h"
#include "tester/adapter/log/log.h"
#include "tester/adapter/system.h"
#include "tester/models/hybrid/spaceex/reader.h"
#include "tester/models/timed/model/outline.h"
#include "tester/online/tester.h"
#include "tester/run/judge.h"
#include "tester/run/loose_readings.h"
#include "tester/run/models.h"
#include "tester/run/profile/profile.h"
#include "tester/run/refine.h"
#include "tester/run/sources.h"
#include "tester/run/tracking.h"
#include "tester/run/unread_actions.h"
#include "tester/run/usage.h"
#include "tester/run/witness.h"
#include "vclock/base/output_file.h"
#include "vclock/base/status_macros.h"

namespace lockstep::run {
namespace {

constexpr absl::CivilDay kDefaultStart(2030, 1, 1);
constexpr vclock::Duration kHostTolerance = std::chrono::milliseconds(20);

Covered Count(const model::Model& model, const online::Coverage& coverage) {
  Covered covered = {.words = model.outline ? kStatechartWords : Vocabulary()};
  for (int process = 0; process < std::ssize(coverage.edges); ++process) {
    const std::vector<bool>& taken = coverage.edges[process];
    covered.edges += std::ranges::count(taken, true);
    covered.edges_total += taken.size();
    const std::vector<bool> reached = model::LocationsReached(model, process, taken);
    for (int location = 0; location < std::ssize(reached); ++location) {
      if (!model::CountsAsLocation(model, {process, location})) continue;
      covered.locations += reached[location] ? 1 : 0;
      ++covered.locations_total;
    }
  }
  return covered;
}

absl::StatusOr<vclock::WorldOptions> WorldFor(const Options& options) {
  vclock::WorldOptions world = options.world;
  world.seed = options.seed;
  if (world.clock == vclock::ClockKind::kVirtual && !world.start) {
    world.start = absl::FromCivil(kDefaultStart, absl::UTCTimeZone());
  }
  if (options.simulate || !world.library_folder.empty()) return world;
  ASSIGN_OR_RETURN(world.library_folder, vclock::FindLibraryFolder());
  return world;
}

absl::StatusOr<std::optional<report::Log>> OpenLog(const std::string& path, const Setup& setup,
                                                   const online::Settings& settings,
                                                   const vclock::WorldOptions& world) {
  if (path.empty()) return std::nullopt;
  RETURN_IF_ERROR(vclock::CheckOutput("--log", path, SourcesOf(setup), ProgramFilesOf(setup.spec)));
  return report::Log::Create(
      path,
      {settings.seed, world.clock == vclock::ClockKind::kHost, world.start.value_or(absl::Now()),
       settings.duration, settings.timing.tolerance},
      setup.spec.actions);
}

absl::StatusOr<Report> JudgeSystem(const Setup& setup, online::Settings settings,
                                   const Options& options, adapter::System& program,
                                   OpenEnded* logged) {
  program.Adjust(settings);
  const online::Timing& timing = settings.timing;
  if (logged != nullptr &&
      timing.input_transit.most + timing.output_transit.most > vclock::Duration()) {
    logged->log.NoteTransits(timing.input_transit.most, timing.output_transit.most);
  }
  ASSIGN_OR_RETURN(Report report, Judge(setup, settings, options, program, logged));
  report.notes = program.Hints();
  report.caveats = program.Caveats();
  report.error_lines = program.LastErrorLines();
  report.interrupting_signal = program.interrupting_signal();
  return report;
}

// `options` has its world from WorldFor().
absl::StatusOr<Trial> JudgeProgram(const Setup& setup, const Options& options,
                                   const fmi::Fineness& fineness, OpenEnded* logged) {
  const online::Settings settings = SettingsFor(setup.spec, options);
  absl::StatusOr<Report> report;
  fmi::Precision precision;
  if (options.simulate) {
    report = Judge(setup, settings, options, *options.simulate(), logged);
  } else if (setup.spec.cosimulation) {
    ASSIGN_OR_RETURN(const auto started,
                     fmi::StartCosimulation(setup.spec, settings, options.world, fineness));
    report = JudgeSystem(setup, settings, options, *started, logged);
    precision = started->precision();
    if (report.ok()) report->unseen_pulse = precision.unseen_pulse;
  } else {
    ASSIGN_OR_RETURN(const auto started,
                     adapter::StartSystem(setup.spec, options.seed, options.world));
    report = JudgeSystem(setup, settings, options, *started, logged);
  }
  RETURN_IF_ERROR(report.status());
  return Trial{*std::move(report), fineness, std::move(precision)};
}

absl::StatusOr<Setup> PrepareHybrid(spec::Spec spec) {
  ASSIGN_OR_RETURN(hybrid::Network network, spaceex::ReadModelFile(spec.model, spec.config));
  ASSIGN_OR_RETURN(auto system,
                   hybrid::System::Bind(std::move(network), spec.actions,
                                        spec.environment.value_or(std::vector<std::string>()),
                                        spec.environment_place));
  auto model = std::make_unique<model::Model>(system.network.drawing);
  ASSIGN_OR_RETURN(auto interface, online::Interface::Bind(*model, spec.actions));
  Setup setup = {std::move(spec), std::move(model), std::move(interface), {system.environment}};
  setup.hybrid = std::make_shared<const hybrid::System>(std::move(system));
  if (setup.spec.profile) return NeedsTimedAutomata(setup, "a profile");
  return setup;
}

}  // namespace

online::Settings SettingsFor(const spec::Spec& spec, const Options& options) {
  const bool host = options.world.clock == vclock::ClockKind::kHost;
  online::Settings settings = {
      .timing = {.unit = spec.unit,
                 .tolerance = spec.tolerance.value_or(host ? kHostTolerance : vclock::Duration()),
                 .events_may_cross = host},
      .duration = options.duration.value_or(spec.duration),
      .seed = options.seed,
      .pace = spec.pace,
      .max_states = spec.max_states,
      .script = options.script,
      .doubts_polls = !options.world.fast_spins};
  if (options.pace) settings.pace.kind = *options.pace;
  return settings;
}

void WithdrawApproximatePass(online::Result& result) {
  if (result.verdict != online::Verdict::kPass || !result.approximate) return;
  Withdraw(result, online::Cause::kTooManyStates,
           "only with more states than the model has, since its own were too many to follow");
}

absl::StatusOr<Report> Judge(const Setup& setup, const online::Settings& settings,
                             const Options& options, online::Adapter& adapter, OpenEnded* logged,
                             hybrid::Values values) {
  RETURN_IF_ERROR(online::CheckSettings(settings));
  if (logged != nullptr) logged->log.Begin();
  std::deque<online::Event> kept;
  const std::unique_ptr<LooseReadings> loose = LooseReadings::For(setup, settings);
  const auto record = [&](const online::Event& event) {
    if (logged != nullptr) logged->log.Record(event);
    if (loose) loose->Take(event);
    if (options.on_event) options.on_event(event);
    if (options.events_kept == 0) return;
    if (kept.size() == options.events_kept) kept.pop_front();
    kept.push_back(event);
  };
  statistics::OutputCounts output_counts;
  Witness witness(adapter);
  online::Adapter& tested = logged != nullptr ? witness : adapter;
  ASSIGN_OR_RETURN(auto result,
                   TestOnline(setup, settings, options, tested, record, values, output_counts));
  if (loose) loose->Review(result);
  ExcuseUnreadActions(setup, settings.timing, result);
  WithdrawApproximatePass(result);
  if (logged != nullptr) logged->ending = witness.ending();
  const Covered covered = Count(*setup.model, result.coverage);
  return Report{.result = std::move(result),
                .actions = setup.spec.actions,
                .seed = settings.seed,
                .events = {kept.begin(), kept.end()},
                .covered = covered,
                .output_counts = std::move(output_counts)};
}

absl::Status SetCommand(spec::Spec& spec, const std::vector<std::string>& command) {
  if (!command.empty()) {
    spec.sut.command = command;
    spec.sut.command_folder.clear();
  }
  if (fmi::HasFmuUnderTest(spec)) return fmi::ReplaceFmuUnderTest(spec);
  if (!spec.sut.command.empty() || spec.attached()) return absl::OkStatus();
  return absl::InvalidArgumentError(
      spec.path + R"(: no program to test; add command = ["./program"] under [sut], )"
                  "or give a command after --");
}

std::vector<std::string> Warnings(const Setup& setup) {
  std::vector<std::string> warnings = setup.model->warnings;
  for (const std::string& one : setup.partition.warnings) warnings.push_back("warning: " + one);
  return warnings;
}

std::vector<std::string> FilesOf(const Setup& setup) {
  std::vector<std::string> files = model::FilesOf(*setup.model);
  files.insert(files.begin(), setup.spec.path);
  std::ranges::move(fmi::FmuFiles(setup.spec), std::back_inserter(files));
  if (setup.hybrid) files.push_back(setup.hybrid->network.config);
  return files;
}

absl::Status NeedsTimedAutomata(const Setup& setup, const std::string& feature) {
  if (!setup.hybrid) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      setup.spec.model, ": ", feature, " needs timed automata, and this is a SpaceEx model"));
}

bool ShrinksByDefault(const spec::Spec& spec, const Options& options) {
  return options.world.clock == vclock::ClockKind::kVirtual && !options.world.speed &&
         !options.script &&
         (options.simulate || fmi::HasFmuUnderTest(spec) ||
          (!spec.sut.command.empty() && !spec.needs_host_clock()));
}

absl::StatusOr<Setup> Prepare(spec::Spec spec) {
  RETURN_IF_ERROR(adapter::CheckWiring(spec));
  if (spaceex::IsModelFile(spec.model)) return PrepareHybrid(std::move(spec));
  if (!spec.config.empty()) {
    return absl::InvalidArgumentError(
        absl::StrCat(spec.path, ": config is for SpaceEx models, and ", spec.model, " is none"));
  }
  std::vector<std::string> conditions;
  if (spec.profile) conditions = profile::Profile::Queries(*spec.profile);
  ASSIGN_OR_RETURN(auto read, ReadModelOf(spec, conditions, QueryUse::kProfile));
  auto model = std::make_unique<model::Model>(std::move(read));
  ASSIGN_OR_RETURN(auto interface, online::Interface::Bind(*model, spec.actions));
  ASSIGN_OR_RETURN(auto partition,
                   spec.environment
                       ? online::NamePartition(interface, *spec.environment, spec.environment_place)
                       : online::InferPartition(interface));
  Setup setup = {std::move(spec), std::move(model), std::move(interface), std::move(partition)};
  if (!setup.spec.profile) return setup;
  ASSIGN_OR_RETURN(auto bound, profile::Profile::Bind(*setup.spec.profile, setup.interface,
                                                      setup.spec.duration));
  setup.profile = std::make_shared<const profile::Profile>(std::move(bound));
  return setup;
}

absl::StatusOr<Report> RunAndLog(const Setup& setup, const Options& options) {
  Options actual = options;
  if (!actual.simulate && setup.spec.needs_host_clock()) {
    actual.world.clock = vclock::ClockKind::kHost;
  }
  const online::Settings settings = SettingsFor(setup.spec, actual);
  RETURN_IF_ERROR(online::CheckSettings(settings));
  RETURN_IF_ERROR(CheckGuide(setup, actual));
  ASSIGN_OR_RETURN(const auto world, WorldFor(actual));
  actual.world = world;
  std::optional<OpenEnded> logged;
  const auto attempt = [&](const Options& how,
                           const fmi::Fineness& fineness) -> absl::StatusOr<Trial> {
    if (!how.log_path.empty()) logged.reset();
    ASSIGN_OR_RETURN(auto opened, OpenLog(how.log_path, setup, settings, world));
    return JudgeProgram(setup, how, fineness,
                        opened ? &logged.emplace(OpenEnded{*std::move(opened)}) : nullptr);
  };
  absl::StatusOr<Report> report = RunAndRefine(setup, actual, attempt);
  if (!report.ok()) return report;
  if (report->result.verdict == online::Verdict::kPass) {
    report->result.reason += PulseProviso(report->unseen_pulse);
  }
  if (logged) {
    RETURN_IF_ERROR(logged->log.Finish(report->result, logged->ending));
  }
  return report;
}

}  // namespace lockstep::run
