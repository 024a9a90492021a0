#include "tester/online/tester.h"

#include <set>

#include "absl/strings/match.h"
#include "absl/strings/substitute.h"
#include "gtest/gtest.h"
#include "tester/online/stalls.h"
#include "tester/online/testing/scripted.h"
#include "tester/online/testing/subject.h"
#include "tester/online/testing/zones.h"

namespace lockstep::online {
namespace {

using namespace std::chrono_literals;

constexpr int kSeeds = 20;
Action Pong() { return {1}; }

// One run, by default of a model with the input `ping` and the output `pong`, in milliseconds.
struct Trial {
  std::string xta;
  Scripted program;
  std::vector<ActionDeclaration> actions = {In("ping"), Out("pong")};
  Settings settings = {.timing = {.unit = {1'000'000}}, .duration = 1s, .seed = 1};
  std::vector<Event> trace;

  absl::StatusOr<Result> Try() {
    const Subject subject("chan ping, pong; clock x, y;\n" + xta, actions);
    return TestWithZones(subject.interface, InferPartition(subject.interface).value(), settings,
                         program, [&](const Event& event) { trace.push_back(event); });
  }

  testing::AssertionResult Gives(Verdict verdict, const std::string& words = "") {
    const Result result = Try().value();
    return testing::AssertionResult(result.verdict == verdict &&
                                    absl::StrContains(result.reason, words))
           << result.reason;
  }
};

Scripted AnswersAfter(Duration delay) {
  Scripted program;
  program.on_input = [delay](Scripted& self, const Action&) { self.After(delay, Pong()); };
  return program;
}

// Each input starts the timer again.
Scripted Watchdog(Duration delay) {
  Scripted program;
  program.on_input = [delay](Scripted& self, const Action&) {
    self.timers.clear();
    self.After(delay, Pong());
  };
  return program;
}

std::string Responder(const std::string& invariant, const std::string& guard) {
  return absl::Substitute(R"(process P() { state Idle, Busy { $0 }; init Idle; trans
      Idle -> Busy { sync ping?; assign x = 0; }, Busy -> Idle { guard $1; sync pong!; }; })",
                          invariant, guard);
}

Trial Answering(const std::string& invariant, const std::string& guard, Duration delay) {
  return {Responder(invariant, guard) + "system P;", AnswersAfter(delay)};
}

constexpr const char* kWatchdog = R"(process P() { state Off, On { x <= 5 }; init Off; trans
    Off -> On { sync ping?; assign x = 0; }, On -> On { sync ping?; assign x = 0; },
    On -> Off { guard x >= 5; sync pong!; }; })";

// An environment that pings within a guard and an invariant.
std::string User(const std::string& invariant, const std::string& guard) {
  return absl::Substitute(R"(process U() { state A { $0 }; init A; trans
      A -> A { guard $1; sync ping!; assign y = 0; }, A -> A { sync pong?; }; } system P, U;)",
                          invariant, guard);
}

// How many inputs of an eager tester follow another at once, with a program that never answers.
int CountBursts(const std::string& xta, bool takes_bursts = true) {
  Trial trial = {xta + "system P;"};
  trial.program.takes_bursts = takes_bursts;
  trial.settings.duration = 50ms;
  trial.settings.pace.kind = Pace::Kind::kEager;
  EXPECT_NE(trial.Try().value().verdict, Verdict::kFail);
  EXPECT_GT(trial.trace.size(), 100);
  int bursts = 0;
  for (size_t i = 1; i < trial.trace.size(); ++i) {
    if (trial.trace[i].order != Order::kAtOnce) continue;
    ++bursts;
    EXPECT_EQ(trial.trace[i - 1].time, trial.trace[i].time);
    EXPECT_EQ(trial.trace[i - 1].order, Order::kProgramFirst);
  }
  return bursts;
}

