// How each kind of result from tester/run reads. Each has a file of its own, and the page of docs/
// that is named here describes its JSON keys, which are kept for good.
#ifndef TESTER_REPORT_OUTCOME_OF_H_
#define TESTER_REPORT_OUTCOME_OF_H_

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "tester/report/outcome.h"
#include "tester/run/campaign/results.h"
#include "tester/run/check/check.h"
#include "tester/run/demo/demo.h"
#include "tester/run/suite/generation.h"

namespace lockstep::report {

// One run: run_outcome.cc and docs/testing.md.
Outcome OutcomeOf(const run::Report& report, const run::Setup& setup);

// For the Fallback of a run that is under way: inconclusive, and with nothing but the verdict.
Outcome OutcomeOfUnfinishedRun(const std::string& name, uint64_t seed,
                               std::vector<std::string> repeat);

// For a campaign's results: one run in full, as a worker hands it over, and the model's drawing.
campaign::Detail DetailOf(const run::Report& report, const run::Setup& setup, const Sinks& sinks);
std::string DrawingOf(const run::Setup& setup);

// campaign.cc and docs/campaigns.md.
Outcome OutcomeOf(const campaign::Results& results);

// check.cc and docs/check.md. Without `traces`, an answer has no witness or counterexample.
Outcome OutcomeOf(const absl::StatusOr<check::Checked>& checked, bool traces);

// generate.cc and docs/generate.md.
Outcome OutcomeOf(const suite::Generated& generated, const std::string& folder);

// The list that `lockstep demo` prints: demos.cc.
Outcome OutcomeOf(const std::map<std::string, demo::Demo>& demos);

}  // namespace lockstep::report

#endif  // TESTER_REPORT_OUTCOME_OF_H_
