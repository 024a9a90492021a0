#include "absl/strings/str_cat.h"
#include "tester/report/format.h"
#include "tester/report/network.h"
#include "tester/report/outcome_of.h"
#include "tester/report/run.h"

namespace lockstep::report {
namespace {

junit::TestSuite SuiteOf(const run::Report& report, const std::string& name) {
  const campaign::Run run = campaign::Run::Of(report);
  return {name,
          run.real_time,
          {{absl::StrCat("seed ", report.seed), run.verdict, run.kind, run.reason, AsText(report),
            run.real_time}}};
}

}  // namespace

Outcome OutcomeOf(const run::Report& report, const run::Setup& setup) {
  const auto html = [&] {
    page::Content content = {.title = setup.name,
                             .drawing = DrawingOf(setup),
                             .run = page::RunData(report),
                             .coverage = report.result.coverage};
    if (report.network) content.plots = {ClockErrors(*report.network)};
    return page::AsHtml(content);
  };
  Outcome outcome = {.exit_code = ExitCodeOf(report.result.verdict),
                     .text = [&] { return AsText(report); },
                     .json = [&] { return AsJson(report); },
                     .junit = [&] { return SuiteOf(report, setup.name); },
                     .page = html};
  if (report.network && report.network->deaf_node) {
    outcome.errors.push_back(
        absl::StrCat("warning: node ", *report.network->deaf_node,
                     " never listened; to receive, a node binds its socket to a name, "
                     "and connects it to LOCKSTEP_RADIO or sends from it"));
  }
  if (!report.written.ok()) {
    outcome.errors.emplace_back(report.written.message());
    outcome.exit_code = kExitError;
  }
  return outcome;
}

campaign::Detail DetailOf(const run::Report& report, const run::Setup& setup, const Sinks& sinks) {
  const Outcome outcome = OutcomeOf(report, setup);
  return {report.seed, outcome.text(), outcome.json(),
          sinks.NeedsPageData() ? page::RunData(report) : ""};
}

std::string DrawingOf(const run::Setup& setup) {
  return setup.has_model() ? page::Drawing(*setup.model) : "";
}

Outcome OutcomeOfUnfinishedRun(const std::string& name, uint64_t seed,
                               std::vector<std::string> repeat) {
  const auto report = std::make_shared<run::Report>();
  report->seed = seed;
  report->repeat = std::move(repeat);
  online::Result& result = report->result;
  result.verdict = Verdict::kInconclusive;
  result.cause = online::Cause::kObstacle;
  result.reason = "the test was stopped by a signal before it could count its events";
  return {.exit_code = kExitInconclusive,
          .text = [line = Headline(result.verdict, result.reason)] { return line + ".\n"; },
          .json = [report] { return AsJson(*report); },
          .junit = [report, name] { return SuiteOf(*report, name); }};
}

}  // namespace lockstep::report