TEST(Tester, GivesAnInputAtOnceOnlyIfNoOutputCanComeBetween) {
  const auto answers = [](const std::string& guard) {
    return "process P() { state A; init A; trans A -> A { sync ping?; assign x = 0; },"
           "A -> A { guard " +
           guard + "; sync pong!; }; }";
  };
  EXPECT_GT(CountBursts(answers("x > 0")), 10);
  EXPECT_EQ(CountBursts(answers("x > 0"), /*takes_bursts=*/false), 0);
  EXPECT_EQ(CountBursts(answers("x >= 0")), 0);
}

TEST(Tester, GivesAnInputAtOnceOnlyIfEachStateOnTheWayTakesIt) {
  const auto passes = [](const std::string& state, const std::string& edge = "") {
    return "process P() { state A, " + state + "; init A; trans " + edge +
           "A -> B { sync ping?; assign x = 0; }, B -> A {}; }";
  };
  EXPECT_EQ(CountBursts(passes("B; urgent B")), 0);
  EXPECT_EQ(CountBursts(passes("B { x <= 0 }")), 0);
  EXPECT_GT(CountBursts(passes("B; urgent B", "B -> B { sync ping?; }, ")), 10);
  EXPECT_GT(CountBursts(passes("B; commit B")), 10);
}

TEST(Tester, JudgesBoundsToTheNanosecond) {
  EXPECT_TRUE(Answering("x <= 5", "x >= 2", 5ms).Gives(Verdict::kPass));
  EXPECT_TRUE(Answering("x <= 5", "x >= 2", 2ms).Gives(Verdict::kPass));
  EXPECT_TRUE(Answering("x <= 5", "x >= 2", 5ms + 1ns).Gives(Verdict::kFail, "came 1ns later"));
  EXPECT_TRUE(Answering("x <= 5", "x >= 2", 2ms - 1ns).Gives(Verdict::kFail, "1ns too early"));
  EXPECT_TRUE(Answering("x < 5", "x > 2", 5ms - 1ns).Gives(Verdict::kPass));
  EXPECT_TRUE(Answering("x < 5", "x > 2", 2ms + 1ns).Gives(Verdict::kPass));
  EXPECT_TRUE(Answering("x < 5", "x > 2", 5ms).Gives(Verdict::kFail, "came 1ns later"));
  EXPECT_TRUE(Answering("x < 5", "x > 2", 2ms).Gives(Verdict::kFail, "1ns too early"));
  EXPECT_TRUE(Answering("true", "x <= 5", 5ms + 1ns).Gives(Verdict::kFail, "1ns too late"));
  EXPECT_TRUE(Answering("x <= 0", "true", 0ns).Gives(Verdict::kPass));
  EXPECT_TRUE(Answering("x <= 0", "true", 1ns).Gives(Verdict::kFail));
}

TEST(Tester, WidensEveryStampByTheTolerance) {
  for (const auto& [delay, verdict] : std::map<Duration, Verdict>{{5200us, Verdict::kPass},
                                                                  {5200us + 1ns, Verdict::kFail},
                                                                  {1800us - 1ns, Verdict::kFail}}) {
    Trial trial = {Responder("x <= 5", "x >= 2") + User("y <= 30", "y >= 10"), AnswersAfter(delay)};
    trial.settings.timing.tolerance = 100us;
    EXPECT_TRUE(trial.Gives(verdict));
  }
}

