#include "vclock/world/foreground.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/errors.h"
#include "vclock/base/named_files.h"
#include "vclock/base/output_file.h"
#include "vclock/base/terminal.h"
#include "vclock/world/ids.h"

namespace lockstep::vclock {
namespace {

// As timeout(1) and env(1) have them.
constexpr int kExitTimeIsUp = 124;
constexpr int kExitCannotExecute = 126;
constexpr int kExitNotFound = 127;
constexpr int kExitBySignal = 128;

// These only mean something to a virtual world of our own.
void WarnOfIdleFlags(const ForegroundJob& job, bool joins) {
  const WorldOptions& world = job.world;
  const WorldOptions defaults;
  std::vector<const char*> idle;
  for (const auto& [flag, given] : {
           std::pair("--start", world.start.has_value()),
           {"--speed", world.speed.has_value()},
           {"--seed", world.seed.has_value()},
           {"--host-ids", world.host_ids},
           {"--cpus", world.cpus != defaults.cpus},
           {"--busy-limit", world.busy_limit != defaults.busy_limit},
           {"--fast-spins", world.fast_spins},
           {"--file-times", !world.file_times.empty()},
           {"--trace", !world.trace.empty()},
           {"--debug", !world.program_to_debug.empty()},
           {"--drift", !joins && job.drift},
           {"--offset", !joins && job.offset},
       }) {
    if (given) idle.push_back(flag);
  }
  if (idle.empty()) return;
  Warn(absl::StrCat("ignoring ", absl::StrJoin(idle, ", "),
                    joins ? ": the command joins a world that is already running"
                          : ": the command runs on the host's clock"));
}

void AskForRepeatableIds(const WorldOptions& options) {
  MakeIdsRepeat(options);
  if (IdsRepeat().ok() || options.host_ids) return;
  Warn(absl::StrCat("process ids will differ from run to run (", IdsRepeat().message(),
                    "); --host-ids accepts that"));
}

int EndInError(const absl::Status& status) {
  Warn(std::string(status.message()));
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

void PrintStatistics(const World& world) {
  const Duration elapsed = world.Now() - kWorldStart;
  const std::chrono::duration<double> real = world.real_time();
  const double speed_up = elapsed / real;
  Warn(absl::StrFormat("virtual %s s, real %.3f s, %d jumps, %.*fx", FormatSeconds(elapsed),
                       real.count(), world.jumps(), speed_up < 10 ? 2 : 0, speed_up));
}

int RunToEnd(World& world, const ForegroundJob& job) {
  const std::optional<Duration> until = job.until;
  Wake wake = world.WaitUntil(until ? kWorldStart + *until : kNever, {});
  if (wake == Wake::kDone && job.world.clock == ClockKind::kVirtual) wake = world.Settle();
  if (!world.failure().ok()) return EndInError(world.failure());
  const std::optional<int> status = world.wait_status();
  if (wake != Wake::kExited || !status) return kExitTimeIsUp;
  return WIFEXITED(*status) ? WEXITSTATUS(*status) : kExitBySignal + WTERMSIG(*status);
}

absl::StatusOr<int> RunJob(ForegroundJob& job) {
  if (job.command.arguments.empty()) {
    return Invalid("there is no command to run; write: lockstep run [options] -- COMMAND...");
  }
  WorldOptions& options = job.world;
  const NodeClock clock = {.drift = job.drift.value_or(0),
                           .offset = job.offset.value_or(Duration::zero())};
  if (options.start.value_or(absl::Now()) + absl::FromChrono(clock.offset) < absl::UnixEpoch()) {
    return Invalid("--offset would put the command's clock before 1970");
  }
  const bool joins = InsideWorld();
  if (joins || options.clock == ClockKind::kHost) WarnOfIdleFlags(job, joins);
  if (joins) {
    if (job.offset || job.drift) AdoptClock(clock);
    if (!job.until && !job.stats) return ExecInPlace(job.command);
    options.clock = ClockKind::kHost;
  }
  if (!options.trace.empty()) {
    RETURN_IF_ERROR(CheckOutput("--trace", options.trace, {}, FilesNamedBy(job.command.arguments)));
  }
  ASSIGN_OR_RETURN(options.library_folder, FindLibraryFolder());
  if (options.seed && options.clock == ClockKind::kVirtual) AskForRepeatableIds(options);
  ASSIGN_OR_RETURN(const auto world, World::Start(job.command, options, clock));
  LetGoOfStandardStreams();
  const int code = RunToEnd(*world, job);
  if (job.stats) PrintStatistics(*world);
  return code;
}

}  // namespace

int RunInForeground(ForegroundJob job) {
  const absl::StatusOr<int> code = RunJob(job);
  return code.ok() ? *code : EndInError(code.status());
}

}  // namespace lockstep::vclock
