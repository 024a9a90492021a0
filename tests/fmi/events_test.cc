// When FMUs raise events and take inputs, against closed forms.
#include <cmath>
#include <numbers>
#include <random>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "tests/fmi/probe.h"

namespace lockstep::tests {
namespace {

constexpr double kStep = 0.1;
constexpr double kNoise = 1e-11;

constexpr const char* kAnything = R"(
int[-9, 9] given; int[0, 9] other; int seen; int[-1000000, 1000000] low = -1000000, high = 1000000;
broadcast chan give, hit, drop, sample;
process Any() {
  state A; init A;
  trans A -> A { sync hit!; }, A -> A { sync drop!; },
        A -> A { sync sample!; assign low = -1000000, high = 1000000; };
}
process User() {
  clock x; state A { x <= 1 }; init A;
  trans A -> A { select i : int[-9, 9]; guard x > 0; sync give!; assign given = i, x = 0; };
}
)";

std::string Alone() { return absl::StrCat(kAnything, "system Any;"); }
std::string WithUser() { return absl::StrCat(kAnything, "system Any, User;"); }

std::string UnderTest(const std::string& keys) {
  return "sut.fmu = 'probe'\n[[fmu]]\nfile = 'probe.fmu'\n" + keys + "\n";
}

std::string Output(const std::string& channel, const std::string& when) {
  return absl::StrCat("[[output]]\nchannel = '", channel, "'\nwhen = '", when, "'\n");
}

constexpr const char* kGivesRate =
    "[[input]]\nchannel = 'give'\nvalues = ['given']\nset.probe.rate = 'given'\n";

constexpr const char* kSamplesLevel = R"([[output]]
channel = 'sample'
bounds = [{ name = 'level', low = 'low', high = 'high' }]
every = '700ms'
get.level = 'probe.level'
)";

void ExpectJustAfter(const Event& event, double exact, double width) {
  EXPECT_GE(event.seconds(), exact - kNoise) << event.label;
  EXPECT_LE(event.seconds(), exact + width + kNoise) << event.label;
}

class WithRollback : public testing::TestWithParam<Probe> {};

TEST_P(WithRollback, LocatesWhereALagCrossesAThreshold) {
  const Rig rig(GetParam());
  std::mt19937 random(1);
  const auto draw = [&] { return static_cast<double>((random() % 900) + 50) / 1000; };
  for (int round = 0; round < 6; ++round) {
    const double leak = draw();
    const double share = draw();
    const bool finest = round % 2 == 0;
    rig.Write(Alone(), UnderTest(absl::StrFormat("parameters = { rate = %g, leak = %g }\n%s", leak,
                                                 leak, finest ? "resolution = '1ns'" : "")) +
                           Output("hit", absl::StrCat("probe.level >= ", share)) +
                           Output("drop", "probe.level < 0"));
    ASSERT_TRUE(Says(rig.Test("70s"), 0));
    const std::vector<Event> events = rig.Events("");
    ASSERT_EQ(events.size(), 1U);
    ExpectJustAfter(events[0], -std::log(1 - share) / leak, finest ? 1e-9 : 1e-6);
  }
}

TEST_P(WithRollback, OrdersTwoCrossingsInOneStep) {
  const Rig rig(GetParam());
  rig.Write(Alone(), UnderTest("step = '2s'") + Output("hit", "probe.wave > 0.31") +
                         Output("drop", "probe.wave == 0.3"));
  ASSERT_TRUE(Says(rig.Test("100s"), 0));
  const std::vector<Event> events = rig.Events("");
  ASSERT_EQ(events.size(), 30U);
  const auto rise = [](double level) { return std::asin(level) * 5 / std::numbers::pi; };
  for (size_t wave = 0; wave < 10; ++wave) {
    const double start = 10.0 * static_cast<double>(wave);
    ExpectJustAfter(events[3 * wave], start + rise(0.3), 1e-6);
    ExpectJustAfter(events[(3 * wave) + 1], start + rise(0.31), 1e-6);
    ExpectJustAfter(events[(3 * wave) + 2], start + 5 - rise(0.3), 1e-6);
    EXPECT_EQ(events[(3 * wave) + 1].label, "hit");
  }
}

