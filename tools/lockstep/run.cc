// `lockstep run`: runs a command in virtual time.
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <memory>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "tools/lockstep/subcommand.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/named_files.h"
#include "vclock/base/output_file.h"
#include "vclock/base/status_macros.h"
#include "vclock/base/system.h"
#include "vclock/world/nested.h"

namespace lockstep::cli {
namespace {

using vclock::Duration;
using vclock::Wake;

// As timeout(1) and env(1) have them.
constexpr int kExitTimeIsUp = 124;
constexpr int kExitOwnError = 125;
constexpr int kExitCannotExecute = 126;
constexpr int kExitNotFound = 127;
constexpr int kExitBySignal = 128;

struct Arguments {
  vclock::Command command;
  vclock::WorldOptions world;
  std::optional<Duration> until;
  std::optional<Duration> offset;
  std::optional<int64_t> drift;
  bool stats = false;
};

absl::StatusOr<std::optional<int>> ParseCpus(const std::string& text) {
  if (text == "all") return std::nullopt;
  if (int count = 0; absl::SimpleAtoi(text, &count) && count > 0) return count;
  return absl::InvalidArgumentError(absl::StrCat("'", text, "' is not a number above 0, or 'all'"));
}

// These only mean something to a virtual world of our own.
void WarnOfIdleFlags(const Arguments& arguments, bool joins) {
  const vclock::WorldOptions& world = arguments.world;
  const vclock::WorldOptions defaults;
  std::vector<const char*> idle;
  for (const auto& [flag, given] : {
           std::pair("--start", world.start.has_value()),
           {"--speed", world.speed.has_value()},
           {"--seed", world.seed.has_value()},
           {"--cpus", world.cpus != defaults.cpus},
           {"--busy-limit", world.busy_limit != defaults.busy_limit},
           {"--fast-spins", world.fast_spins},
           {"--file-times", !world.file_times.empty()},
           {"--trace", !world.trace.empty()},
           {"--debug", !world.program_to_debug.empty()},
           {"--drift", !joins && arguments.drift},
           {"--offset", !joins && arguments.offset},
       }) {
    if (given) idle.push_back(flag);
  }
  if (idle.empty()) return;
  vclock::Warn(absl::StrCat("ignoring ", absl::StrJoin(idle, ", "),
                            joins ? ": the command joins a world that is already running"
                                  : ": the command runs on the host's clock"));
}

int Fail(const absl::Status& status) {
  vclock::Warn(std::string(status.message()));
  if (absl::IsNotFound(status)) return kExitNotFound;
  return absl::IsPermissionDenied(status) ? kExitCannotExecute : kExitOwnError;
}

// So that the other end of a pipe notices when the command closes its own.
void LetGoOfStandardStreams() {
  const int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO}) {
    // One that was closed at our start may since have been taken by a descriptor of our own.
    if (fcntl(stream, F_GETFD) == 0) dup2(nothing, stream);
  }
  close(nothing);
}

void PrintStatistics(const vclock::World& world) {
  const Duration elapsed = world.Now() - vclock::kWorldStart;
  const vclock::Statistics statistics = world.statistics();
  const std::chrono::duration<double> real = statistics.real_time;
  const double speed_up = elapsed / real;
  vclock::Warn(absl::StrFormat("virtual %s s, real %.3f s, %d jumps, %.*fx",
                               vclock::FormatSeconds(elapsed), real.count(), statistics.jumps,
                               speed_up < 10 ? 2 : 0, speed_up));
}

int RunToEnd(vclock::World& world, const Arguments& arguments) {
  const std::optional<Duration> until = arguments.until;
  Wake wake = world.WaitUntil(until ? vclock::kWorldStart + *until : vclock::kNever, {});
  if (wake == Wake::kDone && arguments.world.clock == vclock::ClockKind::kVirtual)
    wake = world.Settle();
  if (!world.failure().ok()) return Fail(world.failure());
  const std::optional<int> status = world.wait_status();
  if (wake != Wake::kExited || !status) return kExitTimeIsUp;
  return WIFEXITED(*status) ? WEXITSTATUS(*status) : kExitBySignal + WTERMSIG(*status);
}

