#include "tester/report/campaign.h"

#include "tester/report/page/page.h"
#include "tester/report/run_outcome.h"
#include "tester/run/campaign/results_file.h"

namespace lockstep::report {

Outcome OutcomeOf(const campaign::Results& results) {
  const auto html = [&results] {
    return page::AsHtml({.title = results.identity.name,
                         .drawing = results.drawing,
                         .run = results.detail ? results.detail->page : "",
                         .campaign = AsPageData(results),
                         .coverage = results.coverage});
  };
  return {.exit_code = ExitCodeOf(results.verdict()),
          .text = [&results] { return AsText(results); },
          .json = [&results] { return AsJson(results); },
          .junit = [&results] { return AsSuite(results); },
          .page = html,
          .results = [&results] { return campaign::Encode(results); }};
}

campaign::Detail DetailOf(const run::Report& report, const run::Setup& setup,
                          const Destination& destination) {
  const Outcome outcome = OutcomeOf(report, setup);
  return {report.seed, outcome.text(), outcome.json(),
          destination.NeedsPageData() ? page::RunData(report) : ""};
}

}  // namespace lockstep::report
