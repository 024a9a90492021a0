// No verdict hangs on where an FMU's steps happen to end.
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "tests/fmi/probe.h"

namespace lockstep::tests {
namespace {

constexpr const char* kNeverHit = "broadcast chan hit; process P() { state A; init A; } system P;";

Probe WithInternalStep() {
  Probe probe = VariableStep();
  probe.name = "InternalStep";
  probe.version = 3;
  probe.capabilities += R"(fixedInternalStepSize="0.1")";
  return probe;
}

class AnyStepping : public testing::TestWithParam<Probe> {
 protected:
  static bool HasInternalStep() { return GetParam().name == "InternalStep"; }

  // The replay of its log must agree.
  Completed Test(const std::string& duration) const {
    Completed outcome = rig_.Test(duration);
    const Completed replay = rig_.Run({"replay", "spec.toml", "log"});
    EXPECT_EQ(replay.exit_code, outcome.exit_code) << outcome.out;
    EXPECT_EQ(Lines(replay.out).at(0), Lines(outcome.out).at(0));
    return outcome;
  }

  Completed Watch(const std::string& model, const std::string& parameters, const std::string& when,
                  const std::string& duration = "10s") const {
    rig_.Write(model, absl::StrFormat(R"(sut.fmu = 'probe'
fmu = [{ file = 'probe.fmu', parameters = { %s } }]
output = [{ channel = 'hit', when = 'probe.%s' }])",
                                      parameters, when));
    return Test(duration);
  }

  // The tank is full after 1.03 s, and then drains forty times more slowly. `full` is a condition,
  // and the tank is empty at 42.23 s if `mark` is 0. The model is in hundredths of a second.
  void WriteTank(const std::string& full, double mark, int earliest, int latest) const {
    rig_.Write(absl::StrFormat(R"(chan full; broadcast chan off, empty; clock x;
      process P() {
        state Filling, Full, Draining { x <= %d }, Empty; urgent Full; init Filling;
        trans Filling -> Full { sync full?; }, Full -> Draining { sync off!; },
              Draining -> Empty { guard x >= %d; sync empty!; };
      }
      system P;)",
                               latest, earliest),
               "");
    rig_.folder().Write("spec.toml", absl::StrFormat(R"(model = 'model.xta'
unit = '10ms'
sut.command = ['sh', '-c', 'read line; echo off; sleep 1h']
fmu = [{ file = 'probe.fmu', parameters = { rate = 40, mark = 41.2 } }]
input = [{ channel = 'full', when = 'probe.%s' }]
output = [{ channel = 'off', set.probe.rate = -1 }, { channel = 'empty', when = 'probe.level < %g' }])",
                                                     full, mark));
  }

  const Rig rig_{GetParam()};
};

class WithTimesInsideAStep : public AnyStepping {};

TEST_P(AnyStepping, AConditionThatHoldsFromTheStartCounts) {
  for (const char* when : {"level <= 0", "level == 0", "wave != 2", "full == false"}) {
    EXPECT_TRUE(Fails(Watch(kNeverHit, "rate = 1", when), {"at 0s the program gave hit"})) << when;
  }
  EXPECT_TRUE(Passes(Watch(kNeverHit, "rate = 1", "level < 0")));
  EXPECT_TRUE(Passes(Watch(kNeverHit, "rate = 1", "echo changes")));

  rig_.Write(Responder().insert(0, "chan ping, pong; clock x;"), R"(fmu = [{ file = 'probe.fmu' }]
input = [{ channel = 'ping', when = 'probe.level > -1' }]
output = [{ channel = 'pong' }])");
  EXPECT_TRUE(Fails(rig_.Test("9s", Shell("sleep 1h")), {"at 5s the model requires an output"}));
  EXPECT_TRUE(Says(rig_.Test("9s", Shell("read line; sleep 3; echo pong; sleep 1h")), 0,
                   {"1 input and 1 output"}));
}

TEST_P(WithTimesInsideAStep, ACrossingInsideAStepIsFound) {
  EXPECT_TRUE(Says(Watch(kNeverHit, "period = 0.1", "wave > 0.9"), 1, {"gave hit"}));
  EXPECT_TRUE(Says(Watch(kNeverHit, "pulse_at = 4.321, pulse_length = 0.004", "pulse == true"), 1,
                   {"at 4.32"}));
  EXPECT_TRUE(Passes(Watch(kNeverHit, "period = 0.1", "wave > 1.001")));

  // Long after the start, only the course of a curve gives it away.
  EXPECT_TRUE(
      Says(Watch(kNeverHit, "pulse_at = 1234.56", "distance < 0.02", "21m"), 1, {"at 20m34.5"}));
  EXPECT_TRUE(
      Says(Watch(kNeverHit, "period = 4000.2", "wave > 0.9999999985", "17m"), 1, {"at 16m40.0"}));
}

