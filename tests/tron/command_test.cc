// The command line, TraceAdapter, adapter libraries, the signal flow and the manual.
#include <csignal>
#include <cstdlib>

#include "absl/strings/str_replace.h"
#include "tests/support/manual.h"
#include "tests/tron/tron_test.h"

namespace lockstep::tests {
namespace {

const std::string kPreamble =
    "input ping(asked);\noutput pong(answered);\nprecision 1000;\ntimeout 100;\n";

// Enough of them for the whole test.
std::string Rounds(const std::string& round) {
  std::string script;
  for (int i = 0; i < 40; ++i) script += round;
  return script;
}

class Command : public testing::Test {
 protected:
  Completed Trace(const std::string& text, const Words& flags = {},
                  const std::string& mode = "-m") {
    return Execute(
        Tron(Words{model_, "-qQ", "log", "-X1", "-I", "TraceAdapter"} + flags + Words{"--", mode}),
        {.input = text});
  }

  // With the environment's deadline out of the way.
  void Relax() { Change({{"Idle { x <= 10 }", "Idle"}}); }
  void Change(std::initializer_list<std::pair<absl::string_view, absl::string_view>> changes) {
    folder_.Write("echo.xta", absl::StrReplaceAll(ReadFile(model_), changes));
  }

  Completed Library(const std::string& variation, const Words& flags = {"-Q", "0"}) {
    return Execute(Tron(flags + Words{"-X", "1", "-D", log_, "-I",
                                      DataPath("tests/tron/libecho.so"), model_, "--", variation}));
  }

