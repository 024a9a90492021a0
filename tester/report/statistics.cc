#include "tester/report/statistics.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "vclock/base/wording.h"

namespace lockstep::report {
namespace {

using statistics::Assessment;
using statistics::Percent;
using statistics::Score;
using statistics::Share;

std::string ReliabilityText(const Assessment::Reliability& all, double confidence) {
  const Score& score = all.score;
  return absl::StrFormat(
      "Reliability: %d of %s passed. At %s confidence, %s to %s of runs pass.\n%s", score.passed(),
      vclock::Plural(score.runs, "run"), Percent(confidence), Percent(all.interval.low),
      Percent(all.interval.high),
      score.inconclusive == 0 ? ""
                              : "  Inconclusive runs count as failed for the lower end, and as "
                                "passed for the upper.\n");
}

std::string FrequenciesText(const Assessment& assessment) {
  const char* fit = assessment.Rejection() ? "do not fit" : "fit";
  std::string text =
      assessment.comparisons.empty()
          ? "Outputs: none could be compared with the implementation profile.\n"
          : absl::StrFormat("Outputs %s the implementation profile, at a false-alarm rate of %s:\n",
                            fit, Percent(assessment.questions.false_alarm));
  for (const Assessment::Comparison& one : assessment.comparisons) {
    absl::StrAppendFormat(&text, "  %s: %d of %d (%s), expected %s; %s to %s would fit%s\n",
                          one.Name(), one.frequency.observed, one.frequency.trials,
                          Percent(Share(one.frequency.observed, one.frequency.trials)),
                          one.Expected(), Percent(one.fitting.low), Percent(one.fitting.high),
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
  const statistics::Claim& claim = *assessment.claim;
  const char* decided = claim.verdict() == Verdict::kPass ? "holds" : "refuted";
  Json json = {{"fails_under", *assessment.questions.fails_under},
               {"confidence", assessment.questions.confidence},
               {"outcome", claim.verdict() == Verdict::kInconclusive ? "undecided" : decided},
               {"reason", ClaimInWords(assessment)}};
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
                                   {"trials", one.frequency.trials},
                                   {"observed", one.frequency.observed},
                                   {"chance", one.frequency.mean_chance()},
                                   {"chance_low", one.frequency.mean_chances().low},
                                   {"chance_high", one.frequency.mean_chances().high},
                                   {"low", one.fitting.low},
                                   {"high", one.fitting.high},
                                   {"rejected", one.rejected}});
  }
  return json;
}

}  // namespace

std::string ClaimInWords(const Assessment& assessment) {
  const char* decided = assessment.claim->verdict() == Verdict::kPass ? "holds" : "is refuted";
  return absl::StrFormat(
      "\"fails in under %s of runs\" %s at %s confidence after %s",
      Percent(*assessment.questions.fails_under),
      assessment.claim->verdict() == Verdict::kInconclusive ? "is undecided" : decided,
      Percent(assessment.questions.confidence),
      vclock::Plural(assessment.claim->score().runs, "run"));
}

std::string StatisticsText(const Assessment& assessment) {
  std::string text;
  if (!assessment.reliability.empty())
    text += ReliabilityText(assessment.reliability.back(), assessment.questions.confidence);
  if (assessment.idle > 0) {
    absl::StrAppend(&text, "Not counted: ", vclock::Plural(assessment.idle, "run"),
                    " in which the program took no input, or nothing was observed.\n");
  }
  if (assessment.questions.frequencies) text += FrequenciesText(assessment);
  return text;
}

Json StatisticsJson(const Assessment& assessment) {
  Json json = Json::object();
  if (!assessment.reliability.empty()) json["reliability"] = ReliabilityJson(assessment);
  if (assessment.idle > 0) json["idle_runs"] = assessment.idle;
  if (assessment.claim) json["claim"] = ClaimJson(assessment);
  if (assessment.questions.frequencies) json["frequencies"] = FrequenciesJson(assessment);
  return json;
}

}  // namespace lockstep::report
