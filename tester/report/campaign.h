// A campaign's results as text, as JUnit and as JSON. docs/campaigns.md describes the JSON keys,
// which are kept for good.
#ifndef TESTER_REPORT_CAMPAIGN_H_
#define TESTER_REPORT_CAMPAIGN_H_

#include <optional>
#include <string>

#include "absl/time/clock.h"
#include "tester/report/outcome.h"
#include "tester/run/campaign/results.h"
#include "tester/run/setup.h"

namespace lockstep::report {

Outcome OutcomeOf(const campaign::Results& results);

// One run in full, as a worker hands it over.
campaign::Detail DetailOf(const run::Report& report, const run::Setup& setup, const Sinks& sinks);

// One sentence, without a capital or a full stop.
std::string Reason(const campaign::Results& results);

std::string AsText(const campaign::Results& results);

// A case for each run, and one that errs if runs or shards are missing. A claim and the check
// of output frequencies have one each.
junit::TestSuite AsSuite(const campaign::Results& results);

// For --json. Ends with a newline.
std::string AsJson(const campaign::Results& results);

// For page::Content's `campaign`.
std::string AsPageData(const campaign::Results& results);

// One line on standard error, which is gone once the runs are.
class ProgressBar {
 public:
  ~ProgressBar() { Erase(); }

  // Requires that standard error is a terminal.
  void Show(const campaign::Results& results);

 private:
  void Erase();

  absl::Time began_ = absl::Now();
  std::optional<absl::Time> drawn_;
};

}  // namespace lockstep::report

#endif  // TESTER_REPORT_CAMPAIGN_H_