  Scratch folder_;
  std::string model_ = folder_.Write("echo.xta", kEcho);
  std::string log_ = folder_.Path("driver.log");
};

TEST_F(Command, PassesNoTestInWhichNothingWasObserved) {
  Relax();
  EXPECT_TRUE(Ends(Trace(kPreamble), 3, {"nothing that the model describes was observed"}));
  Change({{"guard x >= 1;", "guard x >= 500;"}});
  EXPECT_TRUE(Ends(Trace(kPreamble, {}, "-t"), 3, {"no input could be given"}));
  Change({{"x >= 500", "x >= 1"}, {"Busy { x <= 3 }", "Busy"}});
  EXPECT_TRUE(Ends(Trace(kPreamble, {"-P", "eager"}, "-t"), 3, {"nothing shows that it read"}));
  EXPECT_TRUE(Ends(Trace(kPreamble + "input *;", {"-P", "eager"}, "-t"), 0, {"TEST PASSED"}));
}

TEST_F(Command, RefusesBadUsageWithExitCode1) {
  for (const auto& [words, complaint] : std::vector<std::pair<Words, std::string>>{
           {{}, "no model"},
           {{model_}, "name an adapter"},
           {{"-qZ"}, "there is no option -Z"},
           {{"--fast"}, "there is no option --fast"},
           {{model_, "-Q"}, "-Q needs a value"},
           {{"-Q", "70000"}, "-Q: '70000' is not log or a port"},
           {{"-P", "1,2,3"}, "-P: "},
           {{"-u", "1,2,3"}, "-u: "},
           {{"-I", "TraceAdapter", "FAILED.xml"}, ".xml"},
           {{"-I", "SocketAdapter", model_}, "HOST PORT"},
           {{"-I", "TraceAdaptor", model_}, "TraceAdapter, SocketAdapter or a library"},
           {{"-I", "libm.so.6", model_}, "must export adapter_new"},
           {{"-I", "TraceAdapter", "-D", model_, model_}, "-D would overwrite"}}) {
    EXPECT_TRUE(Ends(Execute(Tron(words)), 1, {complaint}));
  }
  EXPECT_EQ(ReadFile(model_), kEcho);
  EXPECT_TRUE(Ends(Execute(Tron({"-h"})), 0, {"-I SocketAdapter"}));
  EXPECT_TRUE(Ends(Execute(Tron({"-V"})), 0, {"TRON 1.5"}));
}

TEST_F(Command, MonitorsWithTronsRounding) {
  Relax();
  const auto answer = [&](const std::string& rest, const Words& flags = {}) {
    return Trace(kPreamble + "delay 1.5; input ping(3);" + rest, flags);
  };
  EXPECT_TRUE(Ends(answer("delay @3001; output pong(3);"), 0, {"TEST PASSED: "}));
  EXPECT_TRUE(Ends(answer("delay @4999; output pong(3);"), 0, {}));
  EXPECT_TRUE(Ends(answer("delay @3.0; output pong(3);"), 2, {"too early"}));
  EXPECT_TRUE(Ends(answer("delay 3500; output pong(3);"), 2, {"output in time"}));
  EXPECT_TRUE(Ends(answer("delay 3500; output pong(3);", {"-u", "0,1"}), 0, {}));
  EXPECT_TRUE(Ends(answer("delay 9.0; output pong(3);", {"-u", "0,0,7000,0"}), 0, {}));
  EXPECT_TRUE(Ends(answer("delay 2.0; output pong(4);"), 2, {"wrong values"}));
  EXPECT_TRUE(Ends(answer("input ping(3);"), 3, {"TEST INCONCLUSIVE: "}));
  EXPECT_TRUE(Ends(answer(""), 2, {"TEST FAILED: IUT failed to produce output in time\n"}));
}

TEST_F(Command, AnOutputNeverCountsAsComingBeforeAnEarlierLine) {
  folder_.Write("echo.xta", R"(chan ping, pong; int asked, answered; process P() { state A, B;
      init A; trans A -> A { sync pong!; }, A -> B { sync ping?; }; } system P;)");
  EXPECT_TRUE(Ends(Trace(kPreamble + "output pong(0); input ping(0);"), 0, {}));
  EXPECT_TRUE(Ends(Trace(kPreamble + "input ping(0); output pong(0);"), 2, {}));
}

TEST_F(Command, ReadsOldLogsCommentsAndWindowsText) {
  Relax();
  const std::string preamble = folder_.Write("echo.trn", "\xEF\xBB\xBF" + kPreamble);
  const auto replay = [&](const std::string& log) {
    return Execute(Tron({"-Qlog", "-ITraceAdapter", model_, "--", preamble, "-m"}), {.input = log});
  };
  EXPECT_TRUE(Ends(replay("delay 5000\r\nping(3)\r\ndelay 7000\r\npong(3)"), 0, {}));
  EXPECT_TRUE(Ends(replay("delay 5000\nping(3)\ndelay 6000\npong(3)\n"), 2, {"1ms too early"}));
  EXPECT_TRUE(Ends(replay("// a\r\ninput/* b */ping(3)[@1.0,@1.0];output\tpong(3)"), 1, {"';'"}));
  EXPECT_TRUE(Ends(replay("input ping(3) 1.0; delay [2.0, 3.0], *; output pong(3); //"), 0, {}));
}

TEST_F(Command, PointsAtMistakesInAScript) {
  for (const auto& [script, complaint] : std::vector<std::pair<std::string, std::string>>{
           {"\n\noutput pnog(1);", ":7: the preamble has no channel 'pnog'; did you mean 'pong'?"},
           {"output pong();", ":5: it has 0 values, but pong carries 1"},
           {"output pong(1.5);", "1.5 is not an integer"},
           {"output pong(4294967297);", "does not fit 32 bits"},
           {"delay 1.0;\ndelay 1.0\ndelay 1.0;", ":6: expected ';'"},
           {"delay -1.0;", "not a time"},
           {"delay 99999999999999999999;", "not a time"},
           {"delay [2.0,1.0];", "ends before it starts"},
           {"delay 2.0; delay @1.0;", "time goes back"},
           {"input *;", "must name the one input"},
           {"/* open", "comment has no end"},
           {std::string(5000, 'a'), "over 1024 letters"}}) {
    EXPECT_TRUE(Ends(Trace(kPreamble + script), 1, {"standard input:", complaint}));
  }
  EXPECT_TRUE(Ends(Trace("delay 1.0;"), 1, {":1: expected a preamble"}));
  EXPECT_TRUE(Ends(Trace("input ping(aksed);"), 1, {"did you mean 'asked'?"}));
}

TEST_F(Command, AScriptPlaysTheProgram) {
  Change({{"asked = i", "asked = 3"}});
  const auto play = [&](const std::string& round, const Words& flags) {
    return Trace(kPreamble + Rounds(round), flags + Words{"-D", log_}, "-t");
  };
  const std::string answer = "delay [2.0,3.0]; output pong(3);";
  EXPECT_TRUE(Ends(play("input ping(3);" + answer, {}), 0, {}));
  EXPECT_TRUE(Ends(Replay(model_, ReadFile(log_)), 0, {}));

  // The paces, and a tie at the end of a window or a delay.
  EXPECT_TRUE(Ends(play("input ping(3)[1.0,1.0]; delay 2.0; output pong(3);", {"-Peager"}), 0, {}));
  EXPECT_TRUE(
      Ends(play("delay 10.0, ping(3)[10.0,10.0]; delay 2.0; output pong(3);", {"-Plazy"}), 0, {}));
  EXPECT_TRUE(Ends(
      play("input ping(3)[7.0,7.0]; delay 2.0; output pong(3);", {"-Plazy", "-l", "3000"}), 0, {}));
  for (const Words& flags : {Words{"-P", "1,2"}, Words{"-F", "2"}}) {
    EXPECT_TRUE(Ends(play("input ping(3)[0.0,4.0];" + answer, flags), 0, {}));
  }
  EXPECT_TRUE(Ends(play("input ping(3)[0.0,4.0];" + answer, {}), 1, {"none of these inputs"}));
  EXPECT_TRUE(Ends(play("delay 50.0;", {}), 1, {"did not expect the input ping(3)"}));
  EXPECT_TRUE(Ends(play("input *; delay 5.0; output pong(3);", {}), 2, {"output in time"}));
}

TEST_F(Command, ReadsAnEndlessScriptOnEitherClock) {
  Relax();
  Change({{"asked = i", "asked = 3"}, {"Busy { x <= 3 }", "Busy"}});
  const std::string preamble = folder_.Write("echo.trn", kPreamble);
  const std::string pipeline = R"(yes 'input *; delay 2.5; output pong(3);' 2>/dev/null | "$@")";
  for (const Words& clock : {Words{"-Q", "log"}, Words{"-P", "eager"}}) {
    const Completed outcome = Execute(Words{"sh", "-c", pipeline, "sh"} +
                                      Tron(clock + Words{"-I", "TraceAdapter", model_, preamble}));
    EXPECT_TRUE(Ends(outcome, 0, {"Time elapsed: 100 tu"}));
    if (clock[0] != "-Q") {
      EXPECT_GE(outcome.real_seconds, 0.1);
    }
  }
}

TEST_F(Command, EmulatesBothSidesIntoALogThatReplays) {
  for (const char* seed : {"1", "2", "3"}) {
    EXPECT_TRUE(Ends(Trace(kPreamble, {"-D", log_, "-X", seed}, "-e"), 0, {}));
    EXPECT_TRUE(Contains(ReadFile(log_), ";\noutput pong("));
    EXPECT_GT(Lines(ReadFile(log_)).size(), 28);
    EXPECT_TRUE(Ends(Replay(model_, ReadFile(log_)), 0, {}));
  }
}

TEST_F(Command, WritesWhatItIsAskedFor) {
  Relax();
  Change({{"Busy", "FAILED"}});
  const std::string script = kPreamble + "delay 1.5; input ping(3); delay 2.5; output pong(3);";
  const Words flags = {"-AUH", "20,20",
                       "-s1",  "-w",
                       "5",    "-v31",
                       "-S",   folder_.Path("runs"),
                       "-B",   folder_.Path("costs")};
  EXPECT_TRUE(Ends(Trace(script, flags), 0,
                   {"TEST: ping(3)@1500us-1500us at (1;2) on 1\n",
                    "TEST: pong(3)@4000us at [4;4] on 1\n", "Echo.Failed", "Options for input"}));
  EXPECT_TRUE(Printed(Trace(script, flags + Words{"-o", folder_.Path("told")}),
                      "TEST PASSED: Time out for testing\nTime elapsed: 100 tu = 0.1s\n"
                      "Time    left: 0 tu = 0s\nRandom  seed: 1\n"));
  EXPECT_TRUE(Contains(ReadFile(folder_.Path("told")), "TEST: pong(3)"));
  EXPECT_EQ(ReadFile(folder_.Path("runs")), "1 PASSED 1 1 100\n1 PASSED 1 1 100\n");
  EXPECT_TRUE(Contains(ReadFile(folder_.Path("costs")), "1 1 1 "));
  EXPECT_TRUE(Ends(Trace(script, {"-D", "/dev/full"}), 1, {"-D: cannot write /dev/full"}));
}

TEST_F(Command, DrawsThePartitionAndWarnsOfAnInconsistentOne) {
  const auto draw = [&](const Words& flags) {
    return Execute(Tron(flags + Words{model_}), {.input = kPreamble});
  };
  const Completed drawn = draw({"-i", "dot", "-v", "3"});
  EXPECT_TRUE(Ends(drawn, 0,
                   {"label=\"IUT\";\n  bgcolor=aliceblue;\n  n0 [label=\"Echo\"",
                    "User: environment, since User sends the input 'ping'"}));
  EXPECT_EQ(drawn.err.find("WARNING"), std::string::npos);
  EXPECT_EQ(draw({"-i", "gui"}).out.find("cluster"), std::string::npos);

  Change({{"clock x; state", "state"}, {"int low,", "clock x; int low,"}});
  const std::string warning = "WARNING: partitioning is inconsistent\n";
  EXPECT_TRUE(Ends(draw({"-i", "dot", "-v", "1"}), 0, {warning, "tomato"}));
  EXPECT_EQ(draw({"-i", "dot"}).err, "");
  EXPECT_TRUE(Ends(Trace(kPreamble, {}, "-e"), 0, {warning, "the clock 'x' joins"}));
}

TEST_F(Command, ALibraryPassesInVirtualTimeAndRepeats) {
  EXPECT_TRUE(Ends(Library("good"), 0,
                   {"answered starts at 4; the model has no channel 'pign'", "started on clock 1",
                    "Inputs:  ping(asked,low..high)", "deleted after some pings"}));
  const std::string log = ReadFile(log_);
  EXPECT_TRUE(Contains(log, ",7.5);\n"));
  EXPECT_TRUE(Contains(log, ",7..8);\n"));
  EXPECT_TRUE(Ends(Replay(model_, log), 0, {}));
  EXPECT_TRUE(Ends(Library("good"), 0, {}));
  EXPECT_EQ(ReadFile(log_), log);
}

TEST_F(Command, ALibrarysFaultsAreFound) {
  EXPECT_TRUE(Ends(Library("late"), 2, {"output in time", "deleted"}));
  EXPECT_TRUE(Ends(Library("drift"), 2, {"wrong values"}));
  EXPECT_TRUE(Ends(Library("vague"), 0, {}));  // The same, but it has not said what it picked.
  EXPECT_TRUE(Ends(Library("outside"), 3, {"outside the model's bounds"}));
  EXPECT_TRUE(Ends(Library("short"), 1, {"report_now wrongly: it has 2 values"}));
  EXPECT_TRUE(Ends(Library("throw"), 1, {"threw an exception: out of paper"}));
}

TEST_F(Command, ALiveScriptIsNotBlamedForAStall) {
  Relax();
  Change({{"Busy { x <= 3 }", "Busy"}, {"guard x >= 2;", "guard x <= 400;"}});
  const std::string script = R"(mkfifo script; "$@" <script & exec >script
      echo 'input ping(asked); output pong(answered); precision 1000; timeout 9000;'
      echo 'delay 1.0; input ping(3);'
      until grep -q 'ping(3)' driver.log; do sleep 0.01; done
      kill -STOP $!; echo 'output pong(3);'; sleep 0.6; kill -CONT $!; wait $!)";
  const Words tester = Tron({"-D", log_, "-I", "TraceAdapter", model_, "--", "-m"});
  EXPECT_TRUE(Ends(Execute(Words{"sh", "-c", script, "sh"} + tester, {.directory = folder_.path()}),
                   3, {"the host stalled"}));
}