TEST_P(WithTimesInsideAStep, ACrossingInsideAStepIsNoSilence) {
  const Completed outcome = Watch(R"(broadcast chan hit; clock x;
      process P() { state A { x <= 5 }, B; init A; trans A -> B { sync hit!; }; } system P;)",
                                  "pulse_at = 4.32, pulse_length = 0.03", "pulse == true");
  EXPECT_TRUE(GetParam().name == "FixedStep" ? IsInconclusive(outcome, {"goes away"})
                                             : Passes(outcome));
}

TEST_P(AnyStepping, AnErrorOfLessThanAStepIsNoPass) {
  const std::string model = R"(broadcast chan hit; clock x;
      process P() { state A { x <= 1000 }, B; init A; trans A -> B { guard x >= 999; sync hit!; }; }
      system P;)";
  for (const std::string when : {"pulse == true", "distance < 0.5"}) {
    const auto at = [&](double time) {
      return Watch(
          model,
          absl::StrFormat("pulse_at = %.3f, pulse_length = 9", when[0] == 'p' ? time : time + 0.5),
          when, "17m");
    };
    EXPECT_TRUE(Passes(at(999.97))) << when;
    EXPECT_TRUE(Says(at(1000.04), HasInternalStep() ? 3 : 1, {"requires an output"})) << when;
    if (!HasInternalStep()) {
      EXPECT_TRUE(Fails(at(998.96), {"too early"})) << when;
    }
  }
}

TEST_P(AnyStepping, LatenessThatThePhysicsMagnifiesIsNoFailure) {
  // A smooth curve is located well enough for a model with some room, unless steps are whole.
  WriteTank("level > 41.2", 0, 4220, 4226);
  const bool whole = GetParam().name == "FixedStep" || HasInternalStep();
  EXPECT_TRUE(Says(Test("1m"), whole ? 3 : 0));

  // No step is fine enough for an exact model.
  WriteTank("level > 41.2", 0, 4223, 4223);
  EXPECT_NE(Test("1m").exit_code, 1);
  WriteTank("full == true", 0, 4223, 4223);
  EXPECT_NE(Test("1m").exit_code, 1);
}

TEST_P(AnyStepping, APassStatesTheShortestPulseThatIsSeenAtAnyTime) {
  const bool whole = GetParam().name == "FixedStep" || HasInternalStep();
  const bool sees_all = GetParam().name == ReturningEarly(true).name;
  const std::string proviso = absl::StrCat("pulse of less than ", whole ? "100ms" : "24ms");
  const Completed quiet = Watch(kNeverHit, "pulse_at = 9999", "pulse == true", "20m");
  EXPECT_TRUE(Says(quiet, 0, {sees_all ? "for 20m." : proviso}));
  if (whole || sees_all) return;
  EXPECT_TRUE(Says(rig_.Run({"test", "spec.toml", "--for", "20m", "--runs", "1"}), 0, {proviso}));
  for (const std::string start : {"700.013", "1000.037", "1199.071"}) {
    EXPECT_TRUE(Fails(
        Watch(kNeverHit, "pulse_length = 0.0241, pulse_at = " + start, "pulse == true", "20m"),
        {"gave hit"}));
  }
}

TEST_P(AnyStepping, AFaultOfTheLoopStillFails) {
  for (const char* full : {"level > 41.2", "full == true"}) {
    WriteTank(full, -9, 4220, 4226);
    EXPECT_TRUE(Fails(Test("1m"), {"requires an output"})) << full;
    WriteTank(full, -0.001, 5220, 5226);
    EXPECT_TRUE(Fails(Test("1m"), {"too early"})) << full;
  }
}

TEST(Reruns, CannotTellAnErrorInsideAStepThatMustStayWhole) {
  const Rig rig(VariableStep());
  const auto test = [&](const std::string& keys) {
    rig.Write(R"(broadcast chan hit; clock x;
      process P() { state A { x <= 1 }, B; init A; trans A -> B { sync hit!; }; } system P;)",
              absl::StrCat(R"(sut.fmu = 'probe'
output = [{ channel = 'hit', when = 'probe.level > 1' }]
fmu = [{ file = 'probe.fmu', step = '300ms', fixed_step = true, parameters.rate = 1)",
                           keys, " }]"));
    return rig.Test("5s");
  };
  EXPECT_TRUE(IsInconclusive(test(""), {"only within a step of the FMUs"}));
  EXPECT_TRUE(IsInconclusive(rig.Run({"replay", "spec.toml", "log"}), {"only within a step"}));
  EXPECT_TRUE(Passes(test(", resolution = '300ms'")));
}