TEST(Tester, AllowsBothNanosecondsAroundAFractionalTime) {
  // Three units are 91552.73 ns.
  for (const auto& [delay, verdict] : std::map<Duration, Verdict>{{91'550ns, Verdict::kFail},
                                                                  {91'552ns, Verdict::kPass},
                                                                  {91'553ns, Verdict::kPass},
                                                                  {91'555ns, Verdict::kFail}}) {
    Trial trial = {Responder("x <= 3", "x >= 3") + User("y <= 100", "y >= 10"),
                   AnswersAfter(delay)};
    trial.settings.timing.unit = {1'953'125, 64};
    EXPECT_TRUE(trial.Gives(verdict)) << delay.count();
  }
}

TEST(Tester, KeepsAFractionalPeriodWithoutDrift) {
  Trial trial = {Responder("x <= 0", "true") + User("y <= 32", "y >= 32"), AnswersAfter(0ns)};
  trial.settings = {.timing = {.unit = {1'953'125, 64}}, .duration = 1s + 1us};
  EXPECT_TRUE(trial.Gives(Verdict::kPass));
  EXPECT_EQ(trial.trace.size(), 2048U);
  EXPECT_EQ(trial.trace.back().time, 1s);
}

TEST(Tester, NeverRescuesALateProgram) {
  for (int seed = 0; seed < kSeeds; ++seed) {
    Trial trial = {kWatchdog + User("y <= 5", "y >= 5"), Watchdog(5ms + 1ns)};
    trial.settings.seed = seed;
    EXPECT_TRUE(trial.Gives(Verdict::kFail, "at 10ms the model requires an output"));
  }
}

TEST(Tester, RacesATimeoutInBothOrders) {
  Trial trial = {kWatchdog + User("y <= 5", "y >= 5"), Watchdog(5ms)};
  const Result result = trial.Try().value();
  EXPECT_EQ(result.verdict, Verdict::kPass);
  EXPECT_EQ(result.inputs, 199U);
  EXPECT_GT(result.outputs, 50U);
  EXPECT_LT(result.outputs, 150U);
}

TEST(Tester, LetsAProgramServeItsTimeoutFirstAtATie) {
  for (const bool serves_input : {true, false}) {
    Trial trial = {kWatchdog + User("y <= 5", "y >= 5")};
    trial.program.on_input = [serves_input](Scripted& self, const Action&) {
      if (serves_input || !self.TimeoutIsDue()) self.After(5ms, Pong());
    };
    EXPECT_TRUE(trial.Gives(serves_input ? Verdict::kPass : Verdict::kFail));
  }
}

TEST(Tester, GetsThroughALongTestOfAQuickModel) {
  Trial trial = Answering("x <= 5", "true", 1ns);
  trial.settings = {.timing = {.unit = {1}}, .duration = 1min};
  EXPECT_TRUE(trial.Gives(Verdict::kPass));
  EXPECT_GT(trial.trace.size(), 1000U);
  EXPECT_LT(trial.trace.size(), 200'000U);
}

TEST(Tester, JudgesADeadlineThatFallsAtTheEnd) {
  Trial trial = {kWatchdog + User("y <= 995", "y >= 995"), Watchdog(6ms)};
  EXPECT_TRUE(trial.Gives(Verdict::kFail, "at 1s "));
}

TEST(Tester, FavoursTheEdgesOfAWindow) {
  Trial trial = {kWatchdog + User("y < 9", "y > 2"), Watchdog(5ms)};
  EXPECT_TRUE(trial.Gives(Verdict::kPass));
  std::set<Duration> gaps;
  Duration last{};
  for (const Event& event : trial.trace) {
    if (event.action != Pong()) gaps.insert(event.time - std::exchange(last, event.time));
  }
  EXPECT_EQ(*gaps.begin(), 2ms + 1ns);
  EXPECT_EQ(*gaps.rbegin(), 9ms - 1ns);
  EXPECT_TRUE(gaps.contains(5ms - 1ns) && gaps.contains(5ms));
  EXPECT_GT(gaps.size(), 30U);
}

TEST(Tester, BlamesTheSideThatStandsInTheWay) {
  const std::string deaf = R"(process U() { state A, B; init A; trans A -> B { sync ping!; },
      B -> A { guard x >= 4; sync pong?; }; } system P, U;)";
  EXPECT_TRUE((Trial{Responder("x <= 5", "x >= 2") + deaf, AnswersAfter(3ms)})
                  .Gives(Verdict::kInconclusive, "environment cannot receive"));
  EXPECT_TRUE((Trial{Responder("x <= 5", "x >= 2") + deaf, AnswersAfter(1ms)})
                  .Gives(Verdict::kFail, "too early"));
  EXPECT_TRUE((Trial{Responder("x <= 5", "x >= 2") + User("y <= 3", "y >= 3"), AnswersAfter(4ms)})
                  .Gives(Verdict::kInconclusive, "environment lets no more time pass"));
  EXPECT_TRUE(Answering("x <= 5", "x >= 6", 9ms).Gives(Verdict::kInconclusive, "model stops time"));
}

TEST(Tester, HoldsBackAnInputThatOnlySomeStatesTake) {
  Trial trial = {R"(process P() { state Start, Open, Shut; commit Start; init Start; trans
      Start -> Open {}, Start -> Shut {}, Open -> Open { sync ping?; }; } system P;)"};
  EXPECT_TRUE(trial.Gives(Verdict::kInconclusive, "no input could be given in 1s; ping was held"));
}

TEST(Tester, WaitsUntilEveryStateTakesTheInput) {
  Trial trial = {R"(process P() { state Shut { x <= 7 }, Open; init Shut; trans
      Shut -> Open { guard x >= 2; }, Open -> Shut { sync ping?; assign x = 0; }; } system P;)"};
  EXPECT_TRUE(trial.Gives(Verdict::kPass));
  Duration shortest = 1s;
  Duration last{};
  for (const Event& event : trial.trace) {
    const Duration gap = event.time - std::exchange(last, event.time);
    shortest = std::min(shortest, gap);
    EXPECT_TRUE(gap > 7ms || event.order == Order::kProgramFirst);
  }
  EXPECT_EQ(shortest, 7ms);
}

TEST(Tester, TakesTheOnlyChanceOfAnInput) {
  for (int seed = 0; seed < kSeeds; ++seed) {
    Trial trial = {Responder("x <= 5", "true") + User("true", "y <= 3"), AnswersAfter(5ms)};
    trial.settings.seed = seed;
    EXPECT_TRUE(trial.Gives(Verdict::kPass));
  }
}

Trial Echo(const std::string& processes, int64_t wrong_at) {
  Trial trial = {"int[0,9] wanted, shown;" + processes};
  trial.actions = {In("ping", {"wanted"}), Out("pong", {"shown"})};
  trial.program.on_input = [wrong_at](Scripted& self, const Action& input) {
    self.After(1ms, {1, {input.values[0] == wrong_at ? 0 : input.values[0]}});
  };
  return trial;
}

TEST(Tester, CarriesValuesWhoeverSetsThem) {
  const auto program = [](const std::string& take, const std::string& give) {
    return absl::Substitute(R"(process P() { state Idle, Busy { x <= 1 }; init Idle; trans
        Idle -> Busy { $0 }, Busy -> Idle { sync pong!; $1 }; })",
                            take, give);
  };
  const auto user = [](const std::string& receive) {
    return absl::Substitute(R"(process U() { state A; init A; trans A -> A { sync pong?; $0 },
        A -> A { select v : int[0,9]; sync ping!; assign wanted = v; }; } system P, U;)",
                            receive);
  };
  const std::string take = "sync ping?; assign x = 0;";
  const std::string copy = "assign shown = wanted;";
  for (const std::string& model :
       {program(take, copy) + user(""), program(take, "") + user(copy),
        program(take, copy) + "system P;",
        program(take, "assign shown = wanted, wanted = 0;") + "system P;",
        program("select v : int[0,9]; sync ping?; assign x = 0, wanted = v;", copy) +
            "system P;"}) {
    EXPECT_TRUE(Echo(model, -1).Gives(Verdict::kPass)) << model;
    EXPECT_TRUE(Echo(model, 7).Gives(Verdict::kFail, "gave pong(0), which the model does not"));
  }
}

