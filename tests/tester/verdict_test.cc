// Verdicts on real programs: their timing, their endings, and their bad habits.
#include "tests/tester/project.h"

namespace lockstep::tests {
namespace {

constexpr long kMillisecond = 1'000'000;

TEST(Timing, IsJudgedToTheNanosecond) {
  const Project closed(Responder("x <= 5", "x >= 2"));
  EXPECT_TRUE(Passes(closed.Test(Watchdog(5 * kMillisecond))));
  EXPECT_TRUE(Passes(closed.Test(Watchdog(2 * kMillisecond))));
  EXPECT_TRUE(Fails(closed.Test(Watchdog((5 * kMillisecond) + 1)), {"pong came 1ns later"}));
  EXPECT_TRUE(Fails(closed.Test(Watchdog((2 * kMillisecond) - 1)), {"1ns too early"}));

  const Project strict(Responder("x < 5", "x > 2"));
  EXPECT_TRUE(Passes(strict.Test(Watchdog((5 * kMillisecond) - 1))));
  EXPECT_TRUE(Passes(strict.Test(Watchdog((2 * kMillisecond) + 1))));
  EXPECT_TRUE(Fails(strict.Test(Watchdog(5 * kMillisecond)), {"pong came 1ns later"}));
  EXPECT_TRUE(Fails(strict.Test(Watchdog(2 * kMillisecond)), {"1ns too early"}));
}

// The user pings every 5 ms, which starts the timer again.
std::string Race(const std::string& invariant) {
  return "process P() { state Off, On { " + invariant + R"( }; init Off; trans
      Off -> On { sync ping?; assign x = 0; }, On -> On { sync ping?; assign x = 0; },
      On -> Off { guard x >= 5; sync pong!; }; }
    process U() { state A { y <= 5 }; init A; trans
      A -> A { guard y >= 5; sync ping!; assign y = 0; }, A -> A { sync pong?; }; }
    system P, U;)";
}

TEST(Ties, GoEitherWayAndAreLogged) {
  const Project project(Race("x <= 6"));
  const Words log = {"--log", project.Path("log")};
  ASSERT_TRUE(Passes(project.Test(log + Watchdog(5 * kMillisecond))));
  const std::string text = ReadFile(project.Path("log"));
  EXPECT_TRUE(Contains(text, " input ping input-first\n"));
  EXPECT_TRUE(Contains(text, " input ping program-first\n"));
  EXPECT_GT(Lines(text).size(), 250U);  // Some timeouts fired,
  EXPECT_LT(Lines(text).size(), 350U);  // and some were cancelled.
}

TEST(Ties, NeverRescueALateProgram) {
  const Project project(Race("x <= 5"));
  for (const char* seed : {"1", "2", "3", "4", "5", "6"}) {
    EXPECT_TRUE(Passes(project.Test(Words{"--seed", seed} + Watchdog(5 * kMillisecond))));
    EXPECT_TRUE(Fails(project.Test(Words{"--seed", seed} + Watchdog((5 * kMillisecond) + 1)),
                      {"at 10ms the model requires an output"}));
  }
}

TEST(Timing, ASpinningProgramSeesAnInputAtOnce) {
  const Project project(Responder("x <= 0", "true"));
  const Words spinner = {"--for", "20ms", "--", "python3", "-S", "-c", R"(
import os
os.set_blocking(0, False)
while True:
    try:
        print("pong\n" * os.read(0, 5).count(b"\n"), end="")
    except BlockingIOError:
        os.sched_yield())"};
  EXPECT_TRUE(Passes(project.Test(spinner)));
}

// Each pong is 1 ms late and holds up the next ping, until the user's rigid period is 2 ms behind.
TEST(Timing, ALateInputIsNotBlamedOnTheProgram) {
  const Project project(R"(process P() { state Off, On { x <= 100 }; init Off; trans
      Off -> On { sync ping?; assign x = 0; }, On -> Off { guard x >= 100; sync pong!; }; }
    process U() { state A { y <= 100 }; init A; trans
      A -> A { guard y >= 100; sync ping!; assign y = 0; }, A -> A { sync pong?; }; }
    system P, U;)",
                        std::string("tolerance = '2ms'\n") + kPingPong);
  EXPECT_TRUE(Says(project.Test(Watchdog(101 * kMillisecond)), 3, {"of the tolerance"}));
  EXPECT_TRUE(Fails(project.Test(Watchdog(105 * kMillisecond)), {"requires an output"}));
}

TEST(Values, ThatTheReceivingEdgeMisusesGetAWarning) {
  const Project project(R"(int[0,9] v; process P() { state A; init A; trans
      A -> A { guard v < 10; sync ping?; assign v = 0; }; } system P;)",
                        "[[input]]\nchannel = 'ping'\nvalues = ['v']");
  const Completed outcome = project.Test(Shell("cat >/dev/null"));
  EXPECT_TRUE(Contains(outcome.err, "this guard sees what it held before"));
  EXPECT_TRUE(Contains(outcome.err, "what is written there is the value sent"));
}

TEST(Timing, OnTheHostClockHasATolerance) {
  const Project project(Responder("x <= 5", "true"), std::string("tolerance = '1s'\n") + kPingPong);
  const Words host = {"--clock", "host", "--for", "200ms", "--inputs", "0s ping"};
  const Completed outcome = project.Test(host + Shell("read a; sleep 0.01; echo pong; sleep 100"));
  EXPECT_TRUE(Passes(outcome));
  EXPECT_GE(outcome.real_seconds, 0.2);
  EXPECT_TRUE(Fails(
      project.Test(Words{"--clock", "host", "--inputs", "none"} + Shell("echo pong; sleep 100")),
      {}));
}