absl::StatusOr<int> Run(Arguments& arguments) {
  if (arguments.command.arguments.empty()) {
    return absl::InvalidArgumentError(
        "there is no command to run; write: lockstep run [options] -- COMMAND...");
  }
  vclock::WorldOptions& options = arguments.world;
  const vclock::NodeClock clock = {.drift = arguments.drift.value_or(0),
                                   .offset = arguments.offset.value_or(Duration::zero())};
  if (options.start.value_or(absl::Now()) + absl::FromChrono(clock.offset) < absl::UnixEpoch()) {
    return absl::InvalidArgumentError("--offset would put the command's clock before 1970");
  }
  const bool joins = vclock::InsideWorld();
  if (joins || options.clock == vclock::ClockKind::kHost) WarnOfIdleFlags(arguments, joins);
  if (joins) {
    if (arguments.offset || arguments.drift) vclock::AdoptClock(clock);
    if (!arguments.until && !arguments.stats) return vclock::ExecInPlace(arguments.command);
    options.clock = vclock::ClockKind::kHost;
  }
  if (!options.trace.empty()) {
    RETURN_IF_ERROR(vclock::CheckOutput("--trace", options.trace, {},
                                        vclock::FilesNamedBy(arguments.command.arguments)));
  }
  ASSIGN_OR_RETURN(options.library_folder, vclock::FindLibraryFolder());
  ASSIGN_OR_RETURN(const auto world, vclock::World::Start(arguments.command, options, clock));
  LetGoOfStandardStreams();
  const int code = RunToEnd(*world, arguments);
  if (arguments.stats) PrintStatistics(*world);
  return code;
}

}  // namespace

Subcommand RunSubcommand() {
  const auto arguments = std::make_shared<Arguments>();
  vclock::WorldOptions* world = &arguments->world;
  std::vector<Flag> flags = {
      {"--start", "TIME", "Wall-clock time at the start: RFC 3339 or a date (now)",
       Into(&world->start, vclock::ParseWallTime)},
      {"--until", "DURATION", "End the world at that virtual time, and exit with 124",
       Into(&arguments->until, vclock::ParseDuration)},
      {"--seed", "N", "Decides the order of waits due together, and random numbers",
       Into(&world->seed, ParseCount)},
      {"--drift", "RATE", "How much faster the command's clock runs, such as -20ppm",
       Into(&arguments->drift, vclock::ParseDrift)},
      {"--offset", "DURATION", "How far the command's clock is ahead of the world's",
       Into(&arguments->offset, vclock::ParseSignedDuration)},
      {"--cpus", "N|all", "CPUs that the world may use (1, the fastest for waiting)",
       Into(&world->cpus, ParseCpus)},
      Text("--file-times", "DIR", "Give files that change under DIR virtual times",
           &world->file_times),
      Switch("--stats", "Print virtual and real time, jumps and speed-up", &arguments->stats),
      Text("--trace", "FILE", "Write a timeline of waits that Perfetto opens", &world->trace),
      Text("--debug", "NAME", "Hold programs of that file name until a debugger attaches",
           &world->program_to_debug),
      Switch("--check-shortcuts", "Look at every thread before every jump (slow)",
             &world->check_shortcuts),
      CommandWords("The program to run, and its arguments", &arguments->command.arguments),
  };
  const std::vector<Flag> clock_flags = ClockFlags(world);
  flags.insert(flags.begin() + 2, clock_flags.begin(), clock_flags.end());
  return {"run", "Run a command in virtual time", kExitOwnError, std::move(flags), [arguments] {
            const absl::StatusOr<int> code = Run(*arguments);
            return code.ok() ? *code : Fail(code.status());
          }};
}

}  // namespace lockstep::cli