// Only if the tap is closed at the end of the step is the tank full enough.
TEST(Reruns, FindAFaultThatTheLatenessHides) {
  const Rig rig(VariableStep());
  rig.Write(R"(chan stop; broadcast chan off, level; int[0, 200000] low = 100000, high = 100100;
    process P() {
      state A, B, C; urgent B; init A;
      trans A -> B { sync stop?; }, B -> C { sync off!; }, C -> C { sync level!; };
    }
    system P;)",
            R"(sut.command = ['sh', '-c', 'read line; echo off; sleep 1h']
fmu = [{ file = 'probe.fmu', parameters = { rate = 1, pulse_at = 999.93, pulse_length = 1e3 } }]
input = [{ channel = 'stop', when = 'probe.pulse == true' }]
output = [{ channel = 'off', set.probe.rate = 0 },
  { channel = 'level', every = '1001s', get.level = 'probe.level * 100.001', bounds = [{ name = 'level', low = 'low', high = 'high' }] }])");
  EXPECT_TRUE(Fails(rig.Test("17m"), {"level(9999", "a rerun with finer steps"}));
}

// The bell rings exactly 1 s after the level that raises the input.
TEST_P(AnyStepping, AnOutputThatIsTimedFromALateInputIsNoFailure) {
  const auto test = [&](double bell) {
    rig_.Write(R"(chan warm; broadcast chan bell; clock x;
      process P() {
        state A, B { x <= 1 }, C; init A;
        trans A -> B { sync warm?; assign x = 0; }, B -> C { guard x == 1; sync bell!; };
      }
      system P;)",
               absl::StrFormat(R"(sut.command = ['sleep', '1h']
fmu = [{ file = 'probe.fmu', step = '700ms', parameters.rate = 3 },
       { file = 'probe.fmu', name = 'timer', parameters.rate = 3, resolution = '1ns' }]
input = [{ channel = 'warm', when = 'probe.level >= 1' }]
output = [{ channel = 'bell', when = 'timer.level >= %g' }])",
                               bell));
    return Test("5s");
  };
  EXPECT_NE(test(4).exit_code, 1);
  EXPECT_TRUE(Fails(test(2.5), {"too early"}));
}

TEST_P(AnyStepping, AnOvershootOfOnlyTheLatenessIsNoFailure) {
  const auto test = [&](const std::string& delay) {
    rig_.Write(R"(chan full; broadcast chan off, spills;
      process P() { state A, B, C; init A; trans A -> B { sync full?; }, B -> C { sync off!; }; }
      system P;)",
               absl::StrCat("sut.command = ['sh', '-c', 'read line; sleep ", delay,
                            R"(; echo off; sleep 1h']
fmu = [{ file = 'probe.fmu', parameters.rate = 3 }]
input = [{ channel = 'full', when = 'probe.level >= 1' }]
output = [{ channel = 'off', set.probe.rate = 0 }, { channel = 'spills', when = 'probe.level > 1' }])"));
    return Test("5s");
  };
  EXPECT_TRUE(IsInconclusive(test("0"), {"gave spills"}));
  EXPECT_TRUE(Fails(test("0.5"), {"gave spills"}));
}

INSTANTIATE_TEST_SUITE_P(, AnyStepping,
                         testing::Values(RollingBack(2), ReturningEarly(true), VariableStep(),
                                         FixedStep(), WithInternalStep()),
                         NameOf);

INSTANTIATE_TEST_SUITE_P(, WithTimesInsideAStep,
                         testing::Values(RollingBack(2), ReturningEarly(true), VariableStep(),
                                         FixedStep()),
                         NameOf);

// Its internal step is 200 ms, and it takes one for a time that falls 0.2 ms short.
TEST(InternalStep, ThatIsNotDeclaredMakesNoEventEarly) {
  for (const Probe& probe : {RollingBack(2), VariableStep()}) {
    const Rig rig(probe);
    rig.Write(R"(broadcast chan hit; clock x;
    process P() { state A { x <= 3 }, B; init A; trans A -> B { guard x == 3; sync hit!; }; } system P;)",
              R"(sut.fmu = 'probe'
fmu = [{ file = 'probe.fmu', step = '2s', parameters.mishap = 9 }]
output = [{ channel = 'hit', when = 'probe.wave >= 3' }])");
    EXPECT_TRUE(Passes(rig.Test("5s"))) << probe.name;
  }
}

