#include "tester/models/timed/search/search.h"

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "gtest/gtest.h"
#include "tester/models/timed/search/testing/benchmark_models.h"
#include "tester/models/timed/uppaal/reader.h"

namespace lockstep::search {
namespace {

Result Ask(const std::string& text, absl::string_view query, const Options& options = {}) {
  return Search(uppaal::ReadModel(text, "m.xta", {.queries = {std::string(query)}}).value(),
                options);
}

std::optional<bool> Holds(const std::string& text, absl::string_view query) {
  const Result result = Ask(text, query);
  EXPECT_TRUE(result.error.ok() && result.answers[0].error.ok())
      << result.error << result.answers[0].error;
  return result.answers[0].holds;
}

std::string One(absl::string_view declarations, absl::string_view body) {
  return absl::StrCat(declarations, "\nprocess P() { ", body, " }\nsystem P;");
}

TEST(SearchTest, CountsTheDiscreteStatesThatTCheckerCounts) {
  constexpr std::array kFischer = {65, 220, 727, 2378, 7737};
  constexpr std::array kCsmaCd = {47, 166, 535, 1608, 4585};
  for (int size = 3; size <= 7; ++size) {
    const Result fischer = Ask(Fischer(size), kFischerQuery);
    EXPECT_EQ(fischer.answers[0].holds, true);
    EXPECT_EQ(fischer.statistics.discrete_states, kFischer[size - 3]);
    EXPECT_EQ(fischer.statistics.zones, kFischer[size - 3]);
    const Result csma = Ask(CsmaCd(size), kCsmaCdQuery);
    EXPECT_EQ(csma.answers[0].holds, true);
    EXPECT_EQ(csma.statistics.discrete_states, kCsmaCd[size - 3]);
  }
}

TEST(SearchTest, FischerWithAWeakGuardHasACounterexample) {
  const Answer answer = Ask(Fischer(3, ">="), kFischerQuery).answers[0];
  EXPECT_EQ(answer.holds, false);
  ASSERT_TRUE(answer.trace && answer.trace->timed);
  EXPECT_EQ(answer.trace->steps.size(), 6);
  EXPECT_EQ(answer.trace->end_time, 20 * answer.trace->ticks_per_unit);
}

TEST(SearchTest, QuantifiersPickProcesses) {
  EXPECT_EQ(Holds(Fischer(3), "A[] (sum (i : int[1,3]) P(i).cs) <= 1"), true);
  EXPECT_EQ(Holds(Fischer(3), "A[] forall (i : int[1,3]) P(i).req imply P(i).x <= K"), true);
  EXPECT_EQ(Holds(Fischer(3), "A[] forall (i : int[1,3]) P(i).req imply P(i).x < K"), false);
  EXPECT_EQ(Holds(Fischer(3), "E<> exists (i : int[1,3]) i > 1 && P(i - 1).cs && P(i).cs"), false);
  EXPECT_EQ(Holds(Fischer(2), "E<> forall (i : int[0,30000]) P(1).x > i"), true);
}

TEST(SearchTest, TracesUseFractionsOnlyWhereNeeded) {
  const std::string text = One("clock x, y; int[0,4] n;", R"(state a { x < 1 }; init a;
      trans a -> a { guard y > 0 && n < 4; assign y = 0, n++; };)");
  EXPECT_EQ(Ask(text, "E<> n == 0").answers[0].trace->ticks_per_unit, 1);
  EXPECT_EQ(Ask(text, "E<> n == 1").answers[0].trace->ticks_per_unit, 2);
  const Trace trace = *Ask(text, "E<> n == 4").answers[0].trace;
  EXPECT_EQ(trace.ticks_per_unit, 10);
  EXPECT_EQ(trace.end_time, 4);
}

TEST(SearchTest, ATraceLeavesAStateWhoseNextEdgeIsInvalid) {
  const std::string text = One("clock x; int[0,1] n;", R"(state a, b, c; init a;
      trans a -> b { guard x >= 3; }, a -> c { assign n = 2; };)");
  const Answer answer = Ask(text, "A[] not P.b").answers[0];
  EXPECT_EQ(answer.holds, false);
  ASSERT_TRUE(answer.trace && answer.trace->timed);
  EXPECT_EQ(answer.trace->steps.size(), 1);
  EXPECT_EQ(answer.trace->end_time, 3);
}

TEST(SearchTest, PartOfAZoneCanBeDeadlocked) {
  const std::string text =
      One("clock x;", "state a; init a; trans a -> a { guard x <= 3; assign x = 0; };");
  EXPECT_EQ(Holds(text, "E<> deadlock && x <= 3"), false);
  EXPECT_EQ(Holds(text, "A[] x > 3 imply deadlock"), true);
  EXPECT_EQ(Ask(text, "A[] not deadlock").answers[0].trace->end_time, 4);
}

// Widening by lower and upper bounds alone would let x pass 3 in `a`, and then get stuck in `b`.
TEST(SearchTest, WideningInventsNoDeadlock) {
  const std::string text = One("clock x;", R"(state a { x <= 3 }, b; urgent b; init a;
      trans a -> b {}, b -> a { guard x <= 3; assign x = 0; };)");
  EXPECT_EQ(Holds(text, "A[] not deadlock"), true);
}

// x - y and z - w are always equal, but a loop makes x and y far smaller than z and w, and plain
// extrapolation then loses the link between the two differences.
TEST(SearchTest, ClockDifferencesStaySound) {
  const std::string text = One("clock x, y, z, w;", R"(state a, b, c, error; init a; trans
      a -> b { guard x >= 1 && x <= 3; assign y = 0, w = 0; },
      b -> c { guard x == 3; assign x = 0; },
      c -> b { guard y == 3; assign y = 0; },
      b -> error { guard x - y > 2 && z - w < 2; };)");
  EXPECT_EQ(Holds(text, "E<> P.error"), false);
  EXPECT_EQ(Holds(text, "E<> P.b && x - y > 2 && w > 20"), true);
  EXPECT_EQ(Holds(text, "E<> P.b && z - w < 2 && w > 20"), true);
}

TEST(SearchTest, LargeConstantsMoveToWiderBounds) {
  for (const char* limit : {"100", "100000", "2000000000"}) {
    const std::string text = One(absl::StrCat("clock x, y; const int T = ", limit, ";"), R"(
        state a { x <= 1 }, b { x <= T }, c; init a;
        trans a -> b { guard x == 1; assign y = 0; }, b -> c { guard y >= T - 1; };)");
    EXPECT_EQ(absl::StrCat(Ask(text, "E<> P.c").answers[0].trace->end_time), limit);
    EXPECT_EQ(Holds(text, "A[] P.b imply y < T"), true);
  }
}

TEST(SearchTest, StopwatchAnswersAreConfirmedOrMarked) {
  // z = x + y is no zone, so the search believes in points off that plane.
  const std::string text =
      One("clock x, y, z;", R"(state a { y' == 0 && x <= 2 }, b { x' == 0 && y <= 2 };
      init a; trans a -> b {};)");
  const Answer real = Ask(text, "E<> x == 1 && y == 1 && z == 2").answers[0];
  EXPECT_EQ(real.holds, true);
  EXPECT_FALSE(real.approximate);
  EXPECT_EQ(real.trace->end_time, 2);
  const Answer spurious = Ask(text, "E<> x == 1 && y == 1 && z == 3").answers[0];
  EXPECT_EQ(spurious.holds, std::nullopt);
  EXPECT_TRUE(spurious.approximate);
  const Answer unreachable = Ask(text, "E<> x > 2").answers[0];
  EXPECT_EQ(unreachable.holds, false);
  EXPECT_FALSE(unreachable.approximate);
}

TEST(SearchTest, AnInvalidEvaluationUnderStopwatchesIsDoubted) {
  const Result result = Ask(One("clock x, y, z; int[0,0] n;", R"(state a { x' == 0 }, b { z' == 0 };
      init a; trans a -> b {}, b -> a { guard y == 1 && x >= 1 && z >= 1; assign n = 1; };)"),
                            "A[] true");
  EXPECT_TRUE(absl::StrContains(result.error.message(), "the search is approximate"));
  EXPECT_TRUE(result.error_is_approximate);
}

TEST(SearchTest, StopwatchesThatZonesHoldExactlyGiveCertainAnswers) {
  const std::string text = One("clock x, y; int[0,1] n;", R"(
      state a { y <= 2 }, b { x' == 0 && y <= 3 }; init a;
      trans a -> b { guard y == 2; }, b -> a { guard y == 3; assign x = 0, y = 0, n = 1 - n; };)");
  EXPECT_EQ(Holds(text, "A[] not deadlock"), true);
  const Result wrong = Ask(absl::StrReplaceAll(text, {{"1 - n", "1 + n"}}), "A[] true");
  EXPECT_FALSE(wrong.error.ok());
  EXPECT_FALSE(wrong.error_is_approximate);
}

TEST(SearchTest, ClockConstraintsAndDeadlockGuardTheRestOfAQuery) {
  const std::string text = One("clock x; int i = 2; int v[2];", R"(
      state a { x <= 4 }, b; init a; trans a -> b { guard x == 4; assign i = 1; };)");
  EXPECT_EQ(Holds(text, "A[] x > 4 imply v[i] == 0"), true);
  EXPECT_EQ(Holds(text, "E<> deadlock && v[i] == 0"), true);
  EXPECT_EQ(Holds(text, "E<> (x > 4 || x < 0) && v[i] == 1"), false);
  EXPECT_FALSE(Ask(text, "A[] x > 3 imply v[i] == 0").answers[0].error.ok());
}

TEST(SearchTest, InvalidEvaluationsComeWithTheirTrace) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"assign m = n + 1;", "m.xta:2: in P: a -> b: value 3 is out of range [0,2] for m"},
      {"guard a[n] == 0;", "index 2 is out of range [0,1]"},
      {"sync c[n]!;", "index 2 is out of range [0,1]"},
      {"guard 6 / (2 - n) > 0;", "division by zero"},
      {"assign spin();", "m.xta:1: in P: a -> b: endless loop"},
      {"assign x = 1 - n;", "clock x is set to the negative value -1"},
  };
  for (const auto& [labels, message] : cases) {
    const Result result =
        Ask(One("clock x; int[0,2] n, m; int a[2]; chan c[2]; void spin() { while (n == 2) {} }",
                "state a, b; init a; trans a -> a { guard x == 5 && n < 2; assign n++, x = 0; }, a "
                "-> b {" +
                    labels + "};"),
            "A[] true");
    EXPECT_TRUE(absl::StrContains(result.error.message(), message)) << result.error;
    EXPECT_EQ(result.answers[0].holds, std::nullopt);
    ASSERT_TRUE(result.error_trace) << labels;
    EXPECT_EQ(result.error_trace->end_time, 10);
  }
}

