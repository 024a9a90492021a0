#include "tester/online/zones/clock_signals.h"

#include <array>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "gmock/gmock.h"
#include "tester/online/testing/referee.h"
#include "tester/online/testing/scripted.h"
#include "vclock/base/random.h"

namespace lockstep::online {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

BoundsDeclaration Reads(const std::string& clock) { return {.name = clock, .variable = clock}; }

// No guard mentions x, so nothing but the reading keeps it from being forgotten.
Referee Meter() {
  Referee judge = {R"(chan ping, pong; process P() { state On, Off { x' == 0 }; init On;
      trans On -> Off { sync ping?; }, Off -> On { sync ping?; },
      On -> On { sync pong!; }, Off -> Off { sync pong!; assign x = 0; }; } system P;)"};
  judge.actions[1].bounds = {Reads("x")};
  return judge;
}

TEST(ClockSignals, AnOutputIsItsClockToTheNanosecondBeforeAnyReset) {
  Referee judge = Meter();
  EXPECT_EQ(judge("2300us ping, 30ms ping, 31000001ns pong(3.300001)"), Cause::kNone);
  EXPECT_EQ(judge("2300us ping, 30ms ping, 31000001ns pong(3.3)"), Cause::kLateOutput);
  EXPECT_EQ(judge("2300us ping, 9ms pong(2.3), 10ms pong(0)"), Cause::kNone);
  EXPECT_EQ(judge.seen[1].envelopes, (std::vector<Interval>{{2.3, 2.3}}));
  EXPECT_EQ(judge("2300us ping, 9ms pong(2.25..2.35)"), Cause::kNone);
  EXPECT_EQ(judge("2300us ping, 9ms pong(2.300001..2.4)"), Cause::kWrongValues);
  for (const char* absurd : {"1ms pong(-1)", "1ms pong(1e300)", "1ms pong(-1e300)"}) {
    EXPECT_EQ(judge.Judge(absurd).verdict, Verdict::kFail) << absurd;
  }
}

TEST(ClockSignals, AReadingNarrowsWhatFollows) {
  Referee judge = {R"(chan ping, pong; process P() { state Fill { x <= 8 }, Full { x' == 0 };
      init Fill; trans Fill -> Full { guard x >= 2; }, Full -> Full { sync pong!; }; } system P;)"};
  judge.actions = {Out("pong")};
  judge.actions[0].bounds = {Reads("x")};
  EXPECT_EQ(judge("20ms pong(4..5), 30ms pong(4.5..7)"), Cause::kNone);
  EXPECT_EQ(judge.seen[0].envelopes, (std::vector<Interval>{{2, 8}}));
  EXPECT_EQ(judge.seen[1].envelopes, (std::vector<Interval>{{4, 5}}));
  EXPECT_EQ(judge("20ms pong(4..5), 30ms pong(5.1..7)"), Cause::kWrongValues);
}

constexpr const char* kKettle = R"(chan ping, pong; int lo, hi;
    process P() { state Idle, Heat { x <= 10 }; init Idle;
      trans Idle -> Heat { sync ping?; assign x = 0; }, Heat -> Heat { sync ping?; },
      Heat -> Idle { guard x >= 10; sync pong!; }; } system P;)";

TEST(ClockSignals, ASignalSetsItsClockWhereTheEdgeResetsIt) {
  Referee judge = {kKettle};
  judge.actions[0].bounds = {{.name = "start", .low = "lo", .high = "hi", .sets = "x"}};
  EXPECT_EQ(judge("1ms ping(7.35), 2ms ping(1), 3650us pong"), Cause::kNone);
  EXPECT_EQ(judge("1ms ping(7.35), 3649999ns pong"), Cause::kEarlyOutput);
  EXPECT_EQ(judge("1ms ping(7.35), 3650001ns pong"), Cause::kSilence);
  EXPECT_EQ(judge("1ms ping(10.01)"), Cause::kInputRefused);
  EXPECT_EQ(judge("1ms ping(-0.01)"), Cause::kInputRefused);
}

