// Statecharts as the model of a spec, under each command that takes one.
#include "tests/support/manual.h"
#include "tests/tester/project.h"

namespace lockstep::tests {
namespace {

// Each `ask` is answered after 2 s. One that comes meanwhile is ignored.
constexpr char kAnswering[] = R"(<scxml xmlns="http://www.w3.org/2005/07/scxml" name="Büro">
  <state id="Idle"><transition event="ask.über" target="Busy"/></state>
  <state id="Busy">
    <onentry><send event="due" delay="2s"/></onentry>
    <transition event="due" target="Idle"><send event="answer" target="#_parent"/></transition>
  </state>
</scxml>)";

// Rings once after a time that is a bare number.
constexpr char kBell[] = R"xml(<uml:Model xmlns:xmi="http://www.omg.org/spec/XMI/20131001"
    xmlns:uml="http://www.eclipse.org/uml2/5.0.0/UML" xmi:id="m">
  <packagedElement xmi:type="uml:StateMachine" xmi:id="b" name="Bell"><region xmi:id="r">
    <subvertex xmi:type="uml:Pseudostate" xmi:id="i"/>
    <subvertex xmi:type="uml:State" xmi:id="s" name="Wound up"/>
    <subvertex xmi:type="uml:FinalState" xmi:id="f" name="Done"/>
    <transition xmi:type="uml:Transition" xmi:id="t0" source="i" target="s"/>
    <transition xmi:type="uml:Transition" xmi:id="t1" source="s" target="f">
      <trigger xmi:type="uml:Trigger" xmi:id="g" event="e"/>
      <effect xmi:type="uml:OpaqueBehavior" xmi:id="a" body='send "ring (loud)"'/>
    </transition>
  </region></packagedElement>
  <packagedElement xmi:type="uml:TimeEvent" xmi:id="e" isRelative="true">
    <when xmi:id="w"><expr xmi:type="uml:LiteralInteger" xmi:id="x" value="5"/></when>
  </packagedElement>
</uml:Model>)xml";

class ChartSpec : public testing::Test {
 protected:
  ChartSpec() {
    folder_.Write("office.scxml", kAnswering);
    folder_.Write("bell.uml", kBell);
    Spec("office.scxml");
  }

  void Spec(const std::string& model, const std::string& rest = "") const {
    folder_.Write("spec.toml", "model = '" + model + "'\nduration = '1m'\n" + rest);
  }

  Completed Run(const Words& arguments) const {
    return Lockstep(arguments, {.directory = folder_.path()});
  }

  Completed Try(const Words& arguments) const {
    return Run(Words{"test", "spec.toml", "--no-shrink"} + arguments);
  }

  // Serves a timeout that is due before it reads.
  static Words Office(const std::string& seconds) {
    return {"--", "python3", "-c",
            R"(
import os, select, time
while os.read(0, 99):
    due = time.monotonic_ns() + round()" +
                seconds + R"( * 1e9)
    while (left := due - time.monotonic_ns()) > 0:
        if select.select([0], [], [], left / 1e9)[0] and time.monotonic_ns() < due:
            os.read(0, 99)
    print("answer"))"};
  }

  Scratch folder_;
};

TEST(ChartManual, WorksAsShown) {
  EXPECT_TRUE(WorksAsShown(ReadFile(DataPath("docs/chart-testing.md")), Scratch()));
}

TEST_F(ChartSpec, ALogIsJudgedAgainAndDrawn) {
  Spec("office.scxml", "tolerance = '1us'");
  EXPECT_TRUE(Says(Try(Words{"--log", "good.log"} + Office("2")), 0, {"3 of 3 transitions"}));
  EXPECT_TRUE(Fails(Try(Words{"--log", "bad.log"} + Office("1.999")), {"too early", "Büro.Busy"}));
  EXPECT_TRUE(Passes(Run({"replay", "spec.toml", "good.log"})));
  EXPECT_TRUE(Fails(Run({"replay", "spec.toml", "bad.log", "--report", "a.html"}), {"ask.über"}));
  const std::string page = ReadFile(folder_.Path("a.html"));
  EXPECT_TRUE(Contains(page, R"("name":"Busy")"));
  EXPECT_FALSE(Contains(page, "Timer0"));
}

