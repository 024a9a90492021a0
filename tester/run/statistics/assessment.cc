#include "tester/run/statistics/assessment.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "vclock/base/json.h"
#include "vclock/base/wording.h"

namespace lockstep::statistics {
namespace {

using online::Verdict;
using vclock::Json;

constexpr uint64_t kStages = 100;  // Of a plot.

double Share(uint64_t part, uint64_t whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

// With enough digits to tell 99.996% from 100%.
std::string Percent(double share) {
  const int nines = share < 1 ? static_cast<int>(-std::log10(1 - share)) : 0;
  return absl::StrFormat("%.*g%%", 3 + std::max(nines - 1, 0), 100 * share);
}

std::string Runs(uint64_t count) { return vclock::Plural(count, "run"); }

std::string Expected(const Tally& tally) {
  const auto [low, high] = tally.mean_chances();
  return Percent(low) == Percent(high) ? Percent(low) : Percent(low) + " to " + Percent(high);
}

std::string Name(const Assessment::Comparison& one) {
  return one.output + (one.condition.empty() ? "" : " (" + one.condition + ")");
}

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
Assessment::Comparison Compare(const Tally& tally, double needed) {
  const double chance = tally.mean_chance();
  const auto rejects = [&](int64_t events) {
    return EvidenceOfOther({static_cast<uint64_t>(events), tally.trials}, tally.mean_chances()) >=
           needed;
  };
  const auto last_fitting = [&](int64_t beyond) {
    int64_t fitting = std::llround(chance * static_cast<double>(tally.trials));
    while (std::abs(beyond - fitting) > 1) {
      const int64_t middle = (fitting + beyond) / 2;
      (rejects(middle) ? beyond : fitting) = middle;
    }
    return Share(fitting, tally.trials);
  };
  return {.tally = tally,
          .fitting = {last_fitting(-1), last_fitting(static_cast<int64_t>(tally.trials) + 1)},
          .rejected = rejects(static_cast<int64_t>(tally.observed))};
}

std::string ReliabilityText(const Assessment::Reliability& all, double confidence) {
  const Score& score = all.score;
  return absl::StrFormat(
      "Reliability: %d of %s passed. At %s confidence, %s to %s of runs pass.\n%s", score.passed(),
      Runs(score.runs), Percent(confidence), Percent(all.interval.low), Percent(all.interval.high),
      score.inconclusive == 0 ? ""
                              : "  Inconclusive runs count as failed for the lower end, and as "
                                "passed for the upper.\n");
}

std::string FrequenciesText(const Assessment& assessment) {
  const char* outcome = assessment.Rejection() ? "do not fit" : "fit";
  std::string text =
      assessment.comparisons.empty()
          ? "Outputs: none could be compared with the implementation profile.\n"
          : absl::StrFormat("Outputs %s the implementation profile, at a false-alarm rate of %s:\n",
                            outcome, Percent(assessment.questions.false_alarm));
  for (const Assessment::Comparison& one : assessment.comparisons) {
    absl::StrAppendFormat(&text, "  %s: %d of %d (%s), expected %s; %s to %s would fit%s\n",
                          Name(one), one.tally.observed, one.tally.trials,
                          Percent(Share(one.tally.observed, one.tally.trials)), Expected(one.tally),
                          Percent(one.fitting.low), Percent(one.fitting.high),
                          one.rejected ? "  <- rejected" : "");
  }
  if (assessment.skipped > 0) {
    absl::StrAppend(&text, "  Not compared: ", assessment.skipped,
                    ", where another event could have come first or the chances were unknown.\n");
  }
  return text;
}

Json ScoreJson(const Score& score) {
  return {{"runs", score.runs},
          {"passed", score.passed()},
          {"failed", score.failed},
          {"inconclusive", score.inconclusive}};
}

Json ReliabilityJson(const Assessment& assessment) {
  const auto& [score, interval] = assessment.reliability.back();
  Json json = ScoreJson(score);
  json.update({{"estimate", Share(score.passed(), score.runs)},
               {"confidence", assessment.questions.confidence},
               {"low", interval.low},
               {"high", interval.high}});
  for (const auto& [so_far, range] : assessment.reliability) {
    json["stages"].push_back(
        {so_far.runs, Share(so_far.passed(), so_far.runs), range.low, range.high});
  }
  return json;
}

Json ClaimJson(const Assessment& assessment) {
  const Claim& claim = *assessment.claim;
  const char* decided = claim.verdict() == Verdict::kPass ? "holds" : "refuted";
  Json json = {{"fails_under", *assessment.questions.fails_under},
               {"confidence", assessment.questions.confidence},
               {"outcome", claim.verdict() == Verdict::kInconclusive ? "undecided" : decided},
               {"reason", assessment.ClaimInWords()}};
  json.update(ScoreJson(claim.score()));
  const auto scaled = [&](double evidence) { return std::max(evidence / claim.needed(), -1.0); };
  for (const auto& [runs, support, opposition] : assessment.claim_stages) {
    json["stages"].push_back({runs, scaled(support), scaled(opposition)});
  }
  return json;
}

Json FrequenciesJson(const Assessment& assessment) {
  Json json = {{"rejected", assessment.Rejection().has_value()},
               {"false_alarm", assessment.questions.false_alarm},
               {"skipped", assessment.skipped},
               {"comparisons", Json::array()}};
  for (const Assessment::Comparison& one : assessment.comparisons) {
    json["comparisons"].push_back({{"output", one.output},
                                   {"condition", one.condition},
                                   {"trials", one.tally.trials},
                                   {"observed", one.tally.observed},
                                   {"chance", one.tally.mean_chance()},
                                   {"chance_low", one.tally.mean_chances().low},
                                   {"chance_high", one.tally.mean_chances().high},
                                   {"low", one.fitting.low},
                                   {"high", one.fitting.high},
                                   {"rejected", one.rejected}});
  }
  return json;
}

}  // namespace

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
    if (one.rejected && (worst == nullptr || one.tally.expected < worst->tally.expected)) {
      worst = &one;
    }
  }
  if (worst == nullptr) return std::nullopt;
  return absl::StrFormat(
      "the output %s came in %s of %d cases, where the implementation profile says %s",
      Name(*worst), Percent(Share(worst->tally.observed, worst->tally.trials)), worst->tally.trials,
      Expected(worst->tally));
}

