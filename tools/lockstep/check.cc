// `lockstep check`: reads a model and answers its queries.
#include <memory>

#include "absl/strings/ascii.h"
#include "tester/report/live_view.h"
#include "tools/lockstep/subcommand.h"
#include "vclock/base/memory_limit.h"

namespace lockstep::cli {
namespace {

struct CheckOptions : check::Request {
  bool no_traces = false;
  report::Sinks sinks;
};

int Check(CheckOptions options) {
  report::ProgressLine line;
  options.progress = [&](const search::Statistics& so_far) { line.Show(so_far); };
  const absl::StatusOr<check::Checked> checked = check::Check(options);
  line.Erase();
  return Emit(report::OutcomeOf(checked, !options.no_traces), options.sinks);
}

}  // namespace

Subcommand CheckSubcommand() {
  const auto options = std::make_shared<CheckOptions>();
  uppaal::ReadOptions& reading = options->model.reading;
  const auto add_query = [&reading](const std::string& query) {
    if (absl::StripAsciiWhitespace(query).empty()) return absl::InvalidArgumentError("it is empty");
    reading.queries.push_back(query);
    return absl::OkStatus();
  };
  return {
      .name = "check",
      .summary = "Type-check a UPPAAL model and answer its E<> and A[] queries",
      .flags =
          {
              Argument("MODEL", "An XML or XTA file, or statecharts", &options->model.path),
              {"--query", "Q",
               "Answer this, such as 'A[] not deadlock', instead of the model's own; may be "
               "repeated",
               add_query, Flag::Kind::kRepeated},
              Text("--query-file", "FILE", "Likewise, with one query on each line",
                   &reading.query_file),
              Switch("--no-queries", "Only read and type-check the model", &options->no_queries),
              Text("--config", "FILE", "The .cfg file of a SpaceEx model (the one of its name)",
                   &options->model.config),
              Switch("--no-traces", "Leave out witnesses and counterexamples", &options->no_traces),
              Switch("--json", "Print one JSON object", &options->sinks.json),
              {"--memory-limit", "SIZE",
               "Stop when the stored states take this much (half of the memory)",
               Into(&options->memory_limit, vclock::ParseSize)},
              Switch("--old-precedence", "Group not, and, or and imply as UPPAAL 4.0 does",
                     &reading.old_precedence),
          },
      .run = [options] { return Check(*options); },
  };
}

}  // namespace lockstep::cli