TEST(Tester, ExcusesOnlyAMissNoLargerThanTheTimeAdded) {
  for (const auto& [delay, verdict] :
       std::map<Duration, Verdict>{{5ms + 100ns, Verdict::kInconclusive},
                                   {2ms - 100ns, Verdict::kInconclusive},
                                   {5ms + 101ns, Verdict::kFail}}) {
    Trial trial = Answering("x <= 5", "x >= 2", delay);
    trial.program.time_added = 100ns;
    EXPECT_TRUE(trial.Gives(verdict));
  }
}

// Answers after `delay`, on a host that keeps the tester from looking during a window.
class Stalling final : public Adapter {
 public:
  Stalling(Duration delay, Window stall) : program_(AnswersAfter(delay)), stall_(stall) {}

  Duration Now() const override { return now_; }
  Stalls* stalls() override { return &stalls_; }
  Observation Settle() override { return program_.Settle(); }
  absl::Status Send(Event& input) override { return program_.Send(input); }

  Observation WaitUntil(Duration time) override {
    do {
      now_ = std::max(now_, std::min(time, now_ + 1ms));
      if (stall_.Contains(now_)) now_ = stall_.last;
      stalls_.Look(now_);
      if (Observation seen = program_.WaitUntil(now_); seen.kind != Observation::Kind::kQuiet) {
        return seen;
      }
    } while (now_ < time);
    return {};
  }