TEST_F(ChartSpec, ABareTimeHasTheSpecsUnitToTheNanosecond) {
  const auto ring = [](const std::string& seconds) {
    return Shell("sleep " + seconds + "; echo 'ring (loud)'; sleep 1h");
  };
  Spec("bell.uml", "unit = '100ms'");
  EXPECT_TRUE(Says(Try(ring("0.5")), 0, {"2 of 2 states"}));
  EXPECT_TRUE(Fails(Try(ring("0.499999999")), {"ring__loud_", "1ns too early", "Bell.Wound up"}));
  EXPECT_TRUE(Fails(Try(ring("0.500000002")), {"ring__loud_ at exactly 500ms"}));
}

TEST_F(ChartSpec, AnOutputCanBeTheExit) {
  Spec("bell.uml", "unit = '1s'\noutput = [{ channel = 'ring (loud)', on = 'exit' }]");
  EXPECT_TRUE(Passes(Try({"--", "sleep", "5"})));
  EXPECT_TRUE(Fails(Try({"--", "sleep", "4"}), {"1s too early"}));
}

TEST_F(ChartSpec, AProfileNamesStates) {
  Spec("office.scxml", R"(
[[usage]]
when = "Busy"
inputs = { "ask.über" = 0 }
[[usage]]
delay = "1s")");
  EXPECT_TRUE(Says(Try(Shell("while read a; do sleep 2; echo answer; done")), 0, {"20 inputs"}));
}

TEST_F(ChartSpec, APurposeNamesStates) {
  EXPECT_TRUE(Says(Run({"generate", "spec.toml", "-o", "suite", "--purpose", "Büro.Busy"}), 0,
                   {"1 of 1 item"}));
  EXPECT_TRUE(Contains(ReadFile(folder_.Path("suite/001.test")), "+0s input ask.über\n"));
  EXPECT_TRUE(Says(Run({"generate", "spec.toml", "-o", "none", "--purpose", "Idle && Busy"}), 1,
                   {"Unreachable"}));
}

TEST_F(ChartSpec, QueriesComeFromAFileToo) {
  folder_.Write("a.q",
                "\xEF\xBB\xBF// Both hold.\r\nE<> Busy /* here */\r\n\r\nA[] Idle or Busy\r\n");
  EXPECT_TRUE(Says(Run({"check", "office.scxml", "--query-file", "a.q"}), 0,
                   {"holds    E<> Busy", "holds    A[] Idle or Busy"}));
}

TEST_F(ChartSpec, MistakesAreNamed) {
  Spec("office.scxml", "[[output]]\nchannel = 'answr'");
  EXPECT_TRUE(IsRefused(Try(Shell("true")), {"spec.toml:4", "did you mean 'answer'?"}));
  Spec("office.scxml", "[[input]]\nchannel = 'due'");
  EXPECT_TRUE(IsRefused(Try(Shell("true")), {"spec.toml:4", "no input 'due'", "system file"}));
  Spec("office.scxml", "environment = ['Büro']");
  EXPECT_TRUE(IsRefused(Try(Shell("true")), {"spec.toml:3", "environment"}));
  folder_.Write("closed.toml", "charts = ['office.scxml']\noutputs = []");
  Spec("office.scxml");
  EXPECT_TRUE(IsRefused(Try(Words{"--log", "office.scxml"} + Shell("true")), {"overwrite"}));
  Spec("closed.toml");
  EXPECT_TRUE(IsRefused(Try(Words{"--log", "office.scxml"} + Shell("true")), {"overwrite"}));
}

