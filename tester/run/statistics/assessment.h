// statistics/ answers what a user asks of many runs together: how reliable the program is, whether
// it fails in under some share of runs, and whether its outputs fit the implementation profile.
// It sees only verdicts in order of seed and counts that add up (frequency.h), so the answer is the
// same however the runs were spread over jobs and shards. Its tests stay valid however often one
// looks (inference.h), so a campaign may stop as soon as a claim is decided. docs/profiles.md says
// what the figures mean.
#ifndef TESTER_RUN_STATISTICS_ASSESSMENT_H_
#define TESTER_RUN_STATISTICS_ASSESSMENT_H_

#include <optional>
#include <string>
#include <vector>

#include "tester/online/result.h"
#include "tester/run/statistics/frequency.h"
#include "tester/run/statistics/inference.h"

namespace lockstep::statistics {

double Share(uint64_t part, uint64_t whole);

// With enough digits to tell 99.996% from 100%.
std::string Percent(double share);

// The shards of one campaign have the same.
struct Questions {
  bool reliability = false;  // Never of guided runs.
  bool frequencies = false;
  std::optional<double> fails_under;
  double confidence = 0.95;
  double false_alarm = 0.001;

  bool any() const { return reliability || frequencies || fails_under; }
  friend bool operator==(const Questions&, const Questions&) = default;
};

// Runs so far. An inconclusive one counts against whatever is being shown.
struct Score {
  uint64_t runs = 0;
  uint64_t failed = 0;
  uint64_t inconclusive = 0;

  void Add(Verdict verdict);
  uint64_t passed() const { return runs - failed - inconclusive; }
};

// The sequential test of "fails in under this share of runs". It is wrong either way with a chance
// of at most 1 - confidence.
class Claim {
 public:
  Claim(double fails_under, double confidence);

  // Ignores runs once it is decided.
  void Add(Verdict verdict);

  // A pass if it holds, and inconclusive until it is decided.
  Verdict verdict() const { return verdict_; }
  const Score& score() const { return score_; }

  // Logarithms. Whichever reaches needed() decides.
  double support() const;
  double opposition() const;
  double needed() const { return needed_; }

  // The runs that it takes if all pass.
  double FewestRuns() const;

 private:
  double fails_under_;
  double needed_;
  Score score_;
  Verdict verdict_ = Verdict::kInconclusive;
};

struct Assessment {
  struct Reliability {
    Score score;
    online::Interval interval;
  };
  struct ClaimStage {
    uint64_t runs = 0;
    double support = 0;
    double opposition = 0;
  };
  struct Comparison {
    std::string condition;
    std::string output;
    Frequency frequency;
    online::Interval fitting;  // The shares that would not be rejected.
    bool rejected = false;

    std::string Name() const;      // "pong (Busy)".
    std::string Expected() const;  // "25%", or "20% to 30%".
  };

  Questions questions;
  std::vector<Reliability> reliability;  // After more and more runs. The last has all.
  std::optional<Claim> claim;
  std::vector<ClaimStage> claim_stages;
  std::vector<Comparison> comparisons;
  uint64_t skipped = 0;
  uint64_t idle = 0;  // Runs that were left out, since they say nothing about reliability.

  // The rejected comparison of the rarest output, as a clause.
  std::optional<std::string> Rejection() const;
};

// `verdicts` are in order of seed, and the first `unbroken` have no seed missing before them.
Assessment Assess(const Questions& questions, const std::vector<Verdict>& verdicts, size_t unbroken,
                  const OutputCounts& outputs);

}  // namespace lockstep::statistics

#endif  // TESTER_RUN_STATISTICS_ASSESSMENT_H_
