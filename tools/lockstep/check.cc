// `lockstep check`: reads a model and answers its queries.
#include "tester/report/check.h"

#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <memory>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "tools/lockstep/subcommand.h"
#include "vclock/base/memory_limit.h"

namespace lockstep::cli {
namespace {

struct CheckOptions : check::Request {
  bool no_traces = false;
  report::Sinks sinks;
};

// Shows a long search's progress on a terminal.
absl::StatusOr<check::Checked> CheckInView(check::Request request) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::milliseconds kPeriod(500);
  bool shown = false;
  Clock::time_point due = Clock::now() + kPeriod;
  const auto show = [&](const search::Statistics& so_far) {
    if (Clock::now() < due) return;
    absl::FPrintF(stderr, "\rsearching: %d discrete states, %d zones, %d waiting, %d MiB\033[K",
                  so_far.discrete_states, so_far.zones, so_far.waiting, so_far.bytes >> 20);
    shown = true;
    due = Clock::now() + kPeriod;
  };
  if (isatty(STDERR_FILENO) != 0) request.progress = show;
  absl::StatusOr<check::Checked> checked = check::Check(std::move(request));
  if (shown) std::fputs("\r\033[K", stderr);
  return checked;
}

int Check(const CheckOptions& options) {
  return Emit(report::OutcomeOf(CheckInView(options), !options.no_traces), options.sinks);
}

}  // namespace

Subcommand CheckSubcommand() {
  const auto options = std::make_shared<CheckOptions>();
  const auto add_query = [options](const std::string& query) {
    if (absl::StripAsciiWhitespace(query).empty()) return absl::InvalidArgumentError("it is empty");
    options->reading.queries.push_back(query);
    return absl::OkStatus();
  };
  return {
      .name = "check",
      .summary = "Type-check a UPPAAL model and answer its E<> and A[] queries",
      .flags =
          {
              Argument("MODEL", "An XML or XTA file, or statecharts", &options->model),
              {"--query", "Q",
               "Answer this, such as 'A[] not deadlock', instead of the model's own; may be "
               "repeated",
               add_query, Flag::Kind::kRepeated},
              Text("--query-file", "FILE", "Likewise, with one query on each line",
                   &options->reading.query_file),
              Switch("--no-queries", "Only read and type-check the model", &options->no_queries),
              Text("--config", "FILE", "The .cfg file of a SpaceEx model (the one of its name)",
                   &options->config),
              Switch("--no-traces", "Leave out witnesses and counterexamples", &options->no_traces),
              Switch("--json", "Print one JSON object", &options->sinks.json),
              {"--memory-limit", "SIZE",
               "Stop when the stored states take this much (half of the memory)",
               Into(&options->memory_limit, vclock::ParseSize)},
              Switch("--old-precedence", "Group not, and, or and imply as UPPAAL 4.0 does",
                     &options->reading.old_precedence),
          },
      .run = [options] { return Check(*options); },
  };
}

}  // namespace lockstep::cli
