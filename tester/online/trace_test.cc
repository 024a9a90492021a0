// Verdicts on given traces: the language, signals, vague stamps and coverage.
#include "absl/strings/match.h"
#include "gtest/gtest.h"
#include "tester/online/testing/referee.h"

namespace lockstep::online {
namespace {

using namespace std::chrono_literals;

constexpr const char* kResponder = R"(chan ping, pong; process P() { state Idle, Busy { x <= 5 };
    init Idle; trans Idle -> Busy { sync ping?; assign x = 0; },
    Busy -> Idle { guard x >= 3; sync pong!; }; })";

TEST(Trace, EachEndingHasItsCause) {
  Referee judge = {kResponder + std::string("system P;")};
  EXPECT_EQ(judge(""), Cause::kEmpty);
  EXPECT_EQ(judge("1ms ping, 4ms pong, 4ms ping, 9ms pong"), Cause::kNone);
  EXPECT_EQ(judge("1ms pong"), Cause::kWrongOutput);
  EXPECT_EQ(judge("1ms ping, 3999999ns pong"), Cause::kEarlyOutput);
  EXPECT_EQ(judge("1ms ping, 2ms ping"), Cause::kInputRefused);
  EXPECT_EQ(judge("1ms ping, 6ms ping"), Cause::kSilence);

  const Result late = judge.Judge("1ms ping, 6000001ns pong");
  EXPECT_EQ(late.cause, Cause::kSilence);
  EXPECT_EQ(late.deadline, 6ms);
  EXPECT_EQ(late.late_output.value_or(Event()).time, 6ms + 1ns);
  ASSERT_EQ(late.allowances.size(), 1U);
  EXPECT_EQ(late.allowances[0].first, 4ms);
  EXPECT_EQ(late.allowances[0].last, 6ms);
}

// Trying the output before the input would meet the invalid assignment, which no run does.
TEST(Trace, ALateOutputIsNotTriedBeforeAnInputThatItCannotHaveCrossed) {
  Referee judge = {R"(chan ping, pong; int[0,1] v; process P() { state Idle, Busy { x <= 5 };
      init Idle; trans Idle -> Busy { sync ping?; assign x = 0; }, Busy -> Idle { sync pong!; },
      Idle -> Idle { guard x >= 7; sync pong!; assign v = v + 2; }; } system P;)"};
  judge.settings.timing.events_may_cross = true;
  EXPECT_EQ(judge("1ms ping, 8ms pong"), Cause::kSilence);
}

TEST(Trace, TheEarlierDeadlineTakesTheBlame) {
  const auto with_patience = [](const std::string& limit) {
    return Referee{kResponder + (R"(process E() { state Calm, Waiting { y <= )" + limit + R"( };
        init Calm; trans Calm -> Waiting { sync ping!; assign y = 0; },
        Waiting -> Calm { guard y >= 4; sync pong?; }; } system P, E;)")};
  };
  EXPECT_EQ(with_patience("4")("0s ping"), Cause::kInputMissing);
  EXPECT_EQ(with_patience("5")("0s ping"), Cause::kSilence);
  EXPECT_EQ(with_patience("6")("0s ping"), Cause::kSilence);
  EXPECT_EQ(with_patience("6")("0s ping, 3ms pong"), Cause::kUnreceived);
  EXPECT_EQ(with_patience("6")("0s ping, 2ms pong"), Cause::kEarlyOutput);
}

TEST(Trace, AnOutputMovesItsReceiverInsideTheProgram) {
  Referee judge = {R"(chan beat, alarm;
      process Heart() { state A; init A; trans A -> A { sync beat!; }; }
      process Dog() { state A { x <= 50 }, B; init A; trans A -> A { sync beat?; assign x = 0; },
        A -> B { guard x >= 50; sync alarm!; }; } system Heart, Dog;)",
                   {Out("beat"), Out("alarm")}};
  EXPECT_EQ(judge("30ms beat, 60ms beat"), Cause::kNone);
  EXPECT_EQ(judge("30ms beat"), Cause::kSilence);
  EXPECT_EQ(judge("30ms beat, 50ms alarm"), Cause::kEarlyOutput);
}

TEST(Language, UrgentChannelsAndPrioritiesHoldInside) {
  Referee urgent = {R"(chan ping, pong; urgent chan pass;
      process A() { state I, R; init I; trans I -> R { sync ping?; }, R -> I { sync pass!; }; }
      process B() { state I, S { x <= 2 }; init I; trans I -> S { sync pass?; assign x = 0; },
        S -> I { guard x == 2; sync pong!; }; } system A, B;)"};
  EXPECT_EQ(urgent("1ms ping, 3ms pong"), Cause::kNone);
  EXPECT_EQ(urgent("1ms ping, 4ms pong"), Cause::kSilence);

  Referee ranked = {R"(chan ping, pong, low, high; chan priority low < high; int v;
      process A() { state I, R; urgent R; init I; trans I -> R { sync ping?; },
        R -> I { sync low!; }, R -> I { sync high!; }; }
      process B() { state I, S; urgent S; init I; trans I -> S { sync low?; assign v = 1; },
        I -> S { sync high?; assign v = 2; }, S -> I { sync pong!; }; } system A, B;)",
                    {In("ping"), Out("pong", {"v"})}};
  EXPECT_EQ(ranked("1ms ping, 1ms pong(2)"), Cause::kNone);
  EXPECT_EQ(ranked("1ms ping, 1ms pong(1)"), Cause::kWrongValues);
}

