#include "tester/online/zones/stopwatches.h"

#include "absl/strings/str_format.h"
#include "gmock/gmock.h"
#include "tester/online/testing/referee.h"
#include "vclock/base/random.h"

namespace lockstep::online {
namespace {

Referee Reporting(std::string xta, const std::vector<std::string>& clocks) {
  Referee judge = {std::move(xta), {Out("pong")}};
  for (const std::string& clock : clocks) {
    judge.actions[0].bounds.push_back({.name = clock, .variable = clock});
  }
  return judge;
}

TEST(Stopwatches, AnOutputTellsWhenAHiddenEdgeStoppedOne) {
  Referee judge = Reporting(R"(chan pong; process P() {
      state Work { x <= 8 }, Rest { x' == 0 && y <= 5 }, Done; init Work;
      trans Work -> Rest { guard x >= 2; assign y = 0; }, Rest -> Done { guard y == 5; sync pong!; };
      } system P;)",
                            {"x"});
  EXPECT_EQ(judge("11ms pong(6)"), Cause::kNone);
  EXPECT_EQ(judge.seen[0].envelopes, (std::vector<Interval>{{6, 6}}));
  EXPECT_EQ(judge.Judge("11ms pong(5.999999)").verdict, Verdict::kFail);
  EXPECT_EQ(judge.Judge("11ms pong(6.000001)").verdict, Verdict::kFail);
}

TEST(Stopwatches, AJobThatIsPreemptedUnseenKeepsItsDeadline) {
  Referee judge = Reporting(R"(chan pong; process P() {
      state Early { x <= 6 }, Away { x' == 0 && y <= 3 }, Late { x <= 10 }, Done; init Early;
      trans Early -> Away { assign y = 0; }, Away -> Late { guard y == 3; },
            Late -> Done { guard x == 10; sync pong!; }; } system P;)",
                            {});
  EXPECT_EQ(judge("13ms pong"), Cause::kNone);
  EXPECT_EQ(judge("12999999ns pong"), Cause::kEarlyOutput);
  EXPECT_EQ(judge("13000001ns pong"), Cause::kSilence);
}

// The two take turns unseen, so they only grow, and add up to the time.
TEST(Stopwatches, TwoThatTakeTurnsShareTheTime) {
  Referee judge = Reporting(R"(chan pong; process P() { state A { y' == 0 }, B { x' == 0 }; init A;
      trans A -> B {}, B -> A {}, A -> A { sync pong!; }; } system P;)",
                            {"x", "y"});
  Random random(1);
  for (int round = 0; round < 40; ++round) {
    std::string trace;
    bool right = true;
    for (int64_t x = 0, y = 0, now = 0; now < 20;) {
      const int64_t wait = random.Between(2, 9);
      const int64_t share = random.Between(round % 4 == 1 ? -1 : 0, wait);
      const int64_t slip = round % 4 == 2 ? random.Between(-1, 1) : 0;
      right = right && share >= 0 && slip == 0;
      absl::StrAppendFormat(&trace, "%dms pong(%d,%d), ", now += wait, x += share,
                            y += wait - share + slip);
    }
    EXPECT_EQ(judge.Judge(trace).verdict, right ? Verdict::kPass : Verdict::kFail) << trace;
  }
}

TEST(Stopwatches, APassThatNeedsMoreShapesThanAreKeptIsInconclusive) {
  Referee judge = Reporting(absl::StrFormat(R"(chan pong; process P() {
      state Work { x <= 1 }, Rest { x' == 0 }; init Work;
      trans Work -> Rest { select i : int[0,%d]; assign y = 3 * i; }, Rest -> Rest { sync pong!; };
      } system P;)",
                                            kMostShapesOfOneState + 5),
                            {"x", "y"});
  EXPECT_EQ(judge("5ms pong(0.5,4.5)"), Cause::kNone);
  EXPECT_EQ(judge.Judge("5ms pong(0.5,4.6)").verdict, Verdict::kFail);
  const Result beyond =
      judge.Judge(absl::StrFormat("5ms pong(0.5,%d.6)", 4 + (3 * (kMostShapesOfOneState + 5))));
  EXPECT_EQ(beyond.verdict, Verdict::kInconclusive);
  EXPECT_THAT(beyond.reason, testing::HasSubstr("stopwatches had too many values"));
}

}  // namespace
}  // namespace lockstep::online
