// A campaign's results as text, as JUnit and as JSON. docs/campaigns.md describes the JSON keys and
// the results file, which are kept for good.
#ifndef TESTER_RUN_CAMPAIGN_SUMMARY_H_
#define TESTER_RUN_CAMPAIGN_SUMMARY_H_

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "tester/report/junit/junit.h"
#include "tester/run/campaign/results.h"

namespace lockstep::campaign {

// One sentence, without a capital or a full stop.
std::string Reason(const Results& results);

std::string AsText(const Results& results);

// A case for each run, and one that errs if runs or shards are missing. A claim and the check
// of output frequencies have one each.
report::junit::Suite AsSuite(const Results& results);

// For --json. Ends with a newline.
std::string AsJson(const Results& results);

// For page::Content's `campaign`.
std::string AsPageData(const Results& results);

// The results file.
std::string Encode(const Results& results);

// An error is a clause. What it returns is consistent, whatever the text.
absl::StatusOr<Results> Decode(absl::string_view text);

// The same for only the runs, the coverage and the detail, which is what a worker sends.
std::string EncodeFindings(const Results& results);
absl::StatusOr<Results> DecodeFindings(absl::string_view text);

}  // namespace lockstep::campaign

#endif  // TESTER_RUN_CAMPAIGN_SUMMARY_H_