TEST(Language, BroadcastsStructsAndFunctionsCarryValues) {
  Referee judge = {R"(broadcast chan ping; chan pong; int[0,9] in; struct { int sum[2]; } s;
      void add(int& to, int n) { for (i : int[1,2]) to += n; }
      process Adder(const int[0,1] id) { state A; init A;
        trans A -> A { sync ping?; assign add(s.sum[id], in + id); }; }
      process Teller() { state A; init A; trans A -> A { sync pong!; }; }
      system Adder, Teller;)",
                   {In("ping", {"in"}), Out("pong", {"s.sum[0]", "s.sum[1]"})}};
  EXPECT_EQ(judge("1ms ping(3), 2ms ping(1), 3ms pong(8,12)"), Cause::kNone);
  EXPECT_EQ(judge("1ms ping(3), 3ms pong(6,6)"), Cause::kWrongValues);
  EXPECT_EQ(judge("1ms ping(10)"), Cause::kInputRefused);
}

TEST(Language, AStopwatchCountsOnlyWhileItRuns) {
  Referee judge = {R"(chan ping, pong; process P() { state On { x <= 5 }, Off { x' == 0 }, Done;
      init On; trans On -> Off { sync ping?; }, Off -> On { sync ping?; },
      On -> Done { guard x >= 5; sync pong!; }; } system P;)"};
  EXPECT_EQ(judge("2ms ping, 30ms ping, 33ms pong"), Cause::kNone);
  EXPECT_EQ(judge("2ms ping, 30ms ping, 32ms pong"), Cause::kEarlyOutput);
}

// The program reports what it was told, up to 2 more.
Referee Thermometer() {
  Referee judge = {R"(chan ping, pong; int lo, hi, shown_lo = 10, shown_hi = 15;
      process P() { state A, B; commit B; init A; trans A -> B { sync ping?; },
        B -> A { assign shown_lo = lo, shown_hi = hi + 2; }, A -> A { sync pong!; }; }
      process E() { state A; init A; trans A -> A { sync ping!; assign lo = 5, hi = 10; },
        A -> A { sync pong?; }; } system P, E;)"};
  judge.actions[0].bounds = {{"heat", "lo", "hi"}};
  judge.actions[1].bounds = {{"shown", "shown_lo", "shown_hi"}};
  return judge;
}

TEST(Bounds, AnEventNarrowsToTheIntegersRoundIt) {
  Referee judge = Thermometer();
  const auto state_after = [&](const std::string& trace) {
    return judge.Judge(trace + ", 9ms pong(99)").states.at(0);
  };
  EXPECT_TRUE(absl::StrContains(state_after("1ms ping(7.5)"), " lo=7 hi=8 "));
  EXPECT_EQ(judge.seen[0].envelopes, (std::vector<Interval>{{5, 10}}));
  EXPECT_TRUE(absl::StrContains(state_after("1ms ping(7)"), " lo=7 hi=7 "));
  EXPECT_TRUE(absl::StrContains(state_after("1ms ping(2..6.5)"), " lo=5 hi=7 "));
  EXPECT_TRUE(absl::StrContains(state_after("1ms pong(12.3)"), "shown_lo=12 shown_hi=13"));
  EXPECT_EQ(judge.seen[0].envelopes, (std::vector<Interval>{{10, 15}}));
  EXPECT_EQ(judge.seen[1].envelopes, (std::vector<Interval>{{12, 13}}));
}

TEST(Bounds, AnEmptyOverlapFailsAndAPartialOneIsListed) {
  Referee judge = Thermometer();
  EXPECT_EQ(judge("1ms pong(16)"), Cause::kWrongValues);
  EXPECT_EQ(judge("1ms pong(-1e300)"), Cause::kWrongValues);
  EXPECT_EQ(judge("1ms pong(15.3)"), Cause::kNone);
  EXPECT_EQ(judge("1ms ping(10.3)"), Cause::kInputRefused);
  EXPECT_EQ(judge.Judge("1ms pong(15.3), 2ms pong(15), 3ms pong(14)").partial_overlaps,
            std::vector<std::string>{"at 1ms pong(15.3), where the model had shown in 10..15"});
}

