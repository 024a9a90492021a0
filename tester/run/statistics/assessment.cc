#include "tester/run/statistics/assessment.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"

namespace lockstep::statistics {
namespace {

constexpr uint64_t kStages = 100;  // Of a plot.

std::vector<Assessment::Reliability> ReliabilityOf(const std::vector<Verdict>& verdicts,
                                                   double confidence) {
  std::vector<Assessment::Reliability> stages;
  const uint64_t stride = (verdicts.size() + kStages - 1) / kStages;
  Score score;
  for (const Verdict verdict : verdicts) {
    score.Add(verdict);
    if (score.runs % stride != 0 && score.runs < verdicts.size()) continue;
    stages.push_back({score,
                      {ExactInterval({score.passed(), score.runs}, confidence).low,
                       ExactInterval({score.runs - score.failed, score.runs}, confidence).high}});
  }
  return stages;
}

void TestClaim(const std::vector<Verdict>& verdicts, size_t unbroken, Assessment& assessment) {
  Claim& claim =
      assessment.claim.emplace(*assessment.questions.fails_under, assessment.questions.confidence);
  Claim again = claim;
  for (size_t run = 0; run < unbroken; ++run) claim.Add(verdicts[run]);
  const uint64_t runs = claim.score().runs;
  const uint64_t stride = (runs + kStages - 1) / kStages;
  assessment.claim_stages = {{}};
  for (uint64_t run = 1; run <= runs; ++run) {
    again.Add(verdicts[run - 1]);
    if (run % stride != 0 && run < runs) continue;
    assessment.claim_stages.push_back({run, again.support(), again.opposition()});
  }
}

// `needed` is the evidence that rejects. That is convex in the count, so those that fit are a
// range.
Assessment::Comparison Compare(const Frequency& frequency, double needed) {
  const double chance = frequency.mean_chance();
  const auto rejects = [&](int64_t events) {
    return EvidenceOfOther({static_cast<uint64_t>(events), frequency.trials},
                           frequency.mean_chances()) >= needed;
  };
  const auto last_fitting = [&](int64_t beyond) {
    int64_t fitting = std::llround(chance * static_cast<double>(frequency.trials));
    while (std::abs(beyond - fitting) > 1) {
      const int64_t middle = (fitting + beyond) / 2;
      (rejects(middle) ? beyond : fitting) = middle;
    }
    return Share(fitting, frequency.trials);
  };
  return {.frequency = frequency,
          .fitting = {last_fitting(-1), last_fitting(static_cast<int64_t>(frequency.trials) + 1)},
          .rejected = rejects(static_cast<int64_t>(frequency.observed))};
}

}  // namespace

double Share(uint64_t part, uint64_t whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

std::string Percent(double share) {
  const int nines = share < 1 ? static_cast<int>(-std::log10(1 - share)) : 0;
  return absl::StrFormat("%.*g%%", 3 + std::max(nines - 1, 0), 100 * share);
}

std::string Assessment::Comparison::Name() const {
  return output + (condition.empty() ? "" : " (" + condition + ")");
}

std::string Assessment::Comparison::Expected() const {
  const auto [low, high] = frequency.mean_chances();
  return Percent(low) == Percent(high) ? Percent(low) : Percent(low) + " to " + Percent(high);
}

void Score::Add(Verdict verdict) {
  ++runs;
  if (verdict == Verdict::kFail) ++failed;
  if (verdict == Verdict::kInconclusive) ++inconclusive;
}

Claim::Claim(double fails_under, double confidence)
    : fails_under_(fails_under), needed_(-std::log1p(-confidence)) {}

void Claim::Add(Verdict verdict) {
  if (verdict_ != Verdict::kInconclusive) return;
  score_.Add(verdict);
  if (verdict == Verdict::kPass && support() >= needed_) verdict_ = Verdict::kPass;
  if (verdict == Verdict::kFail && opposition() >= needed_) verdict_ = Verdict::kFail;
}

double Claim::support() const {
  return EvidenceOfLess({score_.runs - score_.passed(), score_.runs}, fails_under_);
}

double Claim::opposition() const {
  return EvidenceOfMore({score_.failed, score_.runs}, fails_under_);
}

double Claim::FewestRuns() const { return std::ceil(needed_ / -std::log1p(-fails_under_)); }

std::optional<std::string> Assessment::Rejection() const {
  const Comparison* worst = nullptr;
  for (const Comparison& one : comparisons) {
    // Of two outputs that are off by as much, the rarer one tells more.
    if (one.rejected && (worst == nullptr || one.frequency.expected < worst->frequency.expected)) {
      worst = &one;
    }
  }
  if (worst == nullptr) return std::nullopt;
  return absl::StrFormat(
      "the output %s came in %s of %d cases, where the implementation profile says %s",
      worst->Name(), Percent(Share(worst->frequency.observed, worst->frequency.trials)),
      worst->frequency.trials, worst->Expected());
}

Assessment Assess(const Questions& questions, const std::vector<Verdict>& verdicts, size_t unbroken,
                  const OutputCounts& outputs) {
  Assessment assessment = {.questions = questions, .skipped = outputs.skipped};
  if (questions.reliability) assessment.reliability = ReliabilityOf(verdicts, questions.confidence);
  if (questions.fails_under) TestClaim(verdicts, unbroken, assessment);
  for (const auto& [key, frequency] : outputs.frequencies) {
    const double risk = questions.false_alarm / static_cast<double>(outputs.frequencies.size());
    Assessment::Comparison& one =
        assessment.comparisons.emplace_back(Compare(frequency, -std::log(risk)));
    std::tie(one.condition, one.output) = key;
  }
  return assessment;
}

}  // namespace lockstep::statistics