 private:
  Scripted program_;
  Window stall_;
  Stalls stalls_;
  Duration now_{};
};

TEST(Tester, ExcusesWhatAStallExplainsAndNoMore) {
  const Subject subject("chan ping, pong; clock x;" + Responder("x <= 50", "true") + "system P;",
                        {In("ping"), Out("pong")});
  const auto cause = [&](Duration delay, Window stall) {
    Stalling program(delay, stall);
    const Settings settings = {
        .timing = {.unit = {1'000'000}}, .duration = 1s, .script = std::vector<Event>{{500ms}}};
    return TestWithZones(subject.interface, InferPartition(subject.interface).value(), settings,
                         program, [](const Event&) {})
        ->cause;
  };
  EXPECT_EQ(cause(40ms, {100ms, 400ms}), Cause::kNone);
  EXPECT_EQ(cause(40ms, {510ms, 600ms}), Cause::kDoubt);
  EXPECT_EQ(cause(300ms, {510ms, 600ms}), Cause::kSilence);
  EXPECT_EQ(cause(60ms, {100ms, 400ms}), Cause::kSilence);  // Nothing was under way.
  EXPECT_EQ(cause(300ms, {501ms, 600ms}), Cause::kDoubt);   // The input may have come at any time.
}

// The program serves its timeout, on two connections, and then the input that went first.
TEST(Tracker, TriesTheOrdersOfConnectionsAcrossAnInput) {
  const Subject subject(R"(chan ping, a, b; clock x; process P() { state On { x <= 5 }, A, B, Off;
      urgent A, B; init On; trans On -> On { sync ping?; assign x = 0; },
      On -> A { guard x == 5; sync a!; }, A -> B { sync b!; }, B -> Off { sync a!; },
      A -> A { sync ping?; }, B -> B { sync ping?; }, Off -> Off { sync ping?; }; } system P;)",
                        {In("ping"), Out("a"), Out("b")});
  ZoneTracker tracker(subject.interface, InferPartition(subject.interface).value(), {{1'000'000}});
  ASSERT_TRUE(tracker.Take({0}, 5ms, Order::kInputFirst));
  const Action a = {1};
  const Action b = {2};
  EXPECT_EQ(tracker.Interleave({{{a, a}}, {{b}}}, 5ms).value(), (std::vector{a, b, a}));
}