TEST(Stamps, WholeUnitsForgiveLessThanAUnit) {
  Referee judge = {kResponder + std::string("system P;")};
  judge.settings.timing.whole_units = true;
  EXPECT_EQ(judge("1100us ping, 6999us pong"), Cause::kNone);
  EXPECT_EQ(judge("1100us ping, 7ms pong"), Cause::kSilence);
  EXPECT_EQ(judge("1900us ping, 4001us pong"), Cause::kNone);
  EXPECT_EQ(judge("1900us ping, 4ms pong"), Cause::kEarlyOutput);
  EXPECT_EQ(judge("1ms ping, 6001us pong"), Cause::kSilence);
  EXPECT_EQ(judge("1ms ping, 5ms pong, 95ms ping"), Cause::kSilence);
  judge.settings.judges_deadline_at_end = false;
  EXPECT_EQ(judge("1ms ping, 5ms pong, 95ms ping"), Cause::kNone);
}

TEST(Stamps, ATransitWidensOneWayOnly) {
  Referee judge = {kResponder + std::string("system P;")};
  judge.settings.timing.input_transit = {1ms, 2ms};
  judge.settings.timing.output_transit = {10ms, 14ms};
  EXPECT_EQ(judge("1ms ping, 15ms pong"), Cause::kNone);
  EXPECT_EQ(judge("1ms ping, 14999999ns pong"), Cause::kEarlyOutput);
  EXPECT_EQ(judge("1ms ping, 22ms pong"), Cause::kNone);
  EXPECT_EQ(judge("1ms ping, 22000001ns pong"), Cause::kSilence);
}

TEST(Coverage, CountsOnlyRunsThatExplainTheTrace) {
  Referee judge = {R"(chan ping, pong; process P() { state Idle, Quick { x <= 1 }, Slow, Asleep;
      init Idle; trans Idle -> Quick { sync ping?; assign x = 0; },
      Idle -> Slow { sync ping?; assign x = 0; }, Quick -> Idle { sync pong!; },
      Slow -> Idle { guard x >= 2; sync pong!; }, Idle -> Asleep { guard y >= 200; }; } system P;)"};
  const auto covered = [&](const std::string& trace) {
    return judge.Judge(trace).coverage.edges[0];
  };
  using Flags = std::vector<bool>;
  EXPECT_EQ(covered(""), (Flags{false, false, false, false, false}));
  EXPECT_EQ(covered("1ms ping, 2ms pong"), (Flags{true, false, true, false, false}));
  EXPECT_EQ(covered("1ms ping"), (Flags{false, true, false, false, false}));
  EXPECT_EQ(covered("1ms ping, 2ms pong, 3ms ping, 9ms pong"),
            (Flags{true, true, true, true, false}));
  EXPECT_EQ(judge.Judge("99500us ping").locations[0], (std::vector{1, 2}));
}

TEST(Limits, TooManyStatesNameTheVariable) {
  Referee judge = {R"(chan ping, pong; int wild; process P() { state A; init A;
      trans A -> A { select n : int[0,29]; sync ping?; assign wild = (wild * 30 + n) % 30000; },
      A -> A { sync pong!; }; } system P;)"};
  judge.settings.max_states = 100;
  EXPECT_EQ(judge("1ms ping"), Cause::kNone);
  const Result result = judge.Judge("1ms ping, 2ms ping");
  EXPECT_EQ(result.verdict, Verdict::kInconclusive);
  EXPECT_TRUE(absl::StrContains(result.reason, "(100, or")) << result.reason;
  EXPECT_TRUE(absl::StrContains(result.reason, "differ most in wild")) << result.reason;
}

TEST(Label, ReadsBackWhatItWrites) {
  std::vector actions = {Out("level", {"a"}), Out("level", {"b"}), In("move", {"dx", "i"})};
  actions[2].indices = {{ChannelIndex::Kind::kValue, 1}, {ChannelIndex::Kind::kFixed, 4}};
  actions[2].bounds = {{"heat", "lo", "hi"}};
  const std::vector<std::pair<Action, std::string>> cases = {
      {{0, {3}}, "level(3)"},
      {{1, {3}}, "level#2(3)"},
      {{2, {-7, 2}, {{0.1, 0.1}}}, "move[2][4](-7,0.1)"},
      {{2, {0, 0}, {{-2, 1e21}}}, "move[0][4](0,-2..1e+21)"}};
  for (const auto& [action, label] : cases) {
    EXPECT_EQ(Label(actions, action), label);
    EXPECT_EQ(ParseLabel(actions, label).value(), action);
  }
  for (const char* bad : {"", "level", "level(3", "level(3.5)", "levels(3)", "move[2][5](1,1)",
                          "move[2][4](1,nan)", "move[2][4](1,2..1)"}) {
    EXPECT_TRUE(absl::EndsWith(ParseLabel(actions, bad).status().message(),
                               "level(a), level#2(b), move[i][4](dx,heat)"))
        << bad;
  }
}

}  // namespace
}  // namespace lockstep::online
