// The file that --results writes and lockstep merge reads. docs/campaigns.md describes the format,
// which is kept for good.
#ifndef TESTER_RUN_CAMPAIGN_RESULTS_FILE_H_
#define TESTER_RUN_CAMPAIGN_RESULTS_FILE_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "tester/run/campaign/results.h"

namespace lockstep::campaign {

std::string Encode(const Results& results);

// An error is a clause. What it returns is consistent, whatever the text.
absl::StatusOr<Results> Decode(absl::string_view text);

// Reads the files and merges them. It warns of one that is empty, and leaves it out.
absl::StatusOr<Results> MergeFiles(const std::vector<std::string>& paths);

bool HoldsResults(const std::string& path);

// Only the runs, the coverage and the detail, which is what a worker sends.
std::string EncodeFindings(const Results& results);
absl::StatusOr<Results> DecodeFindings(absl::string_view text);

// A JSON object with one more key, "runs", for which `append` writes each element. A tree of a
// million runs would be too slow after Ctrl-C.
std::string WithRuns(std::string object, const Results& results,
                     void (*append)(uint64_t seed, const Run&, std::string&));

}  // namespace lockstep::campaign

#endif  // TESTER_RUN_CAMPAIGN_RESULTS_FILE_H_
