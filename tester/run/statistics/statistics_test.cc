#include <cmath>

#include "gtest/gtest.h"
#include "tester/run/statistics/assessment.h"
#include "vclock/base/random.h"

namespace lockstep::statistics {
namespace {

using vclock::Random;

double AtMost(int events, int trials, double chance) {
  double sum = 0;
  for (int k = 0; k <= events; ++k) {
    sum += std::exp(std::lgamma(trials + 1) - std::lgamma(k + 1) - std::lgamma(trials - k + 1) +
                    (k * std::log(chance)) + ((trials - k) * std::log1p(-chance)));
  }
  return sum;
}

TEST(ExactInterval, LeavesHalfTheRiskInEachTail) {
  const online::Interval range = ExactInterval({7, 50}, 0.95);
  EXPECT_NEAR(AtMost(7, 50, range.high), 0.025, 1e-9);
  EXPECT_NEAR(AtMost(6, 50, range.low), 0.975, 1e-9);
  EXPECT_EQ(ExactInterval({0, 50}, 0.95).low, 0);
  EXPECT_EQ(ExactInterval({50, 50}, 0.95).high, 1);
  EXPECT_NEAR(ExactInterval({1'000'000, 1'000'000}, 0.95).low, std::pow(0.025, 1e-6), 1e-12);
}

TEST(ExactInterval, CoversTheTrueRate) {
  for (const double rate : {0.5, 0.9, 0.99}) {
    int covered = 0;
    for (int seed = 1; seed <= 1000; ++seed) {
      Random random(seed);
      Count passes = {0, 200};
      for (int run = 0; run < 200; ++run) passes.events += random.Fraction() <= rate ? 1 : 0;
      const online::Interval range = ExactInterval(passes, 0.95);
      covered += range.low <= rate && rate <= range.high ? 1 : 0;
    }
    EXPECT_GE(covered, 930) << rate;
  }
}

TEST(Reliability, IsWidenedBothWaysByInconclusiveRuns) {
  std::vector<Verdict> verdicts(250, Verdict::kPass);
  verdicts[3] = Verdict::kFail;
  verdicts[5] = verdicts[7] = Verdict::kInconclusive;
  const online::Interval range =
      Assess({.reliability = true}, verdicts, 250, {}).reliability.back().interval;
  EXPECT_EQ(range.low, ExactInterval({247, 250}, 0.95).low);
  EXPECT_EQ(range.high, ExactInterval({249, 250}, 0.95).high);
}

// The exact chance of a verdict within so many runs. A claim depends only on its counts.
double ChanceOf(Verdict wanted, double rate, const Claim& start, int runs) {
  std::map<uint64_t, std::pair<Claim, double>> open = {{0, {start, 1}}};
  double chance = 0;
  for (int run = 0; run < runs; ++run) {
    for (const auto& [failed, path] : std::exchange(open, {})) {
      for (const bool fails : {false, true}) {
        Claim next = path.first;
        next.Add(fails ? Verdict::kFail : Verdict::kPass);
        const double mass = path.second * (fails ? rate : 1 - rate);
        if (next.verdict() == wanted) chance += mass;
        if (next.verdict() != Verdict::kInconclusive) continue;
        open.try_emplace(next.score().failed, next, 0).first->second.second += mass;
      }
    }
  }
  return chance;
}

TEST(Claim, KeepsItsErrorRatesAtTheLimit) {
  const Claim claim(0.1, 0.95);
  EXPECT_LE(ChanceOf(Verdict::kPass, 0.1, claim, 1500), 0.05);
  EXPECT_LE(ChanceOf(Verdict::kFail, 0.1, claim, 1500), 0.05);
  EXPECT_GE(ChanceOf(Verdict::kPass, 0.03, claim, 500), 0.98);
  EXPECT_GE(ChanceOf(Verdict::kFail, 0.25, claim, 200), 0.98);
}

TEST(Claim, StopsNearlyAsSoonAsAnyTestCould) {
  Claim claim(0.001, 0.99);
  while (claim.verdict() == Verdict::kInconclusive) claim.Add(Verdict::kPass);
  EXPECT_EQ(claim.FewestRuns(), 4603);
  EXPECT_GE(claim.score().runs, 4603U);
  EXPECT_LE(claim.score().runs, 4700U);
}

TEST(Claim, IsNotDecidedByInconclusiveRunsOrPastAGap) {
  const Questions questions = {.fails_under = 0.1};
  EXPECT_EQ(Assess(questions, std::vector(500, Verdict::kInconclusive), 500, {}).claim->verdict(),
            Verdict::kInconclusive);
  EXPECT_EQ(Assess(questions, std::vector(500, Verdict::kPass), 10, {}).claim->verdict(),
            Verdict::kInconclusive);
}

// Three conditions, with chances that depend on what came before.
int Rejections(double excess, double false_alarm) {
  int rejections = 0;
  for (int seed = 1; seed <= 200; ++seed) {
    Random random(seed);
    OutputCounts counts;
    for (const char* condition : {"a", "b", "c"}) {
      Frequency& frequency = counts.frequencies[{condition, "refused"}];
      for (bool came = false; frequency.trials < 400;) {
        const double chance = came ? 0.3 : 0.02;
        came = random.Fraction() <= chance + excess;
        frequency.Note({chance, chance}, came);
      }
    }
    const Questions questions = {.frequencies = true, .false_alarm = false_alarm};
    rejections += Assess(questions, {}, 0, counts).Rejection() ? 1 : 0;
  }
  return rejections;
}

TEST(Frequencies, RaiseFewFalseAlarmsAndManyTrueOnes) {
  EXPECT_LE(Rejections(0, 0.05), 10);
  EXPECT_GE(Rejections(0.08, 0.001), 190);
}

TEST(Frequencies, RejectWhatWasImpossible) {
  OutputCounts counts;
  Frequency& frequency = counts.frequencies[{"", "lost"}];
  frequency.Note({0, 0}, false);
  EXPECT_FALSE(Assess({.frequencies = true}, {}, 0, counts).Rejection());
  frequency.Note({0, 0}, true);
  EXPECT_TRUE(Assess({.frequencies = true}, {}, 0, counts).Rejection());
}

}  // namespace
}  // namespace lockstep::statistics
