// `lockstep check`: reads a model and answers its queries.
#include "absl/strings/ascii.h"
#include "tester/report/live_view.h"
#include "tools/lockstep/subcommand.h"
#include "vclock/base/errors.h"
#include "vclock/base/memory_limit.h"

namespace lockstep::cli {

absl::StatusOr<int> CheckMain(const CommandLine& line) {
  check::Request request;
  bool no_traces = false;
  report::Sinks sinks;
  uppaal::ReadOptions& reading = request.model.reading;
  const auto add_query = [&reading](const std::string& query) {
    if (absl::StripAsciiWhitespace(query).empty()) return Invalid("it is empty");
    reading.queries.push_back(query);
    return absl::OkStatus();
  };
  const Flags flags = {
      Argument("MODEL", "An XML or XTA file, or statecharts", &request.model.path),
      {"--query", "Q",
       "Answer this, such as 'A[] not deadlock', instead of the model's own; may be repeated",
       add_query, Flag::Kind::kRepeated},
      Text("--query-file", "FILE", "Likewise, with one query on each line", &reading.query_file),
      Switch("--no-queries", "Only read and type-check the model", &request.no_queries),
      Text("--config", "FILE", "The .cfg file of a SpaceEx model (the one of its name)",
           &request.model.config),
      Switch("--no-traces", "Leave out witnesses and counterexamples", &no_traces),
      Switch("--json", "Print one JSON object", &sinks.json),
      {"--memory-limit", "SIZE", "Stop when the stored states take this much (half of the memory)",
       Into(&request.memory_limit, vclock::ParseSize)},
      Switch("--old-precedence", "Group not, and, or and imply as UPPAAL 4.0 does",
             &reading.old_precedence)};
  RETURN_IF_ERROR(line.read(flags));
  report::ProgressLine progress;
  request.progress = [&](const search::Statistics& so_far) { progress.Show(so_far); };
  const absl::StatusOr<check::Checked> checked = check::Check(request);
  progress.Erase();
  return Emit(report::OutcomeOf(checked, !no_traces), sinks);
}

}  // namespace lockstep::cli