// After `arm` it waits for `trigger`, and rings with its `period`.
std::string Timer(const std::string& trigger, const std::string& type = "int[1,3]") {
  return R"xml(<uml:Model xmlns:xmi="http://www.omg.org/spec/XMI/20131001" xmi:id="m">
  <packagedElement xmi:type="uml:Enumeration" xmi:id="Steps" name="Steps">
    <ownedLiteral name="SHORT"><specification value="1"/></ownedLiteral>
    <ownedLiteral name="LONG"><specification value="900"/></ownedLiteral>
  </packagedElement>
  <packagedElement xmi:type="uml:StateMachine" xmi:id="t" name="Timer">
    <ownedAttribute name="period" type=")xml" +
         type + R"xml("/>
    <region>
      <subvertex xmi:type="uml:Pseudostate" xmi:id="i"/>
      <subvertex xmi:type="uml:State" xmi:id="idle" name="Idle"/>
      <subvertex xmi:type="uml:State" xmi:id="wait" name="Wait"/>
      <transition source="i" target="idle"/>
      <transition source="idle" target="wait"><trigger name="arm"/></transition>
      <transition source="wait" target="idle">
        <trigger name=")xml" +
         trigger + R"xml("/><effect name="send ring"/>
      </transition>
    </region>
  </packagedElement>
</uml:Model>)xml";
}

constexpr char kArmWithPeriod[] = R"(unit = '1s'
input = [{ channel = 'arm', values = ['period'], send = "{period}\n" }])";

// It reads on while it waits, and drops what it reads.
TEST_F(ChartSpec, AnInputCanSetATime) {
  const auto timer =
      [](const std::string& seconds) {
        return Words{"--", "python3", "-c", R"(
import os, select, time
while period := int(os.read(0, 2)):
    due = time.monotonic_ns() + )" + seconds + R"( * 10**9
    while (left := due - time.monotonic_ns()) > 0:
        if select.select([0], [], [], left / 1e9)[0] and time.monotonic_ns() < due:
            os.read(0, 2)
    print("ring"))"};
      };
  folder_.Write("timer.uml", Timer("after(period)"));
  Spec("timer.uml", std::string("tolerance = '1us'\n") + kArmWithPeriod);
  EXPECT_TRUE(Says(Try(timer("period")), 0, {"3 of 3 transitions"}));
  EXPECT_TRUE(Fails(Try(timer("1")), {"too early"}));
}

TEST_F(ChartSpec, AnInputCannotSetAnEnumerationWithGaps) {
  folder_.Write("timer.uml", Timer("after(1s)", "Steps"));
  Spec("timer.uml", kArmWithPeriod);
  EXPECT_TRUE(IsRefused(Try(Shell("true")), {"timer.uml:7", "cannot set 'period'"}));
}

TEST_F(ChartSpec, ATimeThatCannotBeReadPassesInsideTheProgram) {
  folder_.Write("timer.uml", Timer("after(TIMEOUT)"));
  Spec("timer.uml");
  const Words ringing = Shell("while read a; do [ $a = arm ] || exit 1; echo ring; done");
  EXPECT_TRUE(Passes(Try(ringing)));
  EXPECT_TRUE(Fails(Try(Shell("while read a; do echo ring; echo ring; done")), {"ring"}));
  Spec("timer.uml", "input = [{ channel = 'after(TIMEOUT)' }]");
  EXPECT_TRUE(Fails(Try(ringing), {}));
}

TEST_F(ChartSpec, ASlipInTheInterfaceCannotSwitchTheTestOff) {
  const auto with = [&](const std::string& interface) {
    folder_.Write("system.toml", "charts = ['timer.uml']\n" + interface);
    return Try(Shell("cat >/dev/null"));
  };
  folder_.Write("timer.uml", Timer("after(1s)"));
  Spec("system.toml");
  EXPECT_TRUE(IsRefused(with("inputs = ['armm']"), {"system.toml:2", "did you mean 'arm'?"}));
  EXPECT_TRUE(IsRefused(with("outputs = ['rinng']"), {"system.toml:2", "did you mean 'ring'?"}));
  EXPECT_TRUE(Contains(with("outputs = ['bell']").err, "warning: 'ring' is sent by 'Timer', but"));
}

