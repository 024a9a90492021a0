// One run in all its forms. `name` is the title of its page and the name of its JUnit suite.
#ifndef TESTER_REPORT_RUN_OUTCOME_H_
#define TESTER_REPORT_RUN_OUTCOME_H_

#include <cstdint>
#include <string>
#include <vector>

#include "tester/models/timed/model/model.h"
#include "tester/report/outcome.h"
#include "tester/report/page/page.h"
#include "tester/run/report.h"

namespace lockstep::report {

// `model` is null for a run that had none.
Outcome OutcomeOf(const run::Report& report, const std::string& name, const model::Model* model,
                  std::vector<page::Plot> plots = {});

// For the Fallback of a run that is under way: inconclusive, and with nothing but the verdict.
Outcome OutcomeOfUnfinishedRun(const std::string& name, uint64_t seed,
                               std::vector<std::string> repeat);

}  // namespace lockstep::report

#endif  // TESTER_REPORT_RUN_OUTCOME_H_
