#include "tools/lockstep/check.h"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <memory>
#include <span>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "tester/models/hybrid/spaceex/reader.h"
#include "tester/models/timed/search/search.h"
#include "tester/models/timed/uppaal/reader.h"
#include "tester/online/hybrid/system.h"
#include "tester/run/models.h"
#include "tools/lockstep/check_report.h"
#include "tools/lockstep/memory_limit.h"
#include "vclock/base/ending.h"
#include "vclock/base/status_macros.h"

namespace lockstep::cli {
namespace {

using SteadyClock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kProgressPeriod(500);

struct Arguments {
  std::string model;
  std::string config;
  uppaal::ReadOptions reading;
  bool no_queries = false;
  bool no_traces = false;
  bool json = false;
  size_t memory_limit = 0;  // 0 for the default.
};

// Shows progress on a terminal. Ctrl-C ends the search with what it has found.
search::Result SearchInteractively(const model::Model& model, size_t memory_limit) {
  vclock::DeferEndingSignals();
  const bool on_terminal = isatty(STDERR_FILENO) != 0;
  bool shown = false;
  SteadyClock::time_point due = SteadyClock::now() + kProgressPeriod;
  const auto keep_going = [&](const search::Statistics& statistics) {
    if (on_terminal && SteadyClock::now() >= due) {
      std::fprintf(stderr, "\r%s\033[K", DescribeProgress(statistics).c_str());
      shown = true;
      due = SteadyClock::now() + kProgressPeriod;
    }
    return vclock::EndingSignal() == 0;
  };
  CapAllocations(memory_limit);
  search::Result result = search::Search(model, {memory_limit, keep_going});
  if (shown) std::fputs("\r\033[K", stderr);
  return result;
}

int Refuse(const Arguments& arguments, const std::string& message) {
  Complain(message);
  if (arguments.json) std::fputs(ErrorAsJson(message).c_str(), stdout);
  return kExitUsage;
}

// To stay sound, the search cuts zones at every value that such a bound might have.
void WarnOfWideDifferences(const model::Model& model) {
  constexpr int64_t kManyValues = 1000;
  for (const model::Process& process : model.processes) {
    for (const model::Edge& edge : process.edges) {
      for (const model::ClockTest& test : edge.footprint.tests) {
        if (test.left == 0 || test.right == 0 || test.bound.size() <= kManyValues) continue;
        Complain(absl::StrCat(model.file, ":", edge.line,
                              ": warning: a bound on a clock difference has ", test.bound.size(),
                              " possible values, which can make the search very "
                              "slow; narrow its variables' ranges, or make them const"));
        return;
      }
    }
  }
}

absl::StatusOr<model::Model> ReadHybrid(const Arguments& arguments) {
  ASSIGN_OR_RETURN(hybrid::Network network,
                   spaceex::ReadModelFile(arguments.model, arguments.config));
  ASSIGN_OR_RETURN(hybrid::System system, hybrid::System::Bind(std::move(network)));
  if (arguments.no_queries) return std::move(system.network.drawing);
  return absl::InvalidArgumentError(
      arguments.model + ": a SpaceEx model cannot be searched; add --no-queries to only read it");
}

int Check(Arguments arguments) {
  uppaal::ReadOptions& reading = arguments.reading;
  const bool given = !reading.queries.empty() || !reading.query_file.empty();
  if (given && arguments.no_queries)
    return Refuse(arguments, "--no-queries cannot go with a query");
  reading.file_queries = !given && !arguments.no_queries;
  const bool hybrid = !arguments.config.empty() || spaceex::IsModelFile(arguments.model);
  const absl::StatusOr<model::Model> model =
      hybrid ? ReadHybrid(arguments) : run::ReadModelToSearch(arguments.model, reading);
  if (!model.ok()) return Refuse(arguments, std::string(model.status().message()));
  for (const std::string& warning : model->warnings) Complain(warning);
  WarnOfWideDifferences(*model);

  // A query that was typed for this run is worth correcting before a long search.
  const size_t typed = std::min(reading.queries.size(), model->queries.size());
  for (const model::Query& query : std::span(model->queries).last(typed)) {
    if (!query.status.ok()) return Refuse(arguments, std::string(query.status.message()));
  }

  CheckReport report = {
      .model = &*model, .wanted_queries = !arguments.no_queries, .traces = !arguments.no_traces};
  report.hybrid = hybrid;
  report.memory_limit = arguments.memory_limit > 0 ? arguments.memory_limit : DefaultMemoryLimit();
  const SteadyClock::time_point start = SteadyClock::now();
  if (!arguments.no_queries) report.result = SearchInteractively(*model, report.memory_limit);
  report.real_seconds = std::chrono::duration<double>(SteadyClock::now() - start).count();

  Print(arguments.json ? AsJson(report) : AsText(report));
  for (const std::string& error : Errors(report)) Complain(error);
  return ExitCode(report);
}

}  // namespace

Subcommand CheckSubcommand() {
  const auto arguments = std::make_shared<Arguments>();
  const auto add_query = [arguments](const std::string& query) {
    if (absl::StripAsciiWhitespace(query).empty()) return absl::InvalidArgumentError("it is empty");
    arguments->reading.queries.push_back(query);
    return absl::OkStatus();
  };
  return {
      .name = "check",
      .summary = "Type-check a UPPAAL model and answer its E<> and A[] queries",
      .flags =
          {
              Argument("MODEL", "An XML or XTA file, or statecharts", &arguments->model),
              {"--query", "Q",
               "Answer this, such as 'A[] not deadlock', instead of the model's own; may be "
               "repeated",
               add_query, Flag::Kind::kRepeated},
              Text("--query-file", "FILE", "Likewise, with one query on each line",
                   &arguments->reading.query_file),
              Switch("--no-queries", "Only read and type-check the model", &arguments->no_queries),
              Text("--config", "FILE", "The .cfg file of a SpaceEx model (the one of its name)",
                   &arguments->config),
              Switch("--no-traces", "Leave out witnesses and counterexamples",
                     &arguments->no_traces),
              Switch("--json", "Print one JSON object", &arguments->json),
              {"--memory-limit", "SIZE",
               "Stop when the stored states take this much (half of the memory)",
               Into(&arguments->memory_limit, ParseSize)},
              Switch("--old-precedence", "Group not, and, or and imply as UPPAAL 4.0 does",
                     &arguments->reading.old_precedence),
          },
      .run = [arguments] { return Check(*arguments); },
  };
}

}  // namespace lockstep::cli