TEST(ClockSignals, TheInvariantIsForTheSignalAndNotForTheEdgesOwnValue) {
  for (const char* invariant : {"x >= 10", "y - x <= -9"}) {
    Referee judge = {absl::StrFormat(R"(chan ping, pong; int lo, hi = 20;
        process P() { state A, B { %s }; init A;
          trans A -> B { sync pong!; assign x = 0; }, B -> B { sync ping?; }; } system P;)",
                                     invariant)};
    judge.actions[1].bounds = {{.name = "level", .low = "lo", .high = "hi", .sets = "x"}};
    EXPECT_EQ(judge("1ms pong(10)"), Cause::kNone) << invariant;
    EXPECT_EQ(judge("1ms pong(9.9)"), Cause::kWrongValues) << invariant;
  }
}

TEST(ClockSignals, AnInputsReadingLeavesTheToleranceWhole) {
  for (const char* clock : {"t", "y"}) {
    Referee judge = {R"(chan ping, pong; clock t;
        process P() { state A, B { x <= 10 }; init A;
          trans A -> B { sync ping?; assign x = 0; },
          B -> A { guard x == 10; sync pong!; assign y = 0; }; } system P;)"};
    judge.actions[0].bounds = {Reads(clock)};
    judge.settings.timing.tolerance = 1ms;
    EXPECT_EQ(judge("5ms ping(5), 17ms pong"), Cause::kNone);
    EXPECT_EQ(judge("5ms ping(5), 13ms pong"), Cause::kNone);
    EXPECT_EQ(judge("5ms ping(5), 17000001ns pong"), Cause::kSilence);
    EXPECT_EQ(judge("5ms ping(9.1)"), Cause::kInputRefused);
  }
}

TEST(ClockSignals, AnInputTellsTheTimeOfItsStamp) {
  ActionDeclaration ping = In("ping");
  ping.bounds = {Reads("t")};
  ping.bounds[0].grain = 0.01;
  const Subject subject(R"(chan ping; clock t, y;
      process P() { state A; init A; trans A -> A { sync ping?; }; }
      process E() { state A { y <= 20 }; init A;
        trans A -> A { guard y >= 10; sync ping!; assign y = 0; }; } system P, E;)",
                        {ping});
  Settings settings = {.timing = {.unit = {1'000'000}}, .duration = 500ms};
  settings.timing.Widen(0ms, 3ms);
  Scripted program;
  const Result result =
      TestWithZones(subject.interface, InferPartition(subject.interface).value(), settings, program,
                    [](const Event& input) {
                      EXPECT_NEAR(input.action.signals[0].low, input.time / 1.0ms, 0.00501);
                    })
          .value();
  EXPECT_EQ(result.verdict, Verdict::kPass) << result.reason;
  EXPECT_GT(result.inputs, 20U);
}

TEST(ClockSignals, AWrongClockIsNamed) {
  const model::Model model = uppaal::ReadModel(absl::StrCat("clock x, level;", kKettle)).value();
  const auto error = [&](const BoundsDeclaration& signal) {
    ActionDeclaration ping = In("ping");
    ping.bounds = {signal};
    return std::string(Interface::Bind(model, {ping}).status().message());
  };
  EXPECT_THAT(error(Reads("levl")), HasSubstr("has no clock 'levl'; did you mean 'level'?"));
  EXPECT_THAT(error(Reads("lo")), HasSubstr("spec:1: 'lo' is an integer"));
  EXPECT_THAT(error({.name = "v", .low = "lo", .high = "hi", .sets = "level"}),
              HasSubstr("resets it, and none does"));
}

TEST(ClockSignals, InputsFollowOneRunOfTheEnvironment) {
  ActionDeclaration ping = In("ping");
  ping.bounds = {Reads("E.level")};
  ping.bounds[0].grain = 0.1;
  const Subject subject(R"(chan ping; clock t;
      process P() { state A; init A; trans A -> A { sync ping?; }; }
      process E() { clock level, age; state Rain { age <= 5 && t <= 3 }, Dry { level' == 0 && t <= 3 };
        init Rain; trans Rain -> Dry { guard age >= 2; }, Rain -> Rain { guard t == 3; sync ping!;
        assign t = 0; }, Dry -> Dry { guard t == 3; sync ping!; assign t = 0; }; } system P, E;)",
                        {ping});
  std::set<double> finals;
  for (uint64_t seed = 0; seed < 30; ++seed) {
    Scripted program;
    std::vector<double> levels;
    program.on_input = [&](Scripted&, const Action& in) { levels.push_back(in.signals[0].low); };
    const Settings settings = {.timing = {.unit = {1'000'000}}, .duration = 13ms, .seed = seed};
    const Result result =
        TestWithZones(subject.interface, InferPartition(subject.interface).value(), settings,
                      program, [](const Event&) {})
            .value();
    ASSERT_EQ(result.verdict, Verdict::kPass) << result.reason;
    ASSERT_EQ(levels.size(), 4U);

    // One level at which the rain stopped must explain all readings.
    int explanations = 0;
    for (int hundredths = 200; hundredths <= 500; ++hundredths) {
      bool fits = true;
      for (size_t i = 0; i < levels.size(); ++i) {
        fits = fits && std::abs(levels[i] - std::min(hundredths / 100.0, 3.0 * (i + 1))) < 0.0501;
      }
      explanations += fits ? 1 : 0;
    }
    EXPECT_GT(explanations, 0) << absl::StrJoin(levels, " ");
    finals.insert(levels.back());
  }
  EXPECT_GT(finals.size(), 8U);
}

