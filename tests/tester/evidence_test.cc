// What is too little for a pass, and what is not enough to blame a program.
#include "tests/tester/project.h"

namespace lockstep::tests {
namespace {

// It takes any ping, and must never answer.
constexpr const char* kSink =
    "process P() { state A; init A; trans A -> A { sync ping?; }; } system P;";

// A run and the replay of its log end alike.
testing::AssertionResult BothSay(const Project& project, const Words& arguments, int exit_code,
                                 const Words& parts) {
  const std::string log = project.Path("log");
  const Outcome run = project.Test(Words{"--log", log} + arguments);
  if (testing::AssertionResult said = Says(run, exit_code, parts); !said) return said;
  return Says(project.Replay(log), exit_code, {Lines(run.out).front()}) << ReadFile(log);
}

TEST(EmptyRun, IsInconclusive) {
  const Words nothing = {"nothing that the model describes was observed in 1s"};
  EXPECT_TRUE(BothSay(Project(kChaos), Words{"--inputs", "none"} + Shell("cat"), 3, nothing));
  EXPECT_TRUE(BothSay(Project("process P() { state A; init A; trans A -> A { sync pong!; }; }"
                              "system P;",
                              "[[output]]\nchannel = 'pong'\n[sut]\nignore = ['']"),
                      Shell("echo PONG; cat"), 3, nothing));
  EXPECT_TRUE(BothSay(Project(kChaos, kPingPong + std::string("[usage]\ndelay = '1h'")),
                      Shell("cat"), 3, {"the usage profile chose to give no input"}));
}

TEST(EmptyRun, IsOneThatEndsBeforeItsFirstAnswerIsDue) {
  const Project project(Responder("x <= 5000"));
  EXPECT_TRUE(BothSay(project, Shell("cat >/dev/null"), 3, {"the first is not due until 5."}));
  EXPECT_TRUE(Fails(project.Test(Words{"--for", "9s"} + Shell("cat >/dev/null")), {}));
}

TEST(EmptyRun, CanBeALog) {
  const Project project(Responder());
  for (const char* log : {"quiet 60\n", "0.5 input ping\n", "1 verdict pass all is well\n"}) {
    EXPECT_TRUE(IsInconclusive(project.Replay(project.Write("log", log)), {"observed in"})) << log;
  }
  const Project sink(kSink);
  EXPECT_TRUE(Passes(sink.Replay(sink.Write("log", "0.5 input ping\nquiet 60\n"))));
}

TEST(Silence, PassesOnlyIfAnInputWasRead) {
  const Project project(kSink);
  const Words one = {"--inputs", "1ms ping"};
  EXPECT_TRUE(BothSay(project, Shell("cat >/dev/null"), 0, {}));
  EXPECT_TRUE(BothSay(project, one + Shell("sleep 0.9; read a; sleep 9"), 0, {}));
  EXPECT_TRUE(BothSay(project, Shell("sleep 9"), 3, {"nothing shows that it read an input"}));

  const Project closing(kSink, "[[input]]\nchannel = 'ping'\nsend = 'last'\ndo = 'close'");
  EXPECT_TRUE(Passes(closing.Test(one + Shell("cat >/dev/null; sleep 9"))));
  EXPECT_TRUE(IsInconclusive(closing.Test(one + Shell("sleep 9")), {"nothing shows"}));
}

TEST(AnUnfinishedLine, KeepsARunFromPassing) {
  const Project project(kSink);
  EXPECT_TRUE(BothSay(project, Shell("printf pong; cat >/dev/null"), 3,
                      {R"(left an output unfinished, after "pong")"}));
  EXPECT_TRUE(Says(project.Test(Shell("read a; printf pong; sleep 1.5")), 3, {"unfinished"}));
}

TEST(AnUnfinishedLine, MayBeAPromptOrIgnoredOrUnderWay) {
  const Project prompting(Responder(), kPingPong + std::string("match = 'pong$'"));
  EXPECT_TRUE(
      Passes(prompting.Test(Shell("while printf '> '; read a; do sleep 0.003; echo pong; done"))));
  const Project dots(kSink, kPingPong + std::string("[sut]\nignore = ['^[.]+$']"));
  EXPECT_TRUE(Passes(dots.Test(Shell("while read a; do printf .; done"))));
  EXPECT_TRUE(BothSay(Project(kChaos), Shell("read a; printf po; sleep 1.2; echo ng; sleep 9"), 0,
                      {"for 1s"}));
}

Words Stamper(const std::string& inputs, const Words& arguments) {
  return Words{"--inputs", inputs, "--", DataPath("tests/tester/stamper")} + arguments;
}

TEST(Polls, CostNoTimeThatADeadlineCanSee) {
  const Words stamps = Stamper("0s ping; +9ms ping", {"1000000"});
  EXPECT_TRUE(BothSay(Project(Responder("x <= 0", "true")), stamps, 0, {}));
  EXPECT_TRUE(BothSay(Project(Responder("x <= 1", "true")), stamps, 0, {}));
  EXPECT_TRUE(BothSay(Project(Responder("true", "x <= 1")), stamps, 3, {"--fast-spins"}));
  EXPECT_TRUE(BothSay(Project(kSink), stamps, 1, {"gave pong, which the model does not allow"}));
  EXPECT_TRUE(BothSay(Project(Responder("x <= 900", "x >= 500")), Stamper("0s ping", {"1000000"}),
                      1, {"too early"}));
}

TEST(Polls, BeforeTheStartExcuseNothing) {
  const Project project(Responder(), kPingPong + std::string("[sut]\nready = 'pong'"));
  const std::string stamps = "echo | " + DataPath("tests/tester/stamper") + " 1000000 2>/dev/null";
  EXPECT_TRUE(Fails(project.Test(Shell(stamps + "; read a; sleep 0.006; echo pong; sleep 9")),
                    {"came 1ms later"}));
}

TEST(Polls, MayCarryAnInputAcrossABound) {
  const Project project(R"(process P() { state A, B { x <= 50 }; init A; trans
      A -> A { guard x < 100; sync ping?; assign x = 0; },
      A -> B { guard x >= 100; sync ping?; assign x = 0; }, B -> A { sync pong!; }; } system P;)");
  EXPECT_TRUE(BothSay(project, Stamper("0s ping; +99ms ping", {"500000", "100000000"}), 3,
                      {"may have moved the input at 99ms across a bound"}));
  EXPECT_TRUE(BothSay(project, Stamper("0s ping; +50ms ping", {"500000", "40000000"}), 1, {}));
}

TEST(Polls, ThatWaitForTheClockAreJudgedOnlyAsFastSpins) {
  const Project project(Responder("x <= 5", "x >= 4"));
  const auto spinning = [](long microseconds, const Words& flags) {
    return Words{"--inputs", "0s ping", "--busy-limit", "300ms"} + flags +
           Watchdog(microseconds * 1000) + Words{"spin"};
  };
  EXPECT_TRUE(BothSay(project, spinning(4500, {}), 0, {}));
  EXPECT_TRUE(BothSay(project, spinning(4500, {"--fast-spins"}), 0, {}));
  EXPECT_TRUE(BothSay(project, spinning(6000, {}), 3, {"spins on the clock", "--fast-spins"}));
  EXPECT_TRUE(BothSay(project, spinning(6000, {"--fast-spins"}), 1, {"pong came 1"}));
}

TEST(ACrash, BelowTheCommandFailsUnlessItIsExpected) {
  const Words orphan = Shell("(sh -c 'sleep 0.25; kill -BUS $$' &); cat >/dev/null");
  const Words child = Shell("sh -c 'sleep 0.25; kill -BUS $$'; cat >/dev/null");
  for (const Words& program : {orphan, child}) {
    EXPECT_TRUE(BothSay(Project(kSink), program, 1,
                        {"at 250ms the program's process sh crashed with SIGBUS"}));
  }
  const Project supervisor(kSink, kPingPong + std::string("[sut]\nchildren_may_crash = true"));
  EXPECT_TRUE(Passes(supervisor.Test(child)));
  EXPECT_TRUE(Passes(Project(kSink).Test(Shell("sh -c 'kill $$'; cat >/dev/null"))));
}

// The program stops the tester, which is its parent, for as long as it says.
Words OnAStallingHost(const std::string& inputs, const std::string& script) {
  return Words{"--clock", "host", "--for", "9s", "--inputs", inputs} +
         Shell("stall() { kill -STOP $PPID; sleep $1; kill -CONT $PPID; }; " + script +
               "; sleep 99");
}

TEST(AStall, ExcusesAnOutputThatIsReadOrMadeLate) {
  const Project due(Responder("x <= 300", "true"));
  const Project optional(Responder("true", "x <= 300"));
  const Words named = {"but the host stalled the tester for "};
  const Words read_late = OnAStallingHost("0s ping",
                                          "read a; sleep 0.05; "
                                          "(sleep 0.05; echo pong) & stall 0.6");
  EXPECT_TRUE(BothSay(due, read_late, 3, named));
  EXPECT_TRUE(BothSay(optional, read_late, 3, named));

  // It is longer than the tester would otherwise wait for a late output.
  const Words made_late =
      OnAStallingHost("0s ping", "read a; sleep 0.05; stall 1.6; sleep 0.1; echo pong");
  EXPECT_TRUE(BothSay(due, made_late, 3, named));
}

TEST(AStall, ExcusesOutputsThatOvertakeEachOther) {
  const Project project(R"(chan done; process P() { state A, B { x <= 200 }, C { x <= 400 }, D;
      init A; trans A -> B { sync ping?; assign x = 0; }, B -> C { sync pong!; },
      C -> D { guard x >= 300; sync done!; }; } system P;)",
                        kPingPong + std::string("[[output]]\nchannel = 'done'"));
  for (const std::string rest :
       {"(sleep 0.4; echo done) & stall 0.6", "stall 0.6; sleep 0.02; echo done"}) {
    EXPECT_TRUE(BothSay(project, OnAStallingHost("0s ping", "read a; sleep 0.05; " + rest), 3,
                        {"done", "the host stalled"}));
  }
}

TEST(AStall, ExcusesNeitherASilenceForGoodNorACrash) {
  Project project(Responder("x <= 300", "true"));
  project.Write("spec.toml", "tolerance = '250ms'\n" + ReadFile(project.Path("spec.toml")));
  EXPECT_TRUE(BothSay(project, OnAStallingHost("0s ping", "read a; sleep 0.3; stall 0.6"), 1,
                      {"gave none."}));
  EXPECT_TRUE(Fails(project.Test(OnAStallingHost("0s ping", "read a; stall 0.3; kill -SEGV $$")),
                    {"SIGSEGV"}));
}

}  // namespace
}  // namespace lockstep::tests