TEST(SearchTest, AClockGuardProtectsWhatFollowsIt) {
  EXPECT_EQ(Holds(One("clock x; int n;",
                      "state a { x <= 1 }; init a; trans a -> a { guard x > 1 && 1 / n > 0; };"),
                  "A[] true"),
            true);
}

TEST(SearchTest, AnInvalidQueryDoesNotSpoilTheOthers) {
  const model::Model model =
      uppaal::ReadModel(Fischer(2), "m", {.queries = {"A[] 2 / (2 - id) > 0", "A[] id < 3"}})
          .value();
  const Result result = Search(model);
  EXPECT_TRUE(absl::StrContains(result.answers[0].error.message(), "division by zero"));
  EXPECT_EQ(result.answers[0].trace->steps.size(), 2);
  EXPECT_EQ(result.answers[1].holds, true);
}

TEST(SearchTest, StopsAtTheMemoryLimitAndWhenTold) {
  const Result full = Ask(Fischer(9), kFischerQuery, {.memory_limit = 1 << 20});
  EXPECT_EQ(full.stop_reason, Result::StopReason::kMemoryLimit);
  EXPECT_EQ(full.answers[0].holds, std::nullopt);
  EXPECT_LT(full.statistics.bytes, 5 << 18);
  const Result told =
      Ask(Fischer(9), kFischerQuery,
          {.keep_going = [](const Statistics& so_far) { return so_far.zones < 500; }});
  EXPECT_EQ(told.stop_reason, Result::StopReason::kStopped);
  EXPECT_EQ(told.answers[0].holds, std::nullopt);
}

}  // namespace
}  // namespace lockstep::search
