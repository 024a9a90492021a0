// What happens after a run: its log is replayed, and its failure is shrunk.
#include <csignal>
#include <filesystem>
#include <fstream>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "tests/support/manual.h"
#include "tests/tester/project.h"

namespace lockstep::tests {
namespace {

testing::AssertionResult EndAlike(const Completed& run, const Completed& replay) {
  return Says(replay, run.exit_code, {Lines(run.out).at(0) + "\n"});
}

TEST(Replay, EndsAsTheProgramDid) {
  const Project project(R"(chan bye; process P() { state Idle, Busy { x <= 5 }, Gone; init Idle;
      trans Idle -> Busy { sync ping?; assign x = 0; }, Busy -> Idle { guard x >= 2; sync pong!; },
      Busy -> Gone { sync bye!; }, Busy -> Busy { guard x >= 4; sync bye!; }; } system P;)",
                        std::string(kPingPong) + "[[output]]\nchannel = 'bye'\non = 'exit'");
  const std::string log = project.Path("log");
  for (const auto& [program, part] : std::vector<std::pair<Words, std::string>>{
           {Watchdog(3'000'000), "for 1s"},
           {Watchdog(1'000'000), "too early"},
           {Watchdog(7'000'000), "came 2ms later"},
           {Shell("sleep 9"), "gave none"},
           {Shell("read a; sleep 0.005; kill -SEGV $$"), "crashed"},
           {Shell("read a; echo what; sleep 9"), "matches no"},
           {Shell("read a"), "until it ended"},
           {Shell("exec <&-; sleep 9"), "could not give"},
           {Words{"--busy-limit", "50ms"} + Shell("read a; while :; do :; done"), "busy limit"},
           {Words{"--clock", "host", "--for", "100ms"} + Watchdog(3'000'000), ""}}) {
    const Completed run = project.Test(Words{"--log", log} + program);
    EXPECT_TRUE(Contains(run.out, part));
    EXPECT_TRUE(EndAlike(run, project.Replay(log))) << ReadFile(log);
  }
}

TEST(Replay, JudgesAgainWithAnotherModelOrAnEditedLog) {
  const Project project(Responder());
  const std::string log = project.Path("log");
  ASSERT_TRUE(Passes(project.Test(Words{"--log", log} + Watchdog(4'000'000))));
  EXPECT_TRUE(Fails(Project(Responder("x <= 3")).Replay(log),
                    {"pong came 1ms later", "The log's own verdict is pass."}));
  project.Write("edited", absl::StrReplaceAll(ReadFile(log), {{"output pong", "input ping"}}));
  EXPECT_TRUE(IsInconclusive(project.Replay(project.Path("edited")), {"the input ping came"}));
  EXPECT_TRUE(Says(project.Replay(log, {"--json"}), 0,
                   {R"({"verdict":"pass",)", R"("seed":1,)", R"("recorded_verdict":"pass")"}));
  EXPECT_TRUE(IsRefused(project.Replay(project.Path("none")), {"none: cannot read"}));
  EXPECT_TRUE(IsRefused(project.Replay(project.path()), {"Is a directory"}));
  EXPECT_TRUE(IsRefused(project.Replay(project.Path("spec.toml")), {"spec.toml:3: "}));
  EXPECT_TRUE(IsRefused(project.Replay(log, {"--junit", log}), {"overwrite"}));
}

// Version 0.1.0 wrote these. They tell how their runs ended only in the verdict's line.
TEST(Replay, ReadsTheLogsOfTheFirstRelease) {
  const std::string folder = DataPath("tests/tester/released");
  int logs = 0;
  for (const std::filesystem::path& log : std::filesystem::directory_iterator(folder)) {
    if (log.extension() != ".log") continue;
    ++logs;
    const std::string last = Lines(ReadFile(log)).back();
    const std::string verdict = last.substr(last.find(" verdict ") + 9);
    const std::string as_json =
        R"({"verdict":")" + verdict.substr(0, verdict.find(' ')) + R"(","reason":")" +
        absl::StrReplaceAll(verdict.substr(verdict.find(' ') + 1), {{"\"", "\\\""}});
    EXPECT_TRUE(
        Contains(Lockstep({"replay", folder + "/spec.toml", log, "--json"}).out, as_json + "\""));
  }
  EXPECT_GE(logs, 10);
}