TEST_F(ChartSpec, GenerateNamesAFreeGuard) {
  folder_.Write("lock.scxml", R"xml(<scxml><state id="Shut">
    <transition event="card" cond="isValid()" target="Open"/></state><state id="Open"/></scxml>)xml");
  Spec("lock.scxml");
  EXPECT_TRUE(Says(Run({"generate", "spec.toml", "-o", "suite", "--cover", "transitions"}), 0,
                   {"may go either way at a guard that cannot be read"}));
}

// Each `ask` has its own answer, so a burst would need any number of clocks.
TEST_F(ChartSpec, InputsSpareTheCopiesOfADelayedSend) {
  folder_.Write("echo.scxml", R"(<scxml xmlns="http://www.w3.org/2005/07/scxml"><state id="On">
    <transition event="ask"><send event="due" delay="2s"/></transition>
    <transition event="due"><send event="answer" target="#_parent"/></transition>
  </state></scxml>)");
  Spec("echo.scxml", "input_timing = 'eager'");
  EXPECT_TRUE(
      Passes(Try(Words{"--for", "10s"} + Shell("while read a; do (sleep 2; echo answer) & done"))));
  const Completed search = Run({"check", "echo.scxml", "--query", "A[] On"});
  EXPECT_TRUE(ExitedWith(search, 2));
  EXPECT_TRUE(Contains(search.err, "echo.scxml:2: too large: more than 4 delayed sends of 'due'"));
}

TEST_F(ChartSpec, NoVerdictHangsOnAnActionThatIsIgnored) {
  folder_.Write("safe.uml", R"xml(<uml:Model xmlns:xmi="http://www.omg.org/spec/XMI/20131001"
      xmlns:uml="http://www.eclipse.org/uml2/5.0.0/UML">
    <packagedElement xmi:type="uml:StateMachine" xmi:id="m" name="Safe"><region xmi:id="r">
      <subvertex xmi:type="uml:Pseudostate" xmi:id="i"/>
      <subvertex xmi:type="uml:State" xmi:id="s" name="Shut"/>
      <subvertex xmi:type="uml:State" xmi:id="o" name="Open"/>
      <transition source="i" target="s"/>
      <transition source="s" target="s"><trigger name="dial"/><guard name="turns == 0"/>
        <effect xmi:type="uml:OpaqueBehavior" name="countTurn()"/></transition>
      <transition source="s" target="o"><trigger name="dial"/><guard name="turns == 1"/>
        <effect xmi:type="uml:OpaqueBehavior" name="send click"/></transition>
    </region></packagedElement></uml:Model>)xml");
  const std::string system = "charts = ['safe.uml']\nvariable = [{ name = 'turns' }]\n";
  const Words program = {"--", "sh", "-c", "read a; read a; echo click; cat >/dev/null"};
  folder_.Write("safe.toml", system);
  Spec("safe.toml");
  for (const Completed& outcome :
       {Try(program), Run({"check", "safe.toml", "--query", "E<> Open"}),
        Run({"generate", "spec.toml", "-o", "s", "--cover", "states"})}) {
    EXPECT_TRUE(ExitedWith(outcome, 3));
    EXPECT_TRUE(Contains(outcome.out, "may set 'turns'"));
  }
  folder_.Write("safe.toml", system + "bind = { 'countTurn()' = 'turns++' }");
  EXPECT_TRUE(ExitedWith(Try(program), 0));
  folder_.Write("safe.toml", system + "bind = { 'countTurn()' = '' }");
  EXPECT_TRUE(ExitedWith(Try(program), 1));
}

