// `lockstep run`: runs a command in virtual time.
#include "absl/strings/numbers.h"
#include "tools/lockstep/subcommand.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/errors.h"
#include "vclock/world/foreground.h"

namespace lockstep::cli {
namespace {

absl::StatusOr<std::optional<int>> ParseCpus(const std::string& text) {
  if (text == "all") return std::nullopt;
  if (int count = 0; absl::SimpleAtoi(text, &count) && count > 0) return count;
  return IsNot(text, "a number above 0, or 'all'");
}

}  // namespace

absl::StatusOr<int> RunMain(const CommandLine& line) {
  vclock::ForegroundJob job;
  vclock::WorldOptions* world = &job.world;
  Flags flags = {
      {"--start", "TIME", "Wall-clock time at the start: RFC 3339 or a date (now)",
       Into(&world->start, vclock::ParseWallTime)},
      {"--until", "DURATION", "End the world at that virtual time, and exit with 124",
       Into(&job.until, vclock::ParseDuration)},
      {"--seed", "N", "Decides the order of waits due together, and random numbers",
       Into(&world->seed, ParseCount)},
      {"--drift", "RATE", "How much faster the command's clock runs, such as -20ppm",
       Into(&job.drift, vclock::ParseDrift)},
      {"--offset", "DURATION", "How far the command's clock is ahead of the world's",
       Into(&job.offset, vclock::ParseSignedDuration)},
      {"--cpus", "N|all", "CPUs that the world may use (1, the fastest for waiting)",
       Into(&world->cpus, ParseCpus)},
      Text("--file-times", "DIR", "Give files that change under DIR virtual times",
           &world->file_times),
      Switch("--stats", "Print virtual and real time, jumps and speed-up", &job.stats),
      Text("--trace", "FILE", "Write a timeline of waits that Perfetto opens", &world->trace),
      Text("--debug", "NAME", "Hold programs of that file name until a debugger attaches",
           &world->program_to_debug),
      Switch("--check-shortcuts", "Look at every thread before every jump (slow)",
             &world->check_shortcuts),
      CommandWords("The program to run, and its arguments", &job.command.arguments),
  };
  const Flags clock_flags = ClockFlags(world);
  flags.insert(flags.begin() + 2, clock_flags.begin(), clock_flags.end());
  RETURN_IF_ERROR(line.read(flags));
  return vclock::RunInForeground(std::move(job));
}

}  // namespace lockstep::cli