std::string Assessment::ClaimInWords() const {
  const char* decided = claim->verdict() == Verdict::kPass ? "holds" : "is refuted";
  return absl::StrFormat("\"fails in under %s of runs\" %s at %s confidence after %s",
                         Percent(*questions.fails_under),
                         claim->verdict() == Verdict::kInconclusive ? "is undecided" : decided,
                         Percent(questions.confidence), Runs(claim->score().runs));
}

std::string Assessment::AsText() const {
  std::string text;
  if (!reliability.empty()) text += ReliabilityText(reliability.back(), questions.confidence);
  if (idle > 0) {
    absl::StrAppend(&text, "Not counted: ", Runs(idle),
                    " in which the program took no input, or nothing was observed.\n");
  }
  if (questions.frequencies) text += FrequenciesText(*this);
  return text;
}

std::string Assessment::AsJson() const {
  Json json = Json::object();
  if (!reliability.empty()) json["reliability"] = ReliabilityJson(*this);
  if (idle > 0) json["idle_runs"] = idle;
  if (claim) json["claim"] = ClaimJson(*this);
  if (questions.frequencies) json["frequencies"] = FrequenciesJson(*this);
  return vclock::Dump(json);
}

Assessment Assess(const Questions& questions, const std::vector<Verdict>& verdicts, size_t unbroken,
                  const OutputCounts& outputs) {
  Assessment assessment = {.questions = questions, .skipped = outputs.skipped};
  if (questions.reliability) assessment.reliability = ReliabilityOf(verdicts, questions.confidence);
  if (questions.fails_under) TestClaim(verdicts, unbroken, assessment);
  for (const auto& [key, tally] : outputs.tallies) {
    const double risk = questions.false_alarm / static_cast<double>(outputs.tallies.size());
    Assessment::Comparison& one =
        assessment.comparisons.emplace_back(Compare(tally, -std::log(risk)));
    std::tie(one.condition, one.output) = key;
  }
  return assessment;
}

}  // namespace lockstep::statistics
