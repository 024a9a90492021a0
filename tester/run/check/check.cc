#include "tester/run/check/check.h"

#include <algorithm>
#include <span>

#include "absl/strings/str_cat.h"
#include "tester/text/source.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/ending.h"
#include "vclock/base/errors.h"
#include "vclock/base/memory_limit.h"
#include "vclock/base/real_time.h"
#include "vclock/base/terminal.h"

namespace lockstep::check {
namespace {

// To stay sound, the search cuts zones at every value that such a bound might have.
void WarnOfWideDifferences(const model::Model& model) {
  constexpr int64_t kManyValues = 1000;
  for (const model::Process& process : model.processes) {
    for (const model::Edge& edge : process.edges) {
      for (const model::ClockTest& test : edge.footprint.tests) {
        if (test.left == 0 || test.right == 0 || test.bound.size() <= kManyValues) continue;
        vclock::Warn(absl::StrCat(text::FileLine(model.file, edge.line),
                                  ": warning: a bound on a clock difference has ",
                                  test.bound.size(),
                                  " possible values, which can make the search very "
                                  "slow; narrow its variables' ranges, or make them const"));
        return;
      }
    }
  }
}

void Search(const Request& request, Checked& checked) {
  checked.memory_limit =
      request.memory_limit > 0 ? request.memory_limit : vclock::DefaultMemoryLimit();
  const auto keep_going = [&](const search::Statistics& statistics) {
    if (request.progress) request.progress(statistics);
    return vclock::EndingSignal() == 0;
  };
  const vclock::RealInstant start = vclock::RealClock::now();
  vclock::DeferEndingSignals();
  vclock::CapAllocations(checked.memory_limit);
  checked.result = search::Search(checked.model, {checked.memory_limit, keep_going});
  checked.real_seconds = vclock::Seconds(vclock::RealClock::now() - start);
}

}  // namespace

absl::StatusOr<Checked> Check(Request request) {
  uppaal::ReadOptions& reading = request.model.reading;
  const bool given = !reading.queries.empty() || !reading.query_file.empty();
  if (given && request.no_queries) {
    return Invalid("--no-queries cannot go with a query");
  }
  reading.file_queries = !given && !request.no_queries;
  const run::ModelFormat& format = run::FormatOf(request.model.path, request.model.config);
  Checked checked = {.hybrid = !format.is_timed(), .wanted_queries = !request.no_queries};
  ASSIGN_OR_RETURN(checked.model, format.read_alone(request.model));
  if (checked.wanted_queries && !format.is_timed()) {
    return Invalid(request.model.path, ": ", format.name,
                   " cannot be searched; add --no-queries to only read it");
  }
  const model::Model& model = checked.model;
  std::ranges::for_each(model.warnings, vclock::Warn);
  WarnOfWideDifferences(model);

  // A query that was typed for this run is worth correcting before a long search.
  const size_t typed = std::min(reading.queries.size(), model.queries.size());
  for (const model::Query& query : std::span(model.queries).last(typed)) {
    RETURN_IF_ERROR(query.status);
  }
  if (checked.wanted_queries) Search(request, checked);
  return checked;
}

}  // namespace lockstep::check
