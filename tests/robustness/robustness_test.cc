// Worlds survive the death of any member, end with their daemon, and keep to themselves.
#include <unistd.h>

#include <csignal>
#include <list>
#include <random>

#include "tests/support/confined.h"
#include "tests/support/support.h"

namespace lockstep::tests {
namespace {

Words Victims(const std::string& name) {
  return {DataPath("tests/robustness/victims"), name, "virtual"};
}

bool IsVictim(pid_t pid) {
  const std::string name = ReadFile("/proc/" + std::to_string(pid) + "/comm");
  return name == "victims\n" || name == "true\n";
}

void CheckKillsAtRandomMoments(const Words& flags) {
  Process world(InWorld(Victims("ReplaceTheKilled"), flags));
  ASSERT_TRUE(world.AwaitOut("\n"));
  const pid_t supervisor = std::stoi(world.Out());
  std::minstd_rand random;
  world.Await([&] {
    const std::vector<pid_t> members = world.Session();
    const pid_t chosen = members.empty() ? supervisor : members[random() % members.size()];
    if (chosen != supervisor && IsVictim(chosen)) kill(chosen, SIGKILL);
    return false;
  });
  EXPECT_TRUE(Printed(world.Wait(), std::to_string(supervisor) + "\n"));
}

TEST(Sigkill, NeverWedgesTheClock) { CheckKillsAtRandomMoments({}); }
TEST(Sigkill, NeverWedgesItOnAllCpus) { CheckKillsAtRandomMoments({"--cpus", "all"}); }

TEST(Sigkill, OfTheDaemonEndsTheWorldWithAMessage) {
  Process world(InWorld(Victims("WaitInEveryWay")));
  ASSERT_TRUE(world.AwaitOut("ready"));
  kill(world.pid(), SIGKILL);
  for (int tries = 0; tries < 2000 && !world.Session().empty(); ++tries) usleep(10'000);
  EXPECT_EQ(world.Session(), std::vector<pid_t>{});
  EXPECT_TRUE(Contains(world.Err(), "lockstep: the clock daemon has died"));
}

TEST(Worlds, TenAtOnceKeepTheirOwnTime) {
  const std::string script = "for i in $(seq 50); do sleep $0 | cat; done; date -u +%Y-%H:%M:%S.%N";
  std::list<Process> worlds;
  for (int i = 0; i < 10; ++i) {
    const std::string digit = std::to_string(i);
    worlds.emplace_back(InWorld({"sh", "-c", script, std::to_string(72 * i)},
                                {"--start", "203" + digit + "-01-01"}));
  }
  for (int i = 0; Process & world : worlds) {
    const std::string digit = std::to_string(i++);
    EXPECT_TRUE(Printed(world.Wait(), "203" + digit + "-0" + digit + ":00:00.000000000\n"));
  }
}

// The page is larger than these limits, and an ordinary user cannot lift them.
TEST(Worlds, RunBelowALimitOnTheSizeOfFiles) {
  const PublicCopies copies;
  for (const std::string blocks : {"0", "10000"}) {
    const std::string inside = "sleep 1h; ulimit -f; date -u +%R; $0 status $$ | grep -c ^World";
    const std::string script = "(ulimit -f $1; $0 run --start 2030-01-01 -- sh -c \"$2\" $0) | cat";
    const Completed outcome = Execute({"sh", "-c", script, copies.lockstep(), blocks, inside},
                                      {.before_exec = BecomeOrdinaryUser});
    EXPECT_TRUE(Printed(outcome, blocks + "\n01:00\n1\n"));
  }
}

// Memory with no name can be reached only through /proc, which the kernel keeps to the owner.
TEST(Worlds, SharedMemoryHasNoNameThatOthersCouldOpen) {
  const Completed outcome = Execute(InWorld({"grep", " rw-s ", "/proc/self/maps"}));
  ASSERT_TRUE(ExitedWith(outcome, 0));
  for (const std::string& mapping : Lines(outcome.out)) {
    EXPECT_TRUE(mapping.ends_with("(deleted)")) << mapping;
    EXPECT_FALSE(Contains(mapping, "/SYSV"));
  }
}

}  // namespace
}  // namespace lockstep::tests
