// From outside, a `lockstep` that has moved into a pid namespace looks as any other does.
#include <csignal>

#include "tests/support/confined.h"
#include "tests/support/support.h"

namespace lockstep::tests {
namespace {

class StandIn : public testing::TestWithParam<bool> {
 protected:
  Words Seeded(const Words& command, const Words& flags = {}) const {
    return Words{copies_.lockstep(), "run", "--seed", "1"} + flags + Words{"--"} + command;
  }

  // The process of the session that has this name.
  static pid_t Find(const Process& world, const std::string& name) {
    for (const pid_t pid : world.Session()) {
      if (ReadFile("/proc/" + std::to_string(pid) + "/comm") == name + "\n") return pid;
    }
    return 0;
  }

  static bool IsStopped(pid_t pid) {
    return ReadFile("/proc/" + std::to_string(pid) + "/stat").find(") T ") != std::string::npos;
  }

  PublicCopies copies_;
  Options options_ = {.directory = "/", .before_exec = GetParam() ? BecomeOrdinaryUser : [] {}};
  Words sleeper_ = Seeded({"sh", "-c", "echo $PPID; exec sleep infinity"});
};

TEST_P(StandIn, PassesOnTheExitCode) {
  EXPECT_TRUE(Says(Execute(Seeded({"sh", "-c", "echo parent $PPID; exit 7"}), options_), 7,
                   {"parent 2\n"}));
}

TEST_P(StandIn, DiesOfWhatTheDaemonDiesOf) {
  const Words killer = Seeded({"sh", "-c", "echo parent $PPID; kill -ALRM $PPID; sleep infinity"});
  const Words judge = {"python3", "-c",
                       "import subprocess, sys; print(subprocess.call(sys.argv[1:]))"};
  EXPECT_TRUE(Says(Execute(judge + killer, options_), 0, {"parent 2\n-14\n"}));
}

TEST_P(StandIn, PassesOnOnlyTheSignalsThatTheDaemonHasNotGot) {
  const Words counter = {copies_.Add(DataPath("tests/ids/teller")), "Signals", "virtual"};
  Process world(Seeded(counter), options_);
  ASSERT_TRUE(world.AwaitOut("1"));
  ASSERT_NE(Find(world, "world-init"), 0);
  usleep(200'000);  // Time for a copy to arrive.
  kill(world.pid(), SIGUSR2);
  ASSERT_TRUE(world.AwaitOut("2"));
  kill(world.pid(), SIGUSR1);
  ASSERT_TRUE(world.AwaitOut("21"));
  kill(world.pid(), SIGTERM);
  const Completed outcome = world.Wait();
  EXPECT_TRUE(ExitedWith(outcome, 128 + SIGTERM));
  EXPECT_EQ(outcome.out, "121");
  EXPECT_EQ(world.Session(), std::vector<pid_t>{});
}

// The kernel stops no orphaned group, so a shell gives it a group of its own.
TEST_P(StandIn, StopsAndContinuesWithTheDaemon) {
  const Process shell(
      Words{"bash", "-c", "set -m; \"$@\" & echo $! >&2; exec sleep 60", "-"} + sleeper_, options_);
  ASSERT_TRUE(shell.AwaitOut("2\n") && shell.AwaitErr("\n"));
  const pid_t stand_in = std::stoi(shell.Err());
  const pid_t daemon = *subprocess::StatusField(Find(shell, "world-guardian"), "PPid");
  for (const pid_t target : {stand_in, -stand_in}) {
    kill(target, SIGTSTP);
    ASSERT_TRUE(shell.Await([&] { return IsStopped(stand_in) && IsStopped(daemon); }));
    kill(target, SIGCONT);
    ASSERT_TRUE(shell.Await([&] { return !IsStopped(stand_in) && !IsStopped(daemon); }));
  }
}

TEST_P(StandIn, TakesTheWorldAlongIfItIsKilled) {
  Process world(sleeper_, options_);
  ASSERT_TRUE(world.AwaitOut("2\n"));
  kill(world.pid(), SIGKILL);
  world.Wait();
  for (int naps = 0; naps < 1000 && !world.Session().empty(); ++naps) usleep(10'000);
  EXPECT_EQ(world.Session(), std::vector<pid_t>{});
}

TEST_P(StandIn, HoldsNoPipeOpen) {
  const Words closer = Seeded({"sh", "-c", "echo $PPID; exec sleep infinity >&-"});
  const Process shell(Words{"sh", "-c", "\"$@\" | { cat; echo closed; }", "-"} + closer, options_);
  EXPECT_TRUE(shell.AwaitOut("2\nclosed\n"));
}

TEST_P(StandIn, StatusTakesAndGivesOurIds) {
  const Process world(sleeper_, options_);
  const std::string own = std::to_string(world.pid());
  const auto sleeps = [&] { return Says(Lockstep({"status", own}), 0, {"pause"}); };
  ASSERT_TRUE(world.AwaitOut("2\n") && world.Await([&] { return bool{sleeps()}; }));
  const std::string sleep = std::to_string(Find(world, "sleep"));
  for (const Words& which : {Words{own}, Words{sleep}, Words{}}) {
    EXPECT_TRUE(Says(Execute(Words{copies_.lockstep(), "status"} + which, options_), 0,
                     {"World " + own + " at", sleep + "  sleep"}));
  }
  const Words inside =
      Seeded({"sh", "-c", "sleep 2h & sleep 1; \"$0\" status", copies_.lockstep()});
  EXPECT_TRUE(Says(Execute(inside, options_), 0, {"World 2 at", "sleep"}));
}

TEST_P(StandIn, TheDebuggerIsGivenOurId) {
  const Process world(Seeded({"sleep", "1"}, {"--debug", "sleep"}), options_);
  ASSERT_TRUE(world.AwaitErr("\n"));
  ASSERT_NE(Find(world, "world-init"), 0);
  EXPECT_TRUE(Contains(world.Err(), "gdb -p " + std::to_string(Find(world, "sleep")) + " "));
}

INSTANTIATE_TEST_SUITE_P(Users, StandIn, testing::Bool(),
                         [](const auto& info) { return info.param ? "Ordinary" : "AsWeAre"; });

}  // namespace
}  // namespace lockstep::tests
