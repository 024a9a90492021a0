// One run in all its forms.
#ifndef TESTER_REPORT_RUN_OUTCOME_H_
#define TESTER_REPORT_RUN_OUTCOME_H_

#include <cstdint>
#include <string>
#include <vector>

#include "tester/report/outcome.h"
#include "tester/run/run.h"

namespace lockstep::report {

Outcome OutcomeOf(const run::Report& report, const run::Setup& setup);

// For page::Content.
std::string DrawingOf(const run::Setup& setup);

// For the Fallback of a run that is under way: inconclusive, and with nothing but the verdict.
Outcome OutcomeOfUnfinishedRun(const std::string& name, uint64_t seed,
                               std::vector<std::string> repeat);

}  // namespace lockstep::report

#endif  // TESTER_REPORT_RUN_OUTCOME_H_