TEST_F(Command, TimePassesAfterASemicolonInALiveScriptsComment) {
  Relax();
  Change({{"Busy { x <= 3 }", "Busy"}, {"guard x >= 2;", "guard x >= 200;"}});
  const std::string script = R"(mkfifo script; "$@" <script & exec >script
      echo 'input ping(asked); output pong(answered); precision 1000; timeout 60000;'
      echo 'delay 1.0; input ping(3); /* It waits; */ // then; it answers.'
      until grep -q 'ping(3)' driver.log; do sleep 0.01; done
      sleep 0.4; echo 'output pong(3); stop;'; wait $!)";
  const Words tester = Tron({"-D", log_, "-I", "TraceAdapter", model_, "--", "-m"});
  EXPECT_TRUE(Ends(Execute(Words{"sh", "-c", script, "sh"} + tester, {.directory = folder_.path()}),
                   3, {"the recording stops"}));
  EXPECT_TRUE(Contains(ReadFile(log_), "output pong(3);"));
}

TEST_F(Command, ALibraryRunsOnTheHostClock) {
  Relax();
  Change({{"Busy { x <= 3 }", "Busy"}, {"guard x >= 2;", ""}, {"guard x >= 1;", ""}});
  EXPECT_TRUE(Ends(Library("brief", {"-P", "eager"}), 0, {"started on clock 0", "deleted"}));
}