// A ring of locations with random rates, and one run of it in whole microseconds.
struct StopwatchRun {
  std::string xta = "chan ping, pong; clock stay; process P() { state ";
  std::vector<std::string> events;
  std::string wrong_last;  // The last event, with x a microsecond too large.
};

StopwatchRun RandomStopwatchRun(Random& random, bool hidden_moves) {
  constexpr int kLocations = 4;
  StopwatchRun run;
  std::array<std::array<int64_t, 2>, kLocations> rates{};
  std::array<bool, kLocations> hidden{};
  std::array<bool, kLocations> clears{};
  std::vector<std::string> locations;
  std::vector<std::string> edges;
  for (int i = 0; i < kLocations; ++i) {
    rates[i] = {random.Between(0, 1), random.Between(0, 1)};
    hidden[i] = hidden_moves && i > 0 && random.OneIn(2);
    clears[i] = random.OneIn(4);
    locations.push_back(absl::StrFormat("L%d { x' == %d && y' == %d && stay <= %d }", i,
                                        rates[i][0], rates[i][1], hidden[i] ? 4 : 1000));
    edges.push_back(absl::StrFormat("L%d -> L%d { guard stay >= 1; %s assign stay = 0%s; }", i,
                                    (i + 1) % kLocations, hidden[i] ? "" : "sync ping?;",
                                    clears[i] ? ", y = 0" : ""));
    edges.push_back(absl::StrFormat("L%d -> L%d { sync pong!; }", i, i));
  }
  absl::StrAppend(&run.xta, absl::StrJoin(locations, ", "), "; init L0; trans ",
                  absl::StrJoin(edges, ", "), "; } system P;");
  int64_t now = 0;
  std::array<int64_t, 2> clocks{};
  for (int step = 0; step < 20; ++step) {
    const int at = step % kLocations;
    const auto pass = [&](int64_t time) {
      now += time;
      clocks = {clocks[0] + (time * rates[at][0]), clocks[1] + (time * rates[at][1])};
    };
    const auto reading = [&](int64_t x) {
      return absl::StrFormat("%dus pong(%de-3,%de-3)", now, x, clocks[1]);
    };
    const int64_t stay = random.Between(1000, 4000);
    const int64_t part = random.Between(0, stay);
    pass(part);
    if (random.OneIn(2) || step == 19) run.events.push_back(reading(clocks[0]));
    run.wrong_last = reading(clocks[0] + 1);
    if (step == 19) break;
    pass(stay - part);
    if (!hidden[at]) run.events.push_back(absl::StrCat(now, "us ping"));
    if (clears[at]) clocks[1] = 0;
  }
  return run;
}

TEST(ClockSignals, NoTrueRunOfRandomStopwatchesFailsAndWithoutHiddenMovesNoFalseOnePasses) {
  for (uint64_t seed = 0; seed < 60; ++seed) {
    Random random(seed);
    const bool hidden_moves = seed % 3 != 0;
    StopwatchRun run = RandomStopwatchRun(random, hidden_moves);
    Referee judge = {run.xta};
    judge.actions[1].bounds = {Reads("x"), Reads("y")};
    const Result result = judge.Judge(absl::StrJoin(run.events, ", "));
    EXPECT_EQ(result.verdict, Verdict::kPass) << result.reason << "\n" << run.xta;
    if (hidden_moves) continue;
    run.events.back() = run.wrong_last;
    EXPECT_EQ(judge.Judge(absl::StrJoin(run.events, ", ")).verdict, Verdict::kFail) << run.xta;
  }
}

}  // namespace
}  // namespace lockstep::online