TEST_P(WithRollback, LocatesCrossingsBetweenRandomInputs) {
  const Rig rig(GetParam());
  rig.Write(WithUser(), "input_timing = 'random'\n" + UnderTest("") + kGivesRate +
                            Output("hit", "probe.level > 0.123") +
                            Output("drop", "probe.level < 0.123"));
  ASSERT_TRUE(Says(rig.Test("10m"), 0));
  std::vector<Event> inputs = rig.Events("give");
  inputs.push_back({600'000'000'000, "(0)"});
  std::vector<double> rises;
  double level = 0;
  for (size_t i = 1; i < inputs.size(); ++i) {
    const double rate = inputs[i - 1].value();
    const double next = level + (rate * (inputs[i].seconds() - inputs[i - 1].seconds()));
    if (level <= 0.123 && next > 0.123) {
      rises.push_back(inputs[i - 1].seconds() + ((0.123 - level) / rate));
    }
    level = next;
  }
  const std::vector<Event> hits = rig.Events("hit");
  ASSERT_GT(rises.size(), 2U);
  ASSERT_EQ(hits.size(), rises.size());
  for (size_t i = 0; i < hits.size(); ++i) ExpectJustAfter(hits[i], rises[i], 1e-6);
}

INSTANTIATE_TEST_SUITE_P(, WithRollback, testing::Values(RollingBack(2), RollingBack(3)), NameOf);

class AnyProbe : public testing::TestWithParam<Probe> {
 protected:
  static bool Locates() {
    return GetParam().name.starts_with("RollingBack") || GetParam().name == "EventMode";
  }

  const Rig rig_{GetParam()};
};

// The mark is reached after 7 / 3 s. The model is in thirds of a second.
TEST_P(AnyProbe, PassesAnExactModelAndFailsAWrongOne) {
  const auto test = [&](const std::string& mark) {
    rig_.Write(R"(broadcast chan hit; clock x;
                  process P() { state A { x <= 7 }, B; init A; trans A -> B { guard x == 7; sync hit!; }; }
                  system P;)",
               "");
    rig_.folder().Write("spec.toml",
                        "model = 'model.xta'\nunit = '1/3s'\n" +
                            UnderTest("parameters = { rate = 3, mark = " + mark + " }") +
                            Output("hit", "probe.full == true"));
    return rig_.Test("5s");
  };
  ASSERT_TRUE(Says(test("7"), 0));
  ExpectJustAfter(rig_.Events("hit").at(0), 7.0 / 3,
                  GetParam().version == 3 || Locates() ? 1e-6 : kStep);
  EXPECT_TRUE(Says(test(Locates() ? "6.99999" : "6.6"), 1, {"too early"}));
  const Completed late = test(Locates() ? "7.00001" : "7.4");
  EXPECT_TRUE(Says(late, 1, {"requires an output"}));
  EXPECT_EQ(Contains(late.out, "so its events come up to 100ms late"), !Locates());
}

TEST_P(AnyProbe, IntegratesInputsFromTheirOwnInstants) {
  rig_.Write(WithUser(),
             UnderTest("") + kGivesRate + kSamplesLevel + Output("hit", "probe.wave > 0.5"));
  ASSERT_TRUE(Says(rig_.Test("3m"), 0));
  const std::vector<Event> events = rig_.Events("");
  ASSERT_GT(rig_.Events("give").size(), 200U);
  ASSERT_EQ(rig_.Events("sample").size(), 257U);
  double level = 0;
  double rate = 0;
  int64_t time = 0;
  const int64_t grain = GetParam().name == "FixedStep" ? 100'000'000 : 1;
  for (const Event& event : events) {
    if (event.label == "hit") continue;
    const int64_t acts = (event.nanoseconds + grain - 1) / grain * grain;
    level += rate * static_cast<double>(acts - std::exchange(time, acts)) / 1e9;
    if (event.label.starts_with("give")) rate = event.value();
    if (event.label.starts_with("sample")) {
      ASSERT_NEAR(event.value(), level, 1e-9) << event.seconds();
    }
  }
}

// Each input must be answered at once, which no FMU can do: it needs a step first.
TEST_P(AnyProbe, LosesNoDiscreteInputAndFailsNoPromptAnswer) {
  rig_.Write(R"(int[0, 9] given, seen; chan give; broadcast chan hit;
                process P() {
                  state A, B; urgent B; init A;
                  trans A -> B { sync give?; }, B -> A { sync hit!; assign seen = given; };
                }
                process User() {
                  state A; init A; trans A -> A { sync give!; assign given = (given + 1) % 10; };
                }
                system P, User;)",
             UnderTest("") +
                 "[[input]]\nchannel = 'give'\nvalues = ['given']\nset.probe.count = 'given'\n" +
                 Output("hit", "probe.echo changes") + "values = ['seen']");
  for (const char* seed : {"1", "2", "3"}) {
    ASSERT_TRUE(Says(rig_.Test("2m", {"--seed", seed, "--no-shrink"}), 0));
    const size_t inputs = rig_.Events("give").size();
    EXPECT_GT(inputs, 20U);
    EXPECT_GE(rig_.Events("hit").size() + 1, inputs);
    EXPECT_TRUE(Says(rig_.Run({"replay", "spec.toml", "log"}), 0));
  }
}

