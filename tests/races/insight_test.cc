// --check-repeat, the threads in --stats, the race demo, and --races under the tester.
#include "tests/races/commands.h"

namespace lockstep::tests {
namespace {

const Words kCheck = {"--check-repeat"};

TEST(CheckRepeat, ShowsTheOutputOnceAndEndsAsTheCommandDid) {
  const Completed outcome = Shell(
      kCheck, "cat; sleep 1 & od -N8 /dev/urandom >&1 | date +%N; wait; exit 3", {.input = "in\n"});
  EXPECT_TRUE(ExitedWith(outcome, 3));
  EXPECT_EQ(outcome.out, "in\n000000000\n");
  EXPECT_TRUE(SaidOnce(outcome, {"two runs with seed 1 were the same"}));
}

TEST(CheckRepeat, ComparesMoreTurnsThanItsLogHolds) {
  const Scratch folder;
  const Words naps = {Program("stuck"), "naps"};
  EXPECT_TRUE(Mentions(Execute(InWorld(naps, kCheck), {.directory = folder.path()}), 1,
                       {"differ", "in turn 10001\n", "first:  the run ends",
                        "second: at 10s, thread 1 (stuck) runs until clock_nanosleep"}));
}

TEST(CheckRepeat, NamesTheFirstLineThatDiffers) {
  const Scratch folder;
  EXPECT_TRUE(Mentions(
      Shell(kCheck, "echo same; echo x >>seen; wc -l <seen", {.directory = folder.path()}), 1,
      {"in line 2 of standard output\n    first:  1\n    second: 2\n",
       "a file that the first run has changed"}));
}

TEST(CheckRepeat, NamesTheCauseThatTheWorldKnows) {
  EXPECT_TRUE(Mentions(Shell(kCheck + Words{"--busy-limit", "50ms"},
                             "(while :; do :; done) & sleep 0.2; cat /proc/$!/schedstat"),
                       1, {"differ", "The cause: ", "past the busy limit"}));
}

TEST(CheckRepeat, DoesNotWaitForAnInputThatStaysSilent) {
  const Scratch folder;
  const std::string script =
      "mkfifo silent; " + LockstepPath() + " run --check-repeat -- cat <>silent";
  EXPECT_TRUE(Mentions(Execute({"sh", "-c", script}, {.directory = folder.path()}), 0,
                       {"standard input has been silent", "were the same"}));
}

TEST(Stats, PutTheBusiestThreadFirst) {
  const Completed outcome = Shell({"--stats"},
                                  "sleep 1h & head -c 100000000 /dev/zero >/dev/null; "
                                  "awk 'BEGIN { while (i++ < 10000000); }'; wait");
  const Words lines = Lines(outcome.err);
  ASSERT_GE(lines.size(), 5U) << outcome;
  EXPECT_TRUE(lines[0].starts_with("lockstep: virtual 3600.000000000 s, real "));
  EXPECT_TRUE(Contains(lines[1], "%  thread 4 (awk), in "));
  double sum = 0;
  for (size_t i = 1; i < lines.size(); ++i) sum += std::stod(lines[i]);
  EXPECT_NEAR(sum, std::stod(lines[0].substr(lines[0].find("real ") + 5)), 0.05) << outcome;
}

TEST(Stats, SumUpTheLesserThreads) {
  EXPECT_TRUE(Mentions(Shell({"--stats"}, "for i in 1 2 3 4 5 6 7 8 9; do sleep 1; done"), 0,
                       {"%  2 other threads\n"}));
}

TEST(RaceDemo, ShowsARaceADeadlockAndTheCure) {
  EXPECT_TRUE(
      Says(Lockstep({"demo", "race"}), 1,
           {"It exited with status 0", "Alice has -", "FAIL", " gives way at ", " in Covers"}));
  EXPECT_TRUE(Mentions(Lockstep({"demo", "race", "--scenario", "deadlock"}), 1,
                       {"waits for the mutex alice, which thread", "at pthread_join in main"}));
  EXPECT_TRUE(Says(Lockstep({"demo", "race", "--scenario", "fixed"}), 0, {"PASS", "200 seeds"}));
  EXPECT_TRUE(Mentions(Lockstep({"demo", "race", "--json"}), 2, {"not --json"}));
}

TEST(Tester, FindsARaceAndKeepsTheFlagInItsCommands) {
  const Scratch folder;
  folder.Write("model.xta",
               "chan done; process P() { state A; init A; trans A -> A { sync done!; }; }\n"
               "process E() { state A; init A; trans A -> A { sync done?; }; }\n"
               "system P, E;\n");
  folder.Write("spec.toml",
               "model = 'model.xta'\nduration = '2s'\nunit = '1ms'\n"
               "[sut]\ncommand = ['sh', '-c', '" +
                   Program("lost_update") +
                   " racy && echo done && exec sleep 1h']\n"
                   "[[output]]\nchannel = 'done'\n");
  const Options there = {.directory = folder.path()};
  EXPECT_TRUE(Says(Lockstep({"test", "spec.toml", "--runs", "60"}, there), 0, {"PASS"}));
  EXPECT_TRUE(Says(Lockstep({"test", "spec.toml", "--races", "--runs", "60"}, there), 1,
                   {"FAIL", " --races\n"}));
}

}  // namespace
}  // namespace lockstep::tests