TEST(Ending, ByACrashOrAnExitFails) {
  const Project project(kChaos);
  EXPECT_TRUE(Fails(project.Test(Shell("sleep 0.25; echo 'it \"broke\"' >&2; kill -SEGV $$")),
                    {"at 250ms the program crashed with SIGSEGV", "\n  it \"broke\"\n"}));
  EXPECT_TRUE(Fails(project.Test(Shell("exit 0")), {"at 0s the program exited with status 0"}));
}

TEST(Ending, CanBeAnOutput) {
  const Project project(R"(int status; process P() { state A, B { x <= 5 }, C; init A; trans
      A -> B { sync ping?; assign x = 0; }, B -> C { sync pong!; assign status = 4; }; } system P;)",
                        std::string(kPingPong) + "on = 'exit'\nvalues = ['status']");
  EXPECT_TRUE(Says(project.Test(Shell("read a; sleep 0.005; exit 4")), 0, {"until it ended"}));
  EXPECT_TRUE(Fails(project.Test(Shell("read a; exit 3")), {"gave pong(3)"}));
  EXPECT_TRUE(Fails(project.Test(Shell("read a; sleep 0.006; exit 4")), {"came 1ms later"}));
}

TEST(Ending, BeforeTheFirstInputPassesOnEverySeed) {
  const Project project(R"(process P() { state A { x <= 5 }, B; init A; trans
      A -> A { sync ping?; }, A -> B { guard x >= 5; sync pong!; }; } system P;)",
                        std::string(kPingPong) + "on = 'exit'");
  for (int seed = 1; seed <= 12; ++seed) {
    EXPECT_TRUE(Says(project.Test(Words{"--seed", std::to_string(seed)} + Shell("sleep 0.005")), 0,
                     {"until it ended"}));
  }
}

TEST(Ending, WithAnOutputOwedFailsEvenIfTheUserIsDueFirst) {
  const auto project = [](const std::string& invariant) {
    return Project("chan done; process P() { state A, B { " + invariant + R"( }, C; init A; trans
        A -> A { sync ping?; }, A -> B { sync pong!; }, B -> B { sync ping?; },
        B -> C { sync done!; }; }
      process U() { state A { y <= 1 }; init A; trans
        A -> A { sync ping!; assign y = 0; }, A -> A { sync pong?; }, A -> A { sync done?; }; }
      system P, U;)",
                   std::string(kPingPong) + "on = 'exit'\n[[output]]\nchannel = 'done'");
  };
  EXPECT_TRUE(Fails(project("x <= 5").Test(Shell("read a")), {"at 5ms", "the program has ended"}));
  EXPECT_TRUE(Says(project("true").Test(Shell("read a")), 0, {"until it ended"}));
}

TEST(Output, ThatMatchesNothingFailsUnlessIgnored) {
  const Words chatty = Shell("echo 'debug: hello'; printf 'pong\\r\\n'; cat >/dev/null");
  EXPECT_TRUE(Fails(Project(kChaos).Test(chatty), {R"(printed "debug: hello", which matches no)"}));
  EXPECT_TRUE(
      Says(Project(kChaos, kPingPong + std::string("[sut]\nignore = ['^debug']")).Test(chatty), 0,
           {" and 1 output "}));
}

TEST(Output, CountsOnlyOnceItsLineIsEnded) {
  const Project project(Responder());
  EXPECT_TRUE(Fails(project.Test(Shell("read a; sleep 0.003; printf pong; sleep 9")),
                    {"requires an output", R"(printed "pong" and has not ended that line)"}));
  EXPECT_TRUE(
      Passes(project.Test(Shell("while read a; do printf po; sleep 0.003; echo ng; done"))));
}

TEST(Output, AtOneInstantIsAllReadBeforeASilenceIsJudged) {
  const Project project(R"(int[0,30000] n; process P() { state A { x <= 5 }, B; init A; trans
      A -> A { guard x == 5 && n < 30000; sync pong!; assign n++; },
      A -> B { guard n == 30000; }; } system P;)",
                        "[[output]]\nchannel = 'pong'");
  EXPECT_TRUE(Passes(project.Test(Shell("sleep 0.005; yes pong | head -30000; sleep 9"))));
  EXPECT_TRUE(Fails(project.Test(Shell("sleep 0.005; yes pong | head -29999; sleep 9")),
                    {"at 5ms the model requires an output"}));
}

TEST(Output, WithoutEndIsInconclusive) {
  const Project project(kChaos, kPingPong + std::string("[sut]\nignore = ['^0+$']"));
  EXPECT_TRUE(IsInconclusive(project.Test({"--", "yes", "pong"}), {"time stopped passing"}));
  EXPECT_TRUE(IsInconclusive(project.Test({"--", "yes", std::string(999, '0')}), {"64 MiB"}));
  EXPECT_TRUE(IsInconclusive(project.Test({"--", "cat", "/dev/zero"}), {"more than 1 MiB"}));
}

TEST(Input, ThatIsNotReadIsInconclusiveOnceThePipeIsFull) {
  const Project project(kChaos);
  EXPECT_TRUE(IsInconclusive(project.Test({"--for", "1h", "--", "sleep", "2h"}),
                             {"does not read its input"}));
  EXPECT_TRUE(
      IsInconclusive(project.Test(Shell("exec <&-; sleep 9")), {"closed its standard input"}));
}

TEST(BusyProgram, IsInconclusiveAndNamed) {
  EXPECT_TRUE(IsInconclusive(
      Project(Responder())
          .Test(Words{"--busy-limit", "100ms"} + Shell("read a; while :; do :; done")),
      {"sh (thread ", "busy limit"}));
}

}  // namespace
}  // namespace lockstep::tests
