#include "tester/report/run_outcome.h"

#include "absl/strings/str_cat.h"
#include "tester/report/format.h"
#include "tester/report/report.h"
#include "tester/run/campaign/results.h"

namespace lockstep::report {
namespace {

junit::Suite SuiteOf(const run::Report& report, const std::string& name) {
  const campaign::Run run = campaign::Run::Of(report);
  return {name,
          run.real_time,
          {{absl::StrCat("seed ", report.seed), run.verdict, run.kind, run.reason, AsText(report),
            run.real_time}}};
}

}  // namespace

Outcome OutcomeOf(const run::Report& report, const std::string& name, const model::Model* model,
                  std::vector<page::Plot> plots) {
  const auto html = [&report, name, model, plots = std::move(plots)] {
    return page::AsHtml({.title = name,
                         .drawing = model ? page::Drawing(*model) : "",
                         .run = page::RunData(report),
                         .coverage = report.result.coverage,
                         .plots = plots});
  };
  return {.exit_code = ExitCodeOf(report.result.verdict),
          .text = [&report] { return AsText(report); },
          .json = [&report] { return AsJson(report); },
          .junit = [&report, name] { return SuiteOf(report, name); },
          .page = html};
}

Outcome OutcomeOfUnfinishedRun(const std::string& name, uint64_t seed,
                               std::vector<std::string> repeat) {
  const auto report = std::make_shared<run::Report>();
  report->seed = seed;
  report->repeat = std::move(repeat);
  online::Result& result = report->result;
  result.verdict = online::Verdict::kInconclusive;
  result.cause = online::Cause::kObstacle;
  result.reason = "the test was stopped by a signal before it could count its events";
  return {.exit_code = kExitInconclusive,
          .text = [line = Headline(result.verdict, result.reason)] { return line + ".\n"; },
          .json = [report] { return AsJson(*report); },
          .junit = [report, name] { return SuiteOf(*report, name); }};
}

}  // namespace lockstep::report
