// Small models whose answers can be worked out on paper.
#include "gmock/gmock.h"
#include "tester/online/hybrid/testing/sketch.h"
#include "tester/online/testing/scripted.h"

namespace lockstep::hybrid {
namespace {

using namespace std::chrono_literals;
using online::Cause;
using online::Duration;
using online::Result;
using testing::ElementsAre;
using testing::HasSubstr;

online::Settings For(Duration duration, uint64_t seed = 1) {
  return {.timing = {.unit = {1'000'000'000}}, .duration = duration, .seed = seed};
}

Result Judge(const Subject& subject, Duration duration,
             const std::vector<std::pair<Duration, std::string>>& trace) {
  std::vector<online::Event> events;
  events.reserve(trace.size());
  for (const auto& [time, label] : trace) events.push_back({time, subject.Parsed(label)});
  return subject.Replay(For(duration), events);
}

// The first swap is due from 2.5 s to 3 s, when `a` is at most 19.
Sketch TwoTanks() {
  return {
      "plant",
      "a b !swap",
      {{"one", "b >= 4", "2 <= a' <= 3 & b' == -2"}, {"two", "a >= 4", "a' == -2 & 2 <= b' <= 3"}},
      {{"one", "two", "swap", "b <= 5"}, {"two", "one", "swap", "a <= 5"}}};
}
const char* const kFull = "a == 10 & b == 10 & loc(plant) == one";

TEST(HybridTracker, JudgesTimesToTheNanosecond) {
  const Subject tanks({TwoTanks()}, ConfigOf(kFull), {">swap"});
  EXPECT_EQ(Judge(tanks, 4s, {{2500ms, "swap"}}).verdict, Verdict::kPass);
  EXPECT_EQ(Judge(tanks, 4s, {{3s, "swap"}}).verdict, Verdict::kPass);
  EXPECT_THAT(Judge(tanks, 4s, {{2500ms - 1ns, "swap"}}).reason, HasSubstr("1ns too early"));
  const Result late = Judge(tanks, 4s, {{3s + 1ns, "swap"}});
  EXPECT_EQ(late.cause, Cause::kSilence);
  EXPECT_THAT(late.allowed, ElementsAre("swap from 2.5s to 3s", "no silence beyond 3s"));
  EXPECT_THAT(late.states, ElementsAre("plant.one a=16..19 b=4"));
  EXPECT_EQ(Judge(tanks, 20s, {{3s, "swap"}}).time, 10500ms);
}

TEST(HybridTracker, ASampleNeedsNoLabelAndNarrowsWhatFollows) {
  const Subject tanks({TwoTanks()}, ConfigOf(kFull), {">swap", ">level a"});
  EXPECT_EQ(Judge(tanks, 2s, {{1s, "level(12)"}, {2s, "level(15)"}}).verdict, Verdict::kPass);
  const Result result = Judge(tanks, 2s, {{1s, "level(12)"}, {2s, "level(15.001..16)"}});
  EXPECT_EQ(result.cause, Cause::kWrongValues);
  EXPECT_THAT(result.allowed, testing::Contains("level(14..15) at exactly 2s"));
  EXPECT_EQ(result.method, "polyhedra");
  EXPECT_FALSE(result.approximate);
}

TEST(HybridTracker, KeepsTheRelationsThatIntervalsLose) {
  const Subject flows({{"p", "x y", {{"on", "", "x' + y' == 1 & x' >= 0 & y' >= 0"}}}},
                      ConfigOf("x == 0 & y == 0"), {">both x y"});
  EXPECT_EQ(Judge(flows, 1s, {{1s, "both(0.3,0.7)"}}).verdict, Verdict::kPass);
  EXPECT_EQ(Judge(flows, 1s, {{1s, "both(0.3,0.6)"}}).cause, Cause::kWrongValues);

  // At a hidden switch x stops and y starts, so they add up to the time.
  const Subject relay({{"p",
                        "x y",
                        {{"a", "", "x' == 1 & y' == 0"}, {"b", "", "x' == 0 & y' == 1"}},
                        {{"a", "b"}}}},
                      ConfigOf("x == 0 & y == 0 & loc(p) == a"), {">both x y"});
  const Result sums = Judge(relay, 4s, {{4s, "both(1,3)"}});
  EXPECT_EQ(sums.verdict, Verdict::kPass);
  EXPECT_EQ(sums.method, "stopwatches and polyhedra");
  EXPECT_EQ(Judge(relay, 4s, {{4s, "both(1,2)"}}).cause, Cause::kWrongValues);
}

TEST(HybridTracker, RoundsAMomentBetweenTwoNanosecondsEitherWay) {
  const Subject thirds(
      {{"p", "x !tick", {{"a", "x <= 1", "x' == 3"}}, {{"a", "a", "tick", "x >= 1", "x := 0"}}}},
      ConfigOf("x == 0"), {">tick"});
  const Result result =
      Judge(thirds, 1s, {{333'333'334ns, "tick"}, {666'666'666ns, "tick"}, {1s, "tick"}});
  EXPECT_EQ(result.verdict, Verdict::kPass);
  EXPECT_EQ(result.method, "stopwatches");
  EXPECT_EQ(Judge(thirds, 1s, {{333'333'332ns, "tick"}}).cause, Cause::kEarlyOutput);
  EXPECT_EQ(Judge(thirds, 1s, {{333'333'335ns, "tick"}}).cause, Cause::kSilence);

  const Subject strict(
      {{"p", "x !tick", {{"a", "x < 1", "x' == 1"}}, {{"a", "a", "tick", "", "x := 0"}}}},
      ConfigOf("x == 0"), {">tick"});
  EXPECT_EQ(Judge(strict, 1s, {{1s - 1ns, "tick"}}).verdict, Verdict::kPass);
  EXPECT_EQ(Judge(strict, 1s, {{1s, "tick"}}).verdict, Verdict::kFail);
}

TEST(HybridTracker, FailsOnceEveryRunHasBeenForbidden) {
  const Sketch drift = {"p", "x y", {{"a", "", "x' == 1 & -1 <= y' <= 1"}}};
  const auto breach = [&](const std::string& forbidden, Duration time, const std::string& label) {
    const Subject subject({drift}, ConfigOf("x == 0 & y == 0", forbidden), {">at y"});
    const Result result = Judge(subject, 9s, {{time, label}});
    return result.cause == Cause::kForbidden ? result.reason.substr(0, result.reason.find(" the"))
                                             : "never";
  };
  EXPECT_EQ(breach("y > 2", 5s, "at(2)"), "never");
  EXPECT_EQ(breach("y > 2", 5s, "at(2.1)"), "at 5s");
  EXPECT_EQ(breach("2 < x < 3", 5s, "at(0)"), "at 2s");

  // The only way round this block touches its corners.
  const std::string block = "2 < x < 3 & -2 < y < 2";
  EXPECT_EQ(breach(block, 4s, "at(1)"), "never");
  EXPECT_EQ(breach(block, 4s, "at(0.99)"), "at 4s");
  EXPECT_EQ(breach("2 <= x <= 3 & -2 <= y <= 2", 4s, "at(1)"), "at 1.999999999s");
}

TEST(HybridTracker, BlamesTheProgramOnlyForWhatOutputsCouldHaveDone) {
  const Subject ends({{"p", "t", {{"a", "t <= 5", "t' == 1"}}}}, ConfigOf("t == 0"), {">now t"});
  EXPECT_EQ(Judge(ends, 9s, {{1s, "now(1)"}}).cause, Cause::kTimeLock);

  const Sketch timer = {
      "p", "t !ask", {{"a", "t <= 1", "t' == 1"}}, {{"a", "a", "ask", "t >= 1", "t := 0"}}};
  const Subject asked({timer}, ConfigOf("t == 0"), {"<ask", ">now t"});
  online::Scripted quiet;
  const Result result = asked.Test(For(10500ms), quiet);
  EXPECT_EQ(result.verdict, Verdict::kPass) << result.reason;
  EXPECT_EQ(result.inputs, 10U);

  const Subject played({TwoTanks()}, ConfigOf(kFull), {">swap"}, {"plant"});
  EXPECT_EQ(Judge(played, 9s, {{1s, "swap"}}).cause, Cause::kUnreceived);
  EXPECT_EQ(Judge(played, 9s, {}).cause, Cause::kInputMissing);
}

std::vector<Sketch> SampledDrain(const std::string& flow) {
  return {{"tank",
           "x !stop",
           {{"open", "", flow}, {"shut", "", "x' == 0"}},
           {{"open", "shut", "stop"}}},
          {"sensor",
           "c !level",
           {{"a", "c <= 1", "c' == 1"}},
           {{"a", "a", "level", "c >= 1", "c := 0"}}}};
}

std::vector<double> LevelsGiven(const std::string& flow, int count) {
  const Subject subject(SampledDrain(flow), ConfigOf("x == 0 & c == 0 & loc(tank) == open"),
                        {"<level x", ">stop"}, {"tank", "sensor"});
  online::Scripted quiet;
  std::vector<online::Event> events;
  EXPECT_EQ(subject.Test(For((count * 1s) + 1ms), quiet, &events).verdict, Verdict::kPass);
  std::vector<double> levels = {0};
  for (const online::Event& event : events) levels.push_back(event.action.signals[0].low);
  return levels;
}

TEST(HybridTracker, InputsFollowOneRunThatAlsoKeepsToItsExtremes) {
  const std::vector<double> levels = LevelsGiven("-2 <= x' <= -1", 600);
  ASSERT_EQ(levels.size(), 601U);
  std::string pace;
  for (size_t at = 1; at < levels.size(); ++at) {
    const int64_t hundredths = std::llround(100 * (levels[at - 1] - levels[at]));
    ASSERT_TRUE(100 <= hundredths && hundredths <= 200) << at;
    pace += hundredths == 100 ? 's' : (hundredths == 200 ? 'f' : '-');
  }
  for (const char* stretch : {"sssss", "fffff", "-----"})
    EXPECT_THAT(pace, HasSubstr(stretch)) << testing::PrintToString(levels);
}

TEST(HybridTracker, RoundedInputsDoNotDrift) {
  EXPECT_THAT(LevelsGiven("3 * x' == 1", 6), ElementsAre(0, 0.33, 0.67, 1, 1.33, 1.67, 2));
}

TEST(HybridTracker, ASampleAtTheLastPermittedMomentIsStillGiven) {
  const Subject subject(SampledDrain("x' == -1"),
                        ConfigOf("x == 3 & c == 0 & loc(tank) == open", "x < 0"),
                        {"<level x", ">stop"}, {"tank", "sensor"});
  for (const Duration delay : {0ns, 1ns}) {
    online::Scripted program;
    bool stopped = false;
    program.on_input = [&](online::Scripted& self, const online::Action& input) {
      if (input.signals[0].low > 0 || std::exchange(stopped, true)) return;
      self.After(delay, subject.Parsed("stop"));
    };
    EXPECT_EQ(subject.Test(For(9s), program).cause,
              delay == 0ns ? Cause::kNone : Cause::kForbidden);
  }
}

TEST(HybridTracker, GivesOnlyValuesThatTheProgramTakes) {
  const Subject subject({{"user", "?u", {{"a", "0 <= u <= 10"}}},
                         {"p",
                          "?u goal !set",
                          {{"a", "", "goal' == 0"}},
                          {{"a", "a", "set", "u <= 6", "goal := u"}}}},
                        ConfigOf("goal == 0"), {"<set u", ">echo goal"}, {"user"});
  online::Scripted program;
  program.on_input = [&](online::Scripted& self, const online::Action& input) {
    EXPECT_LE(input.signals[0].low, 6);
    self.After(0s, {1, {}, input.signals});
  };
  const Result result = subject.Test(For(30s), program);
  EXPECT_EQ(result.verdict, Verdict::kPass) << result.reason;
  EXPECT_GT(result.outputs, 5U);
}

// The tank gains what the pump delivers, and tells its level on these conditions.
Result Metered(const std::string& invariant, const std::string& guard, const std::string& input,
               const std::string& meter, uint64_t seed) {
  const Subject subject(
      {{"tank",
        "x t !on !off !level",
        {{"idle", invariant, "x' == 0 & t' == 1"}, {"fill", invariant, "x' == 1 & t' == 1"}},
        {{"idle", "fill", "on"},
         {"fill", "idle", "off"},
         {"idle", "idle", "level", guard, "t := 0"}}},
       {"pump",
        "y !on !off",
        {{"idle", "", "y' == 0"}, {"run", "", "y' == 1"}},
        {{"idle", "run", "on"}, {"run", "idle", "off"}}}},
      ConfigOf("x == 0 & y == 0 & t == 0 & loc(tank) == idle & loc(pump) == idle"),
      {input, ">on", ">off", ">meter y"}, {"tank"});
  online::Scripted program;
  program.After(1s, subject.Parsed("on"));
  program.After(6s, subject.Parsed("off"));
  program.After(12s, subject.Parsed(meter));
  online::Settings settings = For(15s, seed);
  settings.timing.tolerance = 100ms;
  return subject.Test(settings, program);
}

TEST(HybridTracker, InputsLeaveTheToleranceToTheProgram) {
  for (uint64_t seed = 1; seed <= 4; ++seed) {
    const auto verdict = [&](const std::string& meter) {
      return Metered("t <= 10", "t >= 10", "<level x", meter, seed).verdict;
    };
    EXPECT_EQ(verdict("meter(5)"), Verdict::kPass);
    EXPECT_EQ(verdict("meter(4.85)"), Verdict::kInconclusive);
    EXPECT_EQ(verdict("meter(4.75)"), Verdict::kFail);

    // Only a pump that ran longer than it seemed to would allow this input.
    EXPECT_EQ(Metered("", "x >= 5.1", "<level", "meter(5)", seed).inputs, 0U);
  }
}

TEST(HybridTracker, APickOfTheProgramsOwnVariableCannotFailIt) {
  const Subject subject({SampledDrain("")[1],
                         {"p",
                          "y d",
                          {{"a", "d <= 1", "y' == 0 & d' == 1"}, {"b", "", "y' == 1 & d' == 1"}},
                          {{"a", "b"}}}},
                        ConfigOf("y == 0 & c == 0 & d == 0 & loc(p) == a"), {"<level y", ">at y"},
                        {"sensor"});
  EXPECT_THAT(subject.system().network.drawing.warnings, ElementsAre(HasSubstr("is up to p")));
  const auto judge = [&](const std::string& last) {
    return Judge(subject, 2s, {{1s, "level(0.2)"}, {1500ms, last}});
  };
  EXPECT_THAT(judge("at(1)").reason, HasSubstr("but the tester picked values of y"));
  EXPECT_EQ(judge("at(1.6)").cause, Cause::kWrongValues);
}

TEST(HybridTracker, AnInputThatIsRoundedAcrossAGuardCannotFailTheProgram) {
  const auto verdict = [](const std::string& rate, const std::string& told,
                          const std::string& said) {
    const Subject subject({{"e", "x", {{"a", "", "x' == " + rate}}},
                           {"p",
                            "?x !v !hi !lo",
                            {{"a"}, {"h"}, {"l"}},
                            {{"a", "h", "v", "x >= 5"},
                             {"a", "l", "v", "x < 5"},
                             {"h", "a", "hi"},
                             {"l", "a", "lo"}}}},
                          ConfigOf("x == 0 & loc(p) == a"), {"<v x", ">hi", ">lo"}, {"e"});
    return Judge(subject, 2s, {{1s, told}, {1s, said}}).verdict;
  };
  EXPECT_EQ(verdict("4.996", "v(5)", "hi"), Verdict::kInconclusive);
  EXPECT_EQ(verdict("4.986", "v(4.99)", "hi"), Verdict::kFail);
  EXPECT_EQ(verdict("5", "v(5)", "lo"), Verdict::kFail);
}

TEST(HybridTracker, AForcedStepIntoAForbiddenEndFails) {
  const auto cause = [](const std::string& own, const std::string& global) {
    const Subject subject(
        {{"p", "x", {{"a", own, "x' == 1"}, {"bad", "", "false"}}, {{"a", "bad", "", "x >= 3"}}},
         {"clock", "t", {{"a", global, "t' == 1"}}}},
        ConfigOf("x == 0 & t == 0 & loc(p) == a", "loc(p) == bad"), {">at x"});
    return Judge(subject, 9s, {}).cause;
  };
  EXPECT_EQ(cause("x <= 5", ""), Cause::kForbidden);
  EXPECT_EQ(cause("", "t <= 5"), Cause::kTimeLock);
}

TEST(HybridTracker, AllowsNoOutputAfterABreachAndTellsTheLimits) {
  const Subject subject({SampledDrain("x' == -1")[0]},
                        ConfigOf("x == 3 & loc(tank) == open", "2 * x < 1 | x > 9"), {">stop"});
  const Result result = Judge(subject, 9s, {});
  EXPECT_THAT(result.allowed, ElementsAre("stop from 0s to 2.5s", "no silence beyond 2.5s"));
  EXPECT_EQ(result.gauges.at(0).permitted, (online::Interval{0.5, 9}));
  EXPECT_EQ(result.gauges.at(0).last, (online::Interval{0.5, 0.5}));
}

TEST(HybridTracker, WidensWhatWouldGrowWithoutEndAndSaysSo) {
  const Subject halves(
      {{"p", "x !half", {{"a", "", "x' == 0"}}, {{"a", "a", "half", "", "x := x / 1001 + 1"}}}},
      ConfigOf("x == 0"), {">half", ">at x"});
  std::vector<std::pair<Duration, std::string>> trace(30, {1s, "half"});
  trace.emplace_back(1s, "at(1.001)");
  const Result close = Judge(halves, 2s, trace);
  EXPECT_TRUE(close.approximate);
  EXPECT_EQ(close.verdict, Verdict::kPass);
  trace.back().second = "at(1.0009..1.0011)";
  EXPECT_FALSE(Judge(halves, 2s, trace).approximate);
  trace.back().second = "at(1.00099999)";
  EXPECT_EQ(Judge(halves, 2s, trace).cause, Cause::kWrongValues);

  const Subject counts({{"p", "n", {{"a", "", "n' == 0"}}, {{"a", "a", "", "", "n := n + 1"}}}},
                       ConfigOf("n == 0"), {">at n"});
  const Result endless = Judge(counts, 2s, {{1s, "at(1000000)"}, {2s, "at(5)"}});
  EXPECT_TRUE(endless.approximate);
  EXPECT_EQ(endless.cause, Cause::kWrongValues);
  EXPECT_EQ(endless.time, 2s);
}

// The counter is always even, which the hull of its values forgets.
TEST(HybridTracker, TellsWhetherARunOfTheModelItselfExplainsTheTrace) {
  const Subject counts({{"p", "n", {{"a", "", "n' == 0"}}, {{"a", "a", "", "", "n := n + 2"}}}},
                       ConfigOf("n == 0"), {">at n"});
  EXPECT_FALSE(Judge(counts, 2s, {{1s, "at(6)"}}).approximate);
  EXPECT_TRUE(Judge(counts, 2s, {{1s, "at(1001)"}}).approximate);
}

// Each `go` comes exactly 1 s after the last `done`, and is answered after exactly 1 s. A program
// that takes 80 ms more each time is within the tolerance each time.
TEST(HybridTracker, TheTimesOfInputsCannotUseUpTheTolerance) {
  const auto party = [](const char* name, const std::string& clock, const char* first) {
    const std::string flow = clock + "' == 1";
    const std::string own = first;
    return Sketch{name,
                  clock + " !go !done",
                  {{"acts", clock + " <= 1", flow}, {"waits", "", flow}},
                  {{"acts", "waits", own, clock + " >= 1"},
                   {"waits", "acts", own == "go" ? "done" : "go", "", clock + " := 0"}}};
  };
  const Subject subject({party("user", "u", "go"), party("p", "x", "done")},
                        ConfigOf("u == 0 & x == 0 & loc(user) == acts & loc(p) == waits"),
                        {"<go", ">done"}, {"user"});
  const auto verdict = [&](Duration answer) {
    std::vector<online::Event> events;
    for (Duration time = 1s; time < 9s; time += answer + 1s) {
      events.push_back({time, subject.Parsed("go")});
      events.push_back({time + answer, subject.Parsed("done")});
    }
    online::Settings settings = For(events.back().time);
    settings.timing.tolerance = 100ms;
    return subject.Replay(settings, events).verdict;
  };
  EXPECT_EQ(verdict(1s), Verdict::kPass);
  EXPECT_EQ(verdict(920ms), Verdict::kInconclusive);
  EXPECT_EQ(verdict(1080ms), Verdict::kInconclusive);
  EXPECT_EQ(verdict(1250ms), Verdict::kFail);
}

TEST(HybridTracker, FollowsAModelThatIsBusyInsideExactly) {
  const Subject saw({{"p",
                      "x n",
                      {{"a", "x <= 1", "x' == 8 & n' == 0"}},
                      {{"a", "a", "", "x >= 1", "x := 0 & n := n + 1"}}}},
                    ConfigOf("x == 0 & n == 0"), {">at x n"});
  const Result result = Judge(saw, 6s, {{5050ms, "at(0.4,40)"}});
  EXPECT_EQ(result.verdict, Verdict::kPass);
  EXPECT_FALSE(result.approximate);
  EXPECT_EQ(Judge(saw, 6s, {{5050ms, "at(0.4,41)"}}).cause, Cause::kWrongValues);
}

}  // namespace
}  // namespace lockstep::hybrid
