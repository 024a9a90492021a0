// An FMU's events are known only to a step, which must not be held against a correct system.
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "tests/fmi/probe.h"

namespace lockstep::tests {
namespace {

constexpr const char* kOneEachSecond = R"(broadcast chan first, second; clock x;
  process P() {
    state A { x <= 1 }, B { x <= 2 }, C; init A;
    trans A -> B { guard x == 1; sync first!; }, B -> C { guard x == 2; sync second!; };
  }
  system P;)";

TEST(Lateness, AddsUpAlongAChainOfFmus) {
  const Rig rig(VariableStep());
  const auto test = [&](double mark) {
    rig.Write(kOneEachSecond, absl::StrFormat(R"(sut.fmu = 'q'
fmu = [{ name = 'q', file = 'probe.fmu', step = '300ms' },
       { name = 'p', file = 'probe.fmu', step = '300ms', parameters.rate = 1 }]
output = [{ channel = 'second', when = 'q.level >= %g' },
          { channel = 'first', when = 'p.level >= 1', set.q.rate = 1 }])",
                                              mark));
    return rig.Test("5s");
  };
  EXPECT_TRUE(Says(test(1), 0));
  EXPECT_TRUE(Says(rig.Run({"replay", "spec.toml", "log"}), 0));
  EXPECT_TRUE(Says(test(1.4), 1, {"at 2.000002s", "first sets its variables up to", "a rerun"}));
  EXPECT_TRUE(Says(rig.Run({"replay", "spec.toml", "log"}), 1, {"at 2.000002s"}));
  EXPECT_TRUE(Says(test(1.7), 1, {"at 2.6s", "first sets its variables up to 300ms late"}));
}

TEST(Lateness, RoundALoopExcusesNoRealMiss) {
  const Rig rig(VariableStep());
  const auto test = [&](double mark) {
    rig.Write(kOneEachSecond, absl::StrFormat(R"(sut.fmu = 'probe'
fmu = [{ file = 'probe.fmu', step = '300ms', parameters.rate = 1 }]
output = [{ channel = 'first', when = 'probe.level >= 1', set.probe.rate = -1 },
          { channel = 'second', when = 'probe.level < %g' }])",
                                              mark));
    return rig.Test("5s");
  };
  EXPECT_TRUE(Says(test(0), 0));
  EXPECT_TRUE(Says(test(-0.01), 1, {"second came 9.99"}));
  EXPECT_TRUE(Says(test(-0.7), 1, {"further each time"}));
}

TEST(Lateness, OverwritesNoVariableThatAnFmuHasNotRead) {
  const Rig rig(VariableStep());
  for (const std::string variable : {"count", "rate"}) {
    rig.Write(R"(chan both, one; broadcast chan high; clock x;
      process User() { state A { x <= 1 }, B { x <= 1 }, C; init A;
        trans A -> B { guard x == 1; sync both!; }, B -> C { sync one!; }; }
      process P() { state A; init A;
        trans A -> A { sync both?; }, A -> A { sync one?; }, A -> A { sync high!; }; }
      system User, P;)",
              absl::StrFormat(R"(sut.fmu = 'probe'
fmu = [{ file = 'probe.fmu', step = '300ms' }]
input = [{ channel = 'both', set.probe = { count = 1, rate = 1 } },
         { channel = 'one', set.probe.%s = 2 }]
output = [{ channel = 'high', when = 'probe.level >= 1' }])",
                              variable));
    EXPECT_TRUE(Says(rig.Test("5s"), 3, {"has not yet seen the last value of " + variable}));
  }
}