TEST(Replay, NeedsNoMoreMemoryForALongerLog) {
  const Project project(Responder());
  const auto peak_kib = [&](int rounds) {
    std::ofstream log(project.Path("log"));
    for (int i = 0; i < rounds; ++i) log << i << " input ping\n" << i << ".003 output pong\n";
    log.close();
    const Completed outcome =
        Execute({"python3", "-S", "-c",
                 R"(import os, sys
print(os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], {}), 0)[2].ru_maxrss))",
                 LockstepPath(), "replay", project.Path("spec.toml"), project.Path("log")});
    EXPECT_TRUE(Says(outcome, 0, {"PASS", std::to_string(rounds) + " outputs"}));
    return std::stol(Lines(outcome.out).back());
  };
  const long small = peak_kib(100);
  EXPECT_LT(peak_kib(200'000), small + 1024);
}

TEST(Log, IsWholeAfterCtrlCOrAKill) {
  for (const int signal_number : {SIGINT, SIGKILL}) {
    const Project project(Responder());
    const std::string log = project.Path("log");
    Process tester(project.Command(Words{"--for", "999h", "--speed", "1", "--log", log} +
                                   Watchdog(3'000'000)));
    ASSERT_TRUE(tester.Await([&] { return Lines(ReadFile(log)).size() > 20; }));
    kill(tester.pid(), signal_number);
    const Completed outcome = tester.Wait();
    EXPECT_TRUE(ExitedWith(outcome, 128 + signal_number));
    EXPECT_TRUE(absl::EndsWith(ReadFile(log), "\n"));
    if (signal_number == SIGKILL) {
      EXPECT_TRUE(Says(project.Replay(log), 0, {"where the log ends without a verdict"}));
      continue;
    }
    EXPECT_TRUE(Contains(outcome.out, "the test was stopped by SIGINT"));
    EXPECT_TRUE(IsInconclusive(project.Replay(log), {Lines(outcome.out).at(0)}));
    EXPECT_TRUE(tester.Session().empty());
  }
}

TEST(Manual, ReplaysAsShown) {
  EXPECT_TRUE(WorksAsShown(ReadFile(DataPath("docs/replay.md")), Scratch()));
}

std::string LastCommand(const Completed& outcome) {
  const std::string last = Lines(outcome.out).back();
  return last.substr(last.find(": ") + 2);
}

// It crashes at a 7 that comes at any time after a 3.
class Shrinking : public testing::Test {
 protected:
  Completed Test(const Words& flags, const std::string& before = ":") const {
    return Execute(project_.Command(flags + Program(before)), {.directory = project_.path()});
  }

  static Words Program(const std::string& before) {
    return Shell(before + "; while read _ v; do [ $v = 3 ] && armed=1;" +
                 "[ $v$armed = 71 ] && kill -SEGV $$; done");
  }

  const Project project_{
      "int[0,20] v;" + std::string(kChaos),
      "[[input]]\nchannel = 'ping'\nvalues = ['v']\n[[output]]\nchannel = 'pong'"};
};

TEST_F(Shrinking, FindsTheShortestRunAndACommandThatRepeatsIt) {
  const Completed plain = Test({"--no-shrink", "--log", "plain.log"});
  const Completed outcome = Test({"--log", "shrunk.log"});
  ASSERT_TRUE(Fails(outcome, {Lines(plain.out).at(0), "\nShrunk to 2 inputs in ",
                              "  0s  input   ping(3)\n  0s  input   ping(7)\n",
                              "A rerun repeated the shrunk run exactly.",
                              " --inputs '0s ping(3); +0s ping(7)' -- sh "}));
  EXPECT_FALSE(Contains(plain.out, "hrunk"));
  EXPECT_EQ(ReadFile(project_.Path("shrunk.log")), ReadFile(project_.Path("plain.log")));

  const Completed again = Execute({"sh", "-c", LastCommand(outcome)});
  EXPECT_TRUE(Fails(again, {"FAIL: at 0s the program crashed", "\n2 inputs and 0 outputs"}));
  EXPECT_FALSE(Contains(again.out, "hrunk"));
  EXPECT_TRUE(Says(Test({"--json"}), 1,
                   {R"("shrunk":{"stop":"done",)", R"("original_repeated":true,)",
                    R"j("input_list":"0s ping(3); +0s ping(7)")j", R"("repeated":true}})"}));
}

TEST_F(Shrinking, IsOffInRealTimeUnlessAskedFor) {
  EXPECT_FALSE(Contains(Test({"--speed", "1000"}).out, "hrunk"));
  EXPECT_TRUE(Fails(Test({"--speed", "1000", "--shrink"}), {"Shrunk to 2 inputs"}));
  EXPECT_TRUE(Fails(Test({"--shrink-for", "0s"}), {"Not shrunk: ", "budget"}));
}

TEST_F(Shrinking, SaysWhenTheProgramIsFlaky) {
  EXPECT_TRUE(Fails(Test({}, "[ -e once ] && exec cat >/dev/null; : >once"),
                    {"Not shrunk: the failure did not repeat in 3 reruns"}));
  EXPECT_TRUE(Fails(Test({"--inputs", "1ms ping(3); +1ms ping(7)", "--shrink"},
                         "[ -e b ] && exec cat >/dev/null; [ -e a ] && : >b; : >a"),
                    {"Shrunk to ", "A rerun did not repeat the shrunk run"}));
}

TEST_F(Shrinking, KeepsToTheSameKindOfFailure) {
  EXPECT_TRUE(Fails(Test({}, "read _ v; [ $v = 3 ] && exit 5"),
                    {"Shrunk to 3 inputs", "  FAIL: at 0s the program crashed"}));
}

TEST_F(Shrinking, KeepsTheBestSoFarAtCtrlC) {
  const std::string hang = "[ -e b ] && : >c && while :; do :; done; [ -e a ] && : >b; : >a";
  Process tester(project_.Command(Words{"--busy-limit", "never"} + Program(hang)),
                 {.directory = project_.path()});
  ASSERT_TRUE(tester.Await([&] { return std::filesystem::exists(project_.Path("c")); }));
  EXPECT_TRUE(Contains(tester.Out(), "FAIL: "));
  kill(tester.pid(), SIGINT);
  EXPECT_TRUE(Says(tester.Wait(), 128 + SIGINT, {"until interrupted", "To repeat the shrunk run"}));
  EXPECT_TRUE(tester.Session().empty());
}

TEST(Inputs, GoIntoAFileWhenTheyAreTooManyToType) {
  const Project project(kChaos);
  const std::string after_150 =  // Only its first two runs fail, which keeps the search short.
      "[ -e b ] && exit; [ -e a ] && : >b; : >a; for i in $(seq 150); do read a; done; exit 1";
  const Options here = {.directory = project.path(), .environment = {"TMPDIR=" + project.path()}};
  const Completed outcome =
      Execute(project.Command(Words{"--for", "1h", "--shrink-for", "1s"} + Shell(after_150)), here);
  ASSERT_TRUE(Fails(outcome, {"Shrunk to 150 inputs", "(110 earlier events)", " --inputs-from "}));
  EXPECT_TRUE(Fails(Execute({"sh", "-c", "rm a b; " + LastCommand(outcome)}, here),
                    {Lines(outcome.out).at(0)}));
}

TEST(Inputs, FromALogRepeatItsRun) {
  const Project project(Responder());
  const std::string first = project.Path("first");
  const std::string second = project.Path("second");
  const Words program = Watchdog(3'000'000);
  ASSERT_TRUE(Passes(project.Test(Words{"--log", first} + program)));
  ASSERT_TRUE(Passes(project.Test(Words{"--inputs-from", first, "--log", second} + program)));
  EXPECT_EQ(ReadFile(second), ReadFile(first));
  EXPECT_TRUE(IsRefused(project.Test(Words{"--inputs-from", first, "--log", first} + program),
                        {"overwrite"}));
  EXPECT_TRUE(IsRefused(project.Test(Words{"--inputs", "1s pong"} + program),
                        {"--inputs: in '1s pong'", "an output"}));
  EXPECT_TRUE(IsInconclusive(project.Test(Words{"--inputs", "2s ping"} + program),
                             {"input 1 of the list"}));
}

}  // namespace
}  // namespace lockstep::tests