TEST_F(Command, ALibraryIsDeletedAfterAnInterrupt) {
  Relax();
  Change({{"Busy { x <= 3 }", "Busy"}, {"guard x >= 2;", ""}});
  Process tester(Tron({"-I", DataPath("tests/tron/libecho.so"), model_, "--", "long"}));
  ASSERT_TRUE(tester.AwaitOut("started"));
  kill(tester.pid(), SIGTERM);
  EXPECT_TRUE(Ends(tester.Wait(), 128 + SIGTERM, {"cut short by SIGTERM"}));
  EXPECT_TRUE(Contains(tester.Out(), "deleted"));
}

TEST_F(Command, TheProgramKeepsItsRuntimeFromLibraries) {
  const Completed symbols = Execute({"nm", "-D", "--defined-only", LockstepPath()});
  EXPECT_TRUE(Contains(symbols.out, "tron_cond_timedwait"));
  EXPECT_EQ(symbols.out.find(" _Z"), std::string::npos);
}

TEST_F(Command, AProgramEmbedsTheTester) {
  const Words command = {DataPath("tests/tron/echo_program"), "-Q", "0", model_, "--"};
  EXPECT_TRUE(Ends(Execute(command + Words{"good"}), 0, {"TEST PASSED", "after some pings"}));
  EXPECT_TRUE(Ends(Execute(command + Words{"late"}), 2, {}));
}

TEST_F(Command, TheManualWorksAsShown) {
  const Installed prefix;
  EXPECT_TRUE(WorksAsShown(
      ReadFile(DataPath("docs/tron.md")), folder_,
      {"PREFIX=" + prefix.path(), "PATH=" + prefix.Path("bin:") + std::getenv("PATH")}));
}

}  // namespace
}  // namespace lockstep::tests