TEST(Tester, FollowsAModelThatTicksInside) {
  for (const auto& [delay, verdict] :
       std::map<Duration, Verdict>{{3s, Verdict::kPass}, {3s + 1ns, Verdict::kFail}}) {
    Trial trial = {R"(int n; process P() { state Idle, Busy { x <= 1 }; init Idle; trans
        Idle -> Busy { sync ping?; assign x = 0, n = 1; }, Idle -> Idle {},
        Busy -> Busy { guard x == 1 && n < 3000; assign x = 0, n++; },
        Busy -> Idle { guard x == 1 && n == 3000; sync pong!; }; } system P;)",
                   AnswersAfter(delay)};
    trial.settings.duration = 7s;
    EXPECT_TRUE(trial.Gives(verdict));
  }
}

TEST(Tester, LetsTimePassUnlessTheModelForbidsIt) {
  const std::string sink = "process P() { state A; init A; trans A -> A { sync ping?; }; }";
  EXPECT_TRUE(Trial{sink + User("true", "y == 0")}.Gives(Verdict::kPass));
  EXPECT_TRUE(Trial{sink + User("y <= 0", "true")}.Gives(Verdict::kInconclusive, "time stopped"));
}

TEST(Tester, NamesWhatBlewUpTheStateSet) {
  Trial trial = {R"(int[0,999999] n; process P() { state A; init A; trans
      A -> A { guard n < 999999; assign n++; }, A -> A { sync ping?; }; } system P;)"};
  EXPECT_TRUE(trial.Gives(Verdict::kInconclusive, "they differ most in n ("));
}

TEST(Tester, ReportsAnInvalidModelAsAnError) {
  Trial trial = {R"(int[0,3] n; process P() { state A; init A; trans
      A -> A { sync ping?; assign n++; }; } system P;)"};
  EXPECT_TRUE(absl::IsOutOfRange(trial.Try().status()));
}

TEST(Tracker, LetsAnOutputCrossAnInputOnlyWhereThatCanHappen) {
  const Subject subject(std::string("chan ping, pong; clock x;") + kWatchdog + "system P;",
                        {In("ping"), Out("pong")});
  for (const bool may_cross : {false, true}) {
    ZoneTracker tracker(subject.interface, InferPartition(subject.interface).value(),
                        {{1'000'000}, 100us, may_cross});
    ASSERT_TRUE(tracker.Take({0}, 0ms) && tracker.Take({0}, 5ms));
    EXPECT_FALSE(tracker.Take(Pong(), 5300us));
    ZoneTracker again(subject.interface, InferPartition(subject.interface).value(),
                      {{1'000'000}, 100us, may_cross});
    ASSERT_TRUE(again.Take({0}, 0ms) && again.Take({0}, 5ms));
    EXPECT_EQ(again.Take(Pong(), 5050us), may_cross);
    EXPECT_TRUE(again.Take(Pong(), 10ms));
  }
}

TEST(Tracker, KeepsFewStatesWhenAClockMayBeResetAtEveryEvent) {
  const Subject subject(R"(chan ping, pong; clock x; process P() { state A; init A; trans
      A -> A { sync ping?; }, A -> A { sync ping?; assign x = 0; },
      A -> A { guard x == 5; sync pong!; }; } system P;)",
                        {In("ping"), Out("pong")});
  ZoneTracker tracker(subject.interface, InferPartition(subject.interface).value(), {{1'000'000}});
  for (int i = 0; i < 1000; ++i) ASSERT_TRUE(tracker.Take({0}, i * 1ms));
  EXPECT_LT(tracker.states().size(), 10U);
}

