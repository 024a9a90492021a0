#include "tester/run/run.h"

#include <deque>
#include <filesystem>

#include "absl/time/clock.h"
#include "tester/adapter/system.h"
#include "tester/online/tester.h"
#include "tester/report/log.h"
#include "tester/uppaal/reader.h"

namespace lockstep::run {
namespace {

constexpr absl::CivilDay kDefaultStart(2030, 1, 1);
constexpr vclock::Duration kHostTolerance = std::chrono::milliseconds(20);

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
      .watch = options.watch};
  if (options.pace) settings.pace.kind = *options.pace;
  return settings;
}

absl::StatusOr<vclock::WorldOptions> WorldFor(const Options& options) {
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

}  // namespace

absl::StatusOr<Setup> Prepare(spec::Spec spec) {
  if (absl::Status wiring = adapter::CheckWiring(spec); !wiring.ok()) return wiring;
  auto read = uppaal::ReadModelFile(spec.model, {.old_precedence = spec.old_precedence});
  if (!read.ok()) return read.status();
  auto model = std::make_unique<model::Model>(*std::move(read));
  auto interface = online::Interface::Bind(*model, spec.actions);
  if (!interface.ok()) return interface.status();
  auto partition = spec.environment ? online::NamePartition(*interface, *spec.environment,
                                                            spec.environment_place)
                                    : online::InferPartition(*interface);
  if (!partition.ok()) return partition.status();
  return Setup{std::move(spec), std::move(model), *std::move(interface), *std::move(partition)};
}

absl::StatusOr<report::Report> RunOnce(const Setup& setup, const Options& options) {
  const absl::Time began = absl::Now();
  const online::Settings settings = SettingsFor(setup.spec, options);
  if (absl::Status valid = online::CheckSettings(settings); !valid.ok()) return valid;
  const auto world = WorldFor(options);
  if (!world.ok()) return world.status();
  auto opened = OpenLog(options.log_path, setup.spec, settings, *world);
  if (!opened.ok()) return opened.status();
  std::optional<report::Log>& log = *opened;
  const auto started = adapter::StartSystem(setup.spec, options.seed, *world);
  if (!started.ok()) return started.status();
  adapter::System& program = **started;

  std::deque<online::Event> kept;
  auto result = online::Test(setup.interface, setup.partition, settings, program,
                             [&](const online::Event& event) {
                               if (log) log->Record(event);
                               if (options.on_event) options.on_event(event);
                               if (options.events_kept == 0) return;
                               if (kept.size() == options.events_kept) kept.pop_front();
                               kept.push_back(event);
                             });
  if (!result.ok()) return result.status();
  if (log) {
    if (absl::Status written = log->Finish(*result); !written.ok()) return written;
  }
  return report::Report{.result = *std::move(result),
                        .actions = setup.spec.actions,
                        .seed = options.seed,
                        .real_time = absl::ToChronoNanoseconds(absl::Now() - began),
                        .notes = program.Hints(),
                        .error_lines = program.LastErrorLines(),
                        .events = {kept.begin(), kept.end()},
                        .interrupting_signal = program.interrupting_signal()};
}

}  // namespace lockstep::run