TEST(InternalStep, IsNotLookedForInAnFmuThatCannotTellItsTime) {
  const Rig rig;
  Entries entries = EntriesOf(RollingBack(2));
  ASSERT_EQ(
      absl::StrReplaceAll({{R"("time" valueReference="16")", R"("time" valueReference="99")"}},
                          &entries[kDescription]),
      1);
  rig.Pack(entries);
  rig.Write(kNeverHit, R"(sut.fmu = 'probe'
fmu = [{ file = 'probe.fmu', parameters.rate = 1 }]
output = [{ channel = 'hit', when = 'probe.level > 1.25' }])");
  EXPECT_TRUE(Fails(rig.Test("5s"), {"at 1.25", "gave hit"}));
}

TEST(EventMode, ShowsAPulseOfAnyLengthAlsoWithARollback) {
  Probe probe = ReturningEarly(true);
  probe.capabilities += R"( canGetAndSetFMUState="true")";
  const Rig rig(probe);
  rig.Write(kNeverHit, R"(sut.fmu = 'probe'
fmu = [{ file = 'probe.fmu', parameters = { pulse_at = 3000.05, pulse_length = 1e-7 } }]
output = [{ channel = 'hit', when = 'probe.pulse == true' }])");
  EXPECT_TRUE(Fails(rig.Test("1h"), {"at 50m0.05s"}));
}

// The tester opens a tap at any time, and the tank must be empty again within 43 s.
TEST(Reruns, ServeCampaignsAndShrinkingAlike) {
  const Rig rig(FixedStep());
  const auto write = [&](const char* rate) {
    rig.Write(R"(chan open; broadcast chan full, empty; clock x;
      process P() {
        state Idle, Filling, Draining { x <= 43 }, Empty; init Idle;
        trans Idle -> Filling { sync open?; assign x = 0; }, Filling -> Draining { sync full!; },
              Draining -> Empty { sync empty!; };
      }
      process User() { clock y; state A { y <= 9 }, B; init A; trans A -> B { sync open!; }; }
      system P, User;)",
              absl::StrCat(R"(sut.fmu = 'probe'
fmu = [{ file = 'probe.fmu' }]
input = [{ channel = 'open', set.probe.rate = 40 }]
output = [{ channel = 'empty', when = 'probe.level < 0' },
          { channel = 'full', when = 'probe.level > 41.2', set.probe.rate = )",
                           rate, " }]"));
  };
  write("-1");
  EXPECT_TRUE(Says(rig.Run({"test", "spec.toml", "--for", "1m", "--runs", "3", "--json"}), 3,
                   {R"("failed":0)"}));
  write("-0.9");
  EXPECT_TRUE(Fails(rig.Test("1m", {}), {"Shrunk to 1 input", "repeated the shrunk run exactly"}));
}

// Eight seconds of light may have been 6.4 or 9.6, and the input tells the meter one of those.
TEST(StopwatchReadings, CannotUseUpTheTolerance) {
  const Rig rig;
  rig.Write(R"(broadcast chan on, off, tell, total; clock burnt, t;
    process Lamp() {
      state Dark { burnt' == 0 }, Lit; init Dark;
      trans Dark -> Lit { sync on?; }, Lit -> Dark { sync off?; }, Dark -> Dark { guard t >= 20; sync tell!; };
    }
    process Meter() {
      state Dark, Lit; init Dark;
      trans Dark -> Lit { sync on!; }, Lit -> Dark { sync off!; }, Dark -> Dark { sync total!; };
    }
    system Lamp, Meter;)",
            R"(tolerance = '100ms'
input = [{ channel = 'tell', reals = ['burnt'] }]
output = [{ channel = 'on' }, { channel = 'off' }, { channel = 'total', reals = ['burnt'] }])");
  const auto replay = [&](const std::string& told, const std::string& total) {
    std::string log = "lockstep-log 1\nseed 1\n";
    for (int second = 1; second < 16; second += 2) {
      absl::StrAppend(&log, second, " output on\n", second + 1, " output off\n");
    }
    rig.folder().Write(
        "log", absl::StrCat(log, "21 input tell(", told, ")\n22 output total(", total, ")\n"));
    return rig.Run({"replay", "spec.toml", "log"});
  };
  EXPECT_TRUE(Passes(replay("8", "8")));
  EXPECT_TRUE(IsInconclusive(replay("9.5", "8"), {"picked for a stopwatch"}));
  EXPECT_TRUE(Fails(replay("9.5", "6"), {"total(6)"}));
}

}  // namespace
}  // namespace lockstep::tests