TEST(Lateness, LeavesTheOrderWithinAStepToTheModel) {
  const Rig rig(VariableStep());
  const auto test = [&](const std::string& edges) {
    rig.Write(absl::StrCat(R"(chan warm; broadcast chan alarm, bell, relay;
      process P() { clock x; state A, B, C, D, E, Soon { x <= 1 }; init A; trans )",
                           edges, R"(, E -> E { sync alarm!; }, E -> E { sync bell!; }; }
      process Room() { state A; init A; trans A -> A { sync warm!; }; }
      system P, Room;)"),
              R"(sut.command = ['sh', '-c', 'read line; echo relay; sleep 1h']
fmu = [{ file = 'probe.fmu', step = '700ms', parameters.rate = 1 }]
input = [{ channel = 'warm', when = 'probe.level >= 1' }]
output = [{ channel = 'alarm', when = 'probe.level >= 1' }, { channel = 'relay' },
          { channel = 'bell', when = 'probe.level >= 9' }])");
    const Completed outcome = rig.Test("5s");
    EXPECT_EQ(rig.Run({"replay", "spec.toml", "log"}).exit_code, outcome.exit_code) << edges;
    return outcome;
  };
  const auto in_turn = [](const char* one, const char* two, const char* three) {
    return absl::StrFormat("A -> B { sync %s; }, B -> C { sync %s; }, C -> D { sync %s; }", one,
                           two, three);
  };
  EXPECT_TRUE(Says(test(in_turn("alarm!", "warm?", "relay!")), 0));
  EXPECT_TRUE(Says(test(in_turn("warm?", "alarm!", "relay!")), 0));
  EXPECT_TRUE(Says(test(in_turn("warm?", "relay!", "alarm!")), 0));
  EXPECT_TRUE(Says(test(in_turn("warm?", "relay!", "bell!")), 1, {"gave alarm"}));

  // Either may come first, and only what follows tells which did.
  EXPECT_TRUE(Says(test(in_turn("warm?", "alarm!", "relay!") + ", A -> E { sync alarm!; }"), 0));
  EXPECT_TRUE(Says(test(in_turn("alarm!", "warm?", "relay!") + ", A -> E { sync warm?; }"), 0));

  // By the time of the input's stamp, the output is overdue.
  EXPECT_TRUE(Says(test("A -> Soon { guard x == 0; }, Soon -> Soon { sync warm?; }, "
                        "Soon -> B { sync alarm!; }, B -> C { sync warm?; }, "
                        "C -> D { sync relay!; }"),
                   0));
}

TEST(Lateness, OfAWholeStepIsToldWithAPass) {
  for (const bool whole : {true, false}) {
    const Rig rig(whole ? VariableStep() : RollingBack(2));
    rig.Write(kOneEachSecond, R"(sut.fmu = 'probe'
fmu = [{ file = 'probe.fmu', step = '300ms', parameters.rate = 1 }]
output = [{ channel = 'first', when = 'probe.level >= 1' },
          { channel = 'second', when = 'probe.level >= 2' }])");
    for (const Words& flags : {Words{}, Words{"--json"}}) {
      const Completed outcome = rig.Test("5s", flags);
      EXPECT_TRUE(Says(outcome, 0));
      EXPECT_EQ(Contains(outcome.out, "its events come up to 300ms late"), whole);
    }
  }
}

TEST(Lateness, NoStepIsTooShortForADoubleAfterMonths) {
  for (const int version : {2, 3}) {
    const Rig rig(RollingBack(version));
    const auto test = [&](const std::string& step) {
      rig.Write(R"(chan give; broadcast chan hit;
                   process P() { state A, B; urgent B; init A; trans A -> B { sync give?; }, B -> A { sync hit!; }; }
                   system P;)",
                absl::StrFormat(R"(sut.fmu = 'probe'
fmu = [{ file = 'probe.fmu', step = '%s' }]
input = [{ channel = 'give', set.probe.count = 1 }]
output = [{ channel = 'hit', when = 'probe.echo changes' }])",
                                step));
      return rig.Test("2401h", {"--no-shrink", "--inputs", "8640040.000003999s give"});
    };
    EXPECT_TRUE(Says(test("1h"), 0, {"1 output"}));
    EXPECT_TRUE(SaidOnce(test("1000.000000001s"), {"spec.toml:4", "only to 10ns"}));
  }
}

TEST(Lateness, AnEarlyReturnGoesOnToTheInternalStep) {
  Probe probe = ReturningEarly(true);
  probe.capabilities += R"( fixedInternalStepSize="0.02")";
  const Rig rig(probe);
  rig.Write(R"(broadcast chan hit, sample; int low = 0, high = 9;
               process P() { state A; init A; trans A -> A { sync hit!; }, A -> A { sync sample!; }; }
               system P;)",
            R"(sut.fmu = 'probe'
fmu = [{ file = 'probe.fmu', parameters = { rate = 1, mark = 0.33 } }]
[[output]]
channel = 'hit'
when = 'probe.full == true'
set.probe.rate = 0
[[output]]
channel = 'sample'
bounds = [{ name = 'level', low = 'low', high = 'high' }]
every = '1s'
get.level = 'probe.level')");
  ASSERT_TRUE(Says(rig.Test("1s"), 0));
  EXPECT_EQ(rig.Events("hit").at(0).nanoseconds, 340'000'000);
  EXPECT_NEAR(rig.Events("sample").at(0).value(), 0.34, 1e-9);
}

}  // namespace
}  // namespace lockstep::tests
