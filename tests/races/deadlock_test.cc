// A deadlock is told with who waits for what, and a wait that the outside could end is none.
#include <csignal>

#include "tests/races/commands.h"

namespace lockstep::tests {
namespace {

Completed Stuck(const std::string& way, const Words& flags = {"--races"}) {
  const Scratch folder;
  return Execute(InWorld({Program("stuck"), way}, flags), {.directory = folder.path()});
}

TEST(Deadlock, NamesEachMutexItsHolderAndTheFunction) {
  EXPECT_TRUE(
      Mentions(Execute(InWorld({Program("lock_order"), "racy"}, {"--races", "--runs", "200"})), 1,
               {"lockstep: deadlock at 0s:\n",
                "thread 1 (lock_order) waits for the mutex locks+40, which thread 2 holds\n"
                "    at pthread_mutex_lock in Transfer",
                "thread 2 (lock_order) waits for the mutex locks, which thread 1 holds\n"}));
}

TEST(Deadlock, NamesEveryKindOfWait) {
  for (const auto& [way, parts] : std::vector<std::pair<std::string, Words>>{
           {"condition", {"the condition variable shop::restocked\n", " in shop::AwaitStock"}},
           {"abandoned", {"the mutex shop::till, whose holder has ended"}},
           {"semaphore", {"the semaphore shop::baskets\n    at sem_wait"}},
           {"rwlock", {"the read-write lock shop::prices\n"}},
           {"pipe", {"the pipe on descriptor ", "(its other end is with thread 1)", "at read"}},
           {"child", {"thread 1 (stuck) waits for a child (thread 2)"}},
           {"pipe-in-set", {"the pipe on descriptor ", "at epoll_wait"}},
           {"signal", {"waits for a signal\n    at pause"}}}) {
    EXPECT_TRUE(Mentions(Stuck(way), 1, parts + Words{"deadlock"})) << way;
  }
}

TEST(Deadlock, EndsARunOfASearchWithoutRaces) {
  EXPECT_TRUE(Mentions(Stuck("condition", {"--runs", "2"}), 1, {"ended in a deadlock"}));
}

TEST(Deadlock, IsNoneIfTheOutsideCouldEndAWait) {
  for (const std::string way : {"socket", "socket-in-set", "file-semaphore"}) {
    const Completed outcome = Stuck(way, {"--races", "--until", "1h"});
    EXPECT_TRUE(ExitedWith(outcome, 124)) << way;
    EXPECT_EQ(outcome.err, "");
  }
  for (const std::string speed : {"", "--speed max"}) {
    const std::string command =
        LockstepPath() + " run --races " + speed + " -- " + Program("stuck");
    const Completed outcome = Execute({"sh", "-c", "(sleep 0.5; echo) | " + command + " input"});
    EXPECT_TRUE(ExitedWith(outcome, 0));
    EXPECT_FALSE(Contains(outcome.err, "deadlock"));
  }
}

TEST(Deadlock, InAPlainRunGetsOneNoticeAndAwaitsASignal) {
  Process sleeper(InWorld({Program("stuck"), "signal"}));
  Process stuck(InWorld({Program("stuck"), "condition"}));
  ASSERT_TRUE(stuck.AwaitErr("shop::AwaitStock"));
  const std::string notice = stuck.Err();
  EXPECT_TRUE(
      notice.starts_with("lockstep: deadlock at 0s, unless a signal comes from outside:\n"));
  sleep(2);
  for (Process* each : {&sleeper, &stuck}) {
    kill(each->pid(), SIGTERM);
    const Completed outcome = each->Wait();
    EXPECT_TRUE(ExitedWith(outcome, 128 + SIGTERM));
    EXPECT_EQ(outcome.err, each == &stuck ? notice : "");
  }
}

TEST(Locks, OfEveryKindStillExclude) {
  EXPECT_TRUE(Says(Stuck("every-lock", {"--races", "--runs", "100"}), 0, {"PASS"}));
}

TEST(Locks, AreHookedOnlyUnderRaces) {
  const std::string hooks = "grep -o 'liblockstep-[lr][a-z]*' /proc/self/maps | uniq";
  EXPECT_TRUE(Says(Shell({"--seed", "1"}, hooks), 0, {"liblockstep-libc\n"}));
  EXPECT_TRUE(Says(Shell({"--races"}, hooks), 0, {"liblockstep-races\n"}));
}

}  // namespace
}  // namespace lockstep::tests