// The distances between inputs, where the environment gives one each 20 to 40 units, and the
// program has a deadline of its own each 7.
std::set<Duration> Gaps(const Pace& pace) {
  Trial trial = {R"(process P() { state A { x <= 7 }; init A; trans A -> A { sync ping?; },
      A -> A { guard x >= 7; sync pong!; assign x = 0; }; }
      process E() { state A { y <= 40 }; init A; trans A -> A { sync pong?; },
      A -> A { guard y >= 20; sync ping!; assign y = 0; }; } system P, E;)"};
  for (Duration time = 7ms; time <= 1s; time += 7ms) trial.program.timers.emplace(time, Pong());
  trial.settings.pace = pace;
  trial.settings.duration = 990ms;
  EXPECT_TRUE(trial.Gives(Verdict::kPass));
  std::set<Duration> gaps;
  Duration last{};
  for (const Event& event : trial.trace) {
    if (event.action != Pong()) gaps.insert(event.time - std::exchange(last, event.time));
  }
  return gaps;
}

TEST(Pace, PutsInputsWhereItSays) {
  using Kind = Pace::Kind;
  EXPECT_EQ(Gaps({.kind = Kind::kEager}), std::set<Duration>{20ms});
  EXPECT_EQ(Gaps({.kind = Kind::kLazy}), std::set<Duration>{40ms});
  EXPECT_EQ(*Gaps({.kind = Kind::kLazy, .latency = 1us}).rbegin(), 40ms - 1us);
  const std::set<Duration> random = Gaps({.kind = Kind::kRandom, .grain = 1us});
  EXPECT_GT(random.size(), 20U);
  for (const Duration gap : random) EXPECT_EQ(gap % 1us, 0ns);
  const std::set<Duration> edges = Gaps({});
  EXPECT_TRUE(edges.contains(20ms) && edges.contains(40ms));
}

TEST(Pace, NoneStopsTimeOrStarvesATimeout) {
  for (const Pace::Kind kind : {Pace::Kind::kEager, Pace::Kind::kLazy, Pace::Kind::kRandom}) {
    Trial trial = {kWatchdog + std::string("system P;"), Watchdog(6ms)};
    trial.settings.pace.kind = kind;
    EXPECT_TRUE(trial.Gives(kind == Pace::Kind::kEager ? Verdict::kPass : Verdict::kFail));
  }
}

TEST(Script, BendsToTheModelAndSaysWhatIsLeft) {
  const auto run = [](const std::vector<Duration>& times, Duration duration) {
    Trial trial = Answering("x <= 5", "true", 5ms);
    trial.settings.duration = duration;
    trial.settings.script.emplace();
    for (const Duration time : times) trial.settings.script->push_back({time});
    return trial;
  };
  Trial crowded = run({1ms, 2ms, 9ms}, 1s);
  EXPECT_TRUE(crowded.Gives(Verdict::kPass));
  EXPECT_EQ(crowded.trace.at(2).time, 6ms);
  EXPECT_EQ(crowded.trace.at(4).time, 13ms);
  EXPECT_TRUE(run({}, 1s).Gives(Verdict::kInconclusive, "nothing that the model describes"));
  EXPECT_TRUE(run({1ms, 2s}, 1s).Gives(Verdict::kInconclusive, "input 2 of the list, ping,"));
}

TEST(Signals, ArePickedFromAllOfTheirInterval) {
  for (const std::string environment : {"; ", ", E;"}) {
    Trial trial = {R"(int[5,10] lo = 5, hi = 5;
        process P() { state A; init A; trans A -> A { sync ping?; }; }
        process E() { state A; init A; trans A -> A { sync ping!; assign lo = 5, hi = 10; }; }
        system P)" +
                   environment};
    trial.actions = {In("ping")};
    trial.actions[0].bounds = {{"heat", "lo", "hi", 2}};
    EXPECT_TRUE(trial.Gives(Verdict::kPass));
    std::set<double> picked;
    for (const Event& event : trial.trace) picked.insert(event.action.signals.at(0).low);
    EXPECT_EQ(picked, (std::set<double>{5, 5.5, 6, 6.5, 7, 7.5, 8, 8.5, 9, 9.5, 10}));
  }
}

}  // namespace
}  // namespace lockstep::online
