// FMI 3's clocks, and the log of an FMU that logs much.
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "tests/fmi/probe.h"

namespace lockstep::tests {
namespace {

constexpr const char* kClocked = R"(<fmiModelDescription fmiVersion="3.0" instantiationToken="t">
<CoSimulation modelIdentifier="clocked" canHandleVariableCommunicationStepSize="true"
              hasEventMode="true" canGetAndSetFMUState="true"/>
<TypeDefinitions><ClockType name="Slow" intervalVariability="constant" intervalDecimal="1.5"/></TypeDefinitions>
<LogCategories><Category name="logEvents"/><Category name="logStatusError"/></LogCategories>
<DefaultExperiment stepSize="1"/>
<ModelVariables>
<Clock name="tick" valueReference="0" causality="input" KIND/>
<Clock name="chime" valueReference="1" causality="output" intervalVariability="triggered"/>
<Float64 name="ticks" valueReference="2" causality="output" variability="discrete" clocks="0"/>
<Float64 name="sum" valueReference="3" causality="output" variability="discrete" clocks="0"/>
<Float64 name="gain" valueReference="4" causality="input" variability="discrete" clocks="0"/>
<Float64 name="chimes" valueReference="5" causality="output" variability="discrete" clocks="1"/>
<Float64 name="interval" valueReference="6" causality="parameter" variability="tunable"/>
<Float64 name="growth" valueReference="7" causality="parameter" variability="fixed"/>
<Float64 name="last" valueReference="8" causality="parameter" variability="fixed"/>
<Float64 name="fails_at" valueReference="9" causality="parameter" variability="fixed"/>
</ModelVariables>
</fmiModelDescription>)";

constexpr const char* kEachSecond = R"(intervalVariability="constant" intervalDecimal="1")";

class ClockedFmu : public testing::Test {
 protected:
  using Times = std::vector<int64_t>;

  // `kind` has the attributes of the input clock.
  void Pack(const std::string& kind, const std::string& old_text = "KIND",
            const std::string& new_text = "KIND") const {
    const std::string text = absl::StrReplaceAll(kClocked, {{old_text, new_text}});
    rig_.Pack({{kDescription, absl::StrReplaceAll(text, {{"KIND", kind}})},
               {"binaries/x86_64-linux/clocked.so", ReadFile(DataPath("tests/fmi/clocked.so"))}},
              "clocked.fmu");
  }

  Completed Test(const std::string& keys, const std::string& watched = "ticks changes",
                 const std::string& sets = "gain") const {
    rig_.Write(
        R"(broadcast chan hit, give; int seen;
      process P() { state A; init A; trans A -> A { select i : int[0, 20]; sync hit!; assign seen = i; },
                                           A -> A { sync give?; }; }
      system P;)",
        absl::StrCat("sut.fmu = 'clocked'\ninput = [{ channel = 'give', set.clocked.", sets,
                     " = 2 }]\noutput = [{ channel = 'hit', values = ['seen'], when = 'clocked.",
                     watched, "' }]\n[[fmu]]\nfile = 'clocked.fmu'\n", keys));
    return rig_.Test("4.9s", {"--no-shrink", "--inputs", "1.7s give"});
  }

  // In microseconds. They are the same with a rollback and without.
  Times Hits(const std::string& keys, const std::string& watched = "ticks changes",
             const std::string& sets = "gain") const {
    std::array<Times, 2> times;
    for (const bool rollback : {false, true}) {
      EXPECT_TRUE(Says(
          Test(absl::StrCat(keys, "\nrollback = ", rollback ? "true" : "false"), watched, sets),
          0));
      for (const Event& hit : rig_.Events("hit"))
        times[rollback ? 1 : 0].push_back(hit.nanoseconds / 1000);
    }
    EXPECT_EQ(times[0], times[1]);
    return times[0];
  }

  const Rig rig_;
};

TEST_F(ClockedFmu, TicksAsItsDescriptionSays) {
  Pack(R"(intervalVariability="constant" intervalDecimal="1.25" shiftDecimal="0.3")");
  EXPECT_EQ(Hits(""), (Times{300'000, 1'550'000, 2'800'000, 4'050'000}));
  Pack(
      R"(intervalVariability="fixed" intervalDecimal="1.3" resolution="3" intervalCounter="4" shiftCounter="2")");
  EXPECT_EQ(Hits(""), (Times{666'666, 2'000'000, 3'333'333, 4'666'666}));
  Pack(R"(declaredType="Slow")");
  EXPECT_EQ(Hits("", "ticks >= 3"), Times{3'000'000});
}

TEST_F(ClockedFmu, TicksAsItSaysItself) {
  Pack(R"(intervalVariability="fixed")");
  EXPECT_EQ(Hits("parameters.interval = 1.6"), (Times{800'000, 2'400'000, 4'000'000}));
  Pack(R"(intervalVariability="tunable")");
  EXPECT_EQ(Hits("parameters.interval = 1", "ticks changes", "interval"),
            (Times{500'000, 1'500'000, 3'700'000}));
  Pack(R"(intervalVariability="changing")");
  EXPECT_EQ(Hits("parameters = { interval = 0.5, growth = 0.75 }"),
            (Times{500'000, 1'750'000, 3'750'000}));
  Pack(R"(intervalVariability="countdown")");
  EXPECT_EQ(Hits("parameters = { interval = 0.5, growth = 1, last = 2 }"),
            (Times{500'000, 2'000'000}));
}

TEST_F(ClockedFmu, HasItsVariablesSetAndReadOnlyAtTicks) {
  Pack(kEachSecond);
  EXPECT_EQ(Hits("", "sum changes"), (Times{2'000'000, 3'000'000, 4'000'000}));
  EXPECT_EQ(rig_.Events("hit").at(2).label, "hit(6)");
  EXPECT_EQ(Hits("", "chimes changes"), Times{2'000'000});
}

TEST_F(ClockedFmu, IsRefusedIfAClockCannotBeServed) {
  Pack(R"(intervalVariability="triggered")");
  EXPECT_TRUE(
      IsRefused(Test(""), {"modelDescription.xml:8", "the clock 'tick' is a triggered input"}));
  Pack(kEachSecond, R"(hasEventMode="true")", "");
  EXPECT_TRUE(IsRefused(Test(""), {"the clock 'tick' needs Event Mode"}));
  Pack(R"(intervalVariability="fixed")");
  EXPECT_TRUE(IsRefused(Test(""), {"the clock 'tick', whose interval is 0s"}));
  Pack(kEachSecond);
  EXPECT_TRUE(IsRefused(Test("step = '300ms'\nfixed_step = true"),
                        {"the clock 'tick', which ticks at 1s, between"}));
}

TEST_F(ClockedFmu, GivesItsReasonForAnErrorAndNothingElse) {
  Pack(kEachSecond);
  const Completed outcome = Test("parameters.fails_at = 2.5");
  EXPECT_TRUE(Says(outcome, 1, {"FMU log: clocked: error: the spring has broken"}));
  EXPECT_FALSE(Contains(outcome.out, "clocked: tick"));
}

}  // namespace
}  // namespace lockstep::tests