TEST_P(AnyProbe, SeesAProgramsPulseThatIsShorterThanAStep) {
  rig_.Write(
      R"(int[0, 1] given, seen; broadcast chan pulse, hit;
                process P() {
                  state A; init A;
                  trans A -> A { select i : int[0, 1]; sync pulse!; assign given = i; },
                        A -> A { sync hit?; };
                }
                system P;)",
      R"(sut.command = ['sh', '-c', 'sleep 0.11; echo pulse 1; sleep 0.01; echo pulse 0; cat >&2']
fmu = [{ file = 'probe.fmu' }]
input = [{ channel = 'hit', values = ['seen'], when = 'probe.echo changes' }]
output = [{ channel = 'pulse', values = ['given'], set.probe.count = 'given' }])");
  ASSERT_TRUE(Says(rig_.Test("1s"), 0));
  const std::vector<Event> hits = rig_.Events("hit");
  ASSERT_EQ(hits.size(), 2U);
  const double width = GetParam().name == "FixedStep" ? 3 * kStep : 1e-6;
  ExpectJustAfter(hits[0], 0.11, width);
  ExpectJustAfter(hits[1], 0.12, width);
  EXPECT_EQ(hits[0].label, "hit(1)");
}

INSTANTIATE_TEST_SUITE_P(, AnyProbe,
                         testing::Values(RollingBack(2), RollingBack(3), ReturningEarly(true),
                                         ReturningEarly(false), VariableStep(), FixedStep()),
                         NameOf);

TEST(Rollback, IsNotTrustedIfAStepComesOutDifferently) {
  const Rig rig;
  rig.Write("broadcast chan hit; process P() { state A; init A; } system P;",
            UnderTest("parameters = { rate = 3, mishap = 6 }") + Output("hit", "probe.level > 7"));
  EXPECT_TRUE(Says(rig.Test("5s"), 1, {"at 2.333334s", "does not repeat a step after a rollback"}));
}

TEST(Steps, AreAsLongAsTheSpecSays) {
  const Rig rig;
  rig.Write(Alone(), UnderTest("step = '1ms'") + R"([[output]]
channel = 'sample'
bounds = [{ name = 'steps', low = 'low', high = 'high' }]
every = '1m'
first = '0s'
get.steps = 'probe.steps')");
  ASSERT_TRUE(Says(rig.Test("2m"), 0));
  Words labels;
  for (const Event& event : rig.Events("")) labels.push_back(event.label);
  EXPECT_EQ(labels, (Words{"sample(0)", "sample(60000)", "sample(120000)"}));
}

TEST(Parameters, MayBeTheSeed) {
  const Rig rig;
  rig.Write(Alone(), UnderTest("parameters.rate = '{seed}'") + kSamplesLevel);
  ASSERT_TRUE(Says(rig.Test("1s", {"--seed", "30"}), 0));
  EXPECT_NEAR(rig.Events("sample").at(0).value(), 21, 1e-9);
}

// A relay that turns the flow round 250 ms after each reading.
constexpr const char* kRelayModel = R"(
chan top, bottom; broadcast chan flow, spills; int[-1, 1] rate;
process Relay() {
  clock x; state Idle, Turning { x <= 1 }; init Idle;
  trans Idle -> Turning { sync top?; assign x = 0; }, Idle -> Turning { sync bottom?; assign x = 0; },
        Turning -> Idle { select i : int[-1, 1]; sync flow!; assign rate = i; };
}
system Relay;)";