TEST_F(ChartSpec, AnOutputIsNoFailureWhereAnIgnoredActionMayHaveGivenIt) {
  const auto write = [&](const std::string& effect, const std::string& entry) {
    folder_.Write("till.uml", R"xml(<uml:Model xmlns:xmi="http://www.omg.org/spec/XMI/20131001"
        xmlns:uml="http://www.eclipse.org/uml2/5.0.0/UML">
      <packagedElement xmi:type="uml:StateMachine" xmi:id="m" name="Till"><region xmi:id="r">
        <subvertex xmi:type="uml:Pseudostate" xmi:id="i"/>
        <subvertex xmi:type="uml:State" xmi:id="s" name="Shut"/>
        <subvertex xmi:type="uml:State" xmi:id="o" name="Open">
          <entry xmi:type="uml:OpaqueBehavior" name=")xml" +
                                  entry + R"xml("/></subvertex>
        <transition source="i" target="s"/>
        <transition source="s" target="o"><trigger name="pay"/>
          <effect xmi:type="uml:OpaqueBehavior" name=")xml" +
                                  effect + R"xml("/></transition>
        <transition source="o" target="s"><trigger name="push"/>
          <effect xmi:type="uml:OpaqueBehavior" name="send click"/></transition>
      </region></packagedElement></uml:Model>)xml");
    Spec("till.uml");
  };
  const auto answering = [&](const std::string& pay, const std::string& push) {
    return Try(Words{"--inputs", "+1s pay; +1s push"} +
               Shell("read a; " + pay + "; read a; " + push + "; cat >/dev/null"));
  };
  for (const auto& [effect, entry] :
       {std::pair("chime()", "send ding"), {"send ding", "chime()"}}) {
    write(effect, entry);
    EXPECT_TRUE(Passes(answering("echo ding", "echo click")));
    for (const char* pay : {"echo ding; echo tune", "echo click; echo ding"}) {
      EXPECT_TRUE(IsInconclusive(answering(pay, "echo click"), {"from the action 'chime()'"}));
    }
    EXPECT_TRUE(Fails(answering("true", "echo click"), {"requires an output"}));
    EXPECT_TRUE(Fails(answering("echo ding", "echo click; echo tune"), {"matches no"}));
    EXPECT_TRUE(Fails(answering("echo ding; sleep 0.5; echo ding", "echo click"), {"gave ding"}));
  }

  // A log has only the text of an output that matched nothing, and no word of a withdrawal.
  write("send ding", "");
  const Words tuneful = Shell("read a; echo ding; echo tune; cat >/dev/null");
  EXPECT_TRUE(
      Fails(Try(Words{"--inputs", "+1s pay", "--log", "run.log"} + tuneful), {"matches no"}));
  write("send ding", "chime()");
  EXPECT_TRUE(
      IsInconclusive(Run({"replay", "spec.toml", "run.log"}), {"from the action 'chime()'"}));
}

TEST_F(ChartSpec, GenerateRulesNothingOutAtTheLimitOnDelayedSends) {
  folder_.Write("belt.scxml", R"(<scxml xmlns="http://www.w3.org/2005/07/scxml">
    <datamodel><data id="load" expr="0"/></datamodel>
    <state id="Running"><transition cond="load > 5" target="Jammed"/>
      <transition event="put"><assign location="load" expr="load + 1"/>
        <send event="off" delay="1s"/></transition>
      <transition event="off"><assign location="load" expr="load - 1"/></transition></state>
    <state id="Jammed"/></scxml>)");
  Spec("belt.scxml");
  const Completed outcome = Run({"generate", "spec.toml", "-o", "s", "--cover", "states"});
  EXPECT_TRUE(ExitedWith(outcome, 3));
  EXPECT_TRUE(Contains(outcome.out, "the most delayed sends were under way"));
}

}  // namespace
}  // namespace lockstep::tests