std::string RelaySpec(const std::string& delay, const std::string& speed = "1") {
  return absl::StrFormat(R"(
sut.command = ['sh', '-c', 'while read at; do sleep %s; [ $at = top ] && echo flow -1 || echo flow 1; done']
fmu = [{ file = 'probe.fmu', parameters.rate = %s }]
input = [{ channel = 'top', when = 'probe.level >= 1.03' },
         { channel = 'bottom', when = 'probe.level < 0' }]
output = [{ channel = 'flow', values = ['rate'], set.probe.rate = 'rate * %s' },
          { channel = 'spills', when = 'probe.level > 1.5' }]
)",
                         delay, speed, speed);
}

TEST(ClosedLoop, SwingsWithThePeriodOfItsClosedForm) {
  const Rig rig;
  rig.Write(kRelayModel, RelaySpec("0.25"));
  ASSERT_TRUE(Says(rig.Test("30s"), 0));
  const std::vector<Event> turns = rig.Events("flow");
  ASSERT_EQ(turns.size(), 19U);
  for (size_t i = 0; i < turns.size(); ++i) {
    // Each crossing may be a microsecond late, and the way back takes as much longer.
    const auto swings = static_cast<double>(i);
    ExpectJustAfter(turns[i], 1.28 + (1.53 * swings), 2e-6 * (swings + 1));
  }
}

TEST(ClosedLoop, FailsAControllerThatLetsThePlantOverflow) {
  const Rig rig;
  rig.Write(kRelayModel, RelaySpec("0.5"));
  EXPECT_TRUE(Says(rig.Test("30s"), 1, {"at 1.5", "spills", "the whole loop"}));
  EXPECT_TRUE(Says(rig.Run({"replay", "spec.toml", "log"}), 1, {"at 1.5", "spills"}));
}

TEST(HostClock, KeepsAnFmuToRealTime) {
  const Rig rig;
  rig.Write(Alone(), "tolerance = '5s'\n" + UnderTest("parameters.period = 0.4") +
                         Output("hit", "probe.wave > 0.5"));
  const Completed outcome = rig.Test("1s", {"--clock", "host"});
  ASSERT_TRUE(Says(outcome, 0));
  EXPECT_GE(outcome.real_seconds, 1);
  const std::vector<Event> hits = rig.Events("hit");
  ASSERT_EQ(hits.size(), 3U);
  for (size_t i = 0; i < hits.size(); ++i) {
    ExpectJustAfter(hits[i], 0.4 * (static_cast<double>(i) + (1.0 / 12)), 5);
  }
}

TEST(HostClock, ClosesALoop) {
  const Rig rig;
  rig.Write(kRelayModel,
            "tolerance = '5s'\n" + absl::StrReplaceAll(RelaySpec("0", "4"), {{"> 1.5", "> 99"}}));
  ASSERT_TRUE(Says(rig.Test("2s", {"--clock", "host"}), 0));
  ExpectJustAfter(rig.Events("top").at(0), 1.03 / 4, 5);
  EXPECT_EQ(rig.Events("flow").at(0).label, "flow(-1)");
}

TEST(TwoFmus, OneDrivesTheOther) {
  const Rig rig;
  rig.Pack(EntriesOf(ReturningEarly(true)), "second.fmu");
  rig.Write(R"(broadcast chan give, hit;
               process P() { state A; init A; trans A -> A { sync give?; }, A -> A { sync hit!; }; }
               system P;)",
            R"(sut.fmu = 'second'
fmu = [{ file = 'probe.fmu', parameters.rate = 7 }, { file = 'second.fmu', parameters.mark = 0.1 }]
input = [{ channel = 'give', when = 'probe.level > 1', set.second.rate = 3 }]
output = [{ channel = 'hit', when = 'second.full == true' }])");
  ASSERT_TRUE(Says(rig.Test("1s"), 0));
  const std::vector<Event> events = rig.Events("");
  ASSERT_EQ(events.size(), 2U);
  ExpectJustAfter(events[0], 1.0 / 7, 1e-6);
  ExpectJustAfter(events[1], events[0].seconds() + (0.1 / 3), 1e-9);
}

}  // namespace
}  // namespace lockstep::tests
