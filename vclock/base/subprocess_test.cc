#include "vclock/base/subprocess.h"

#include <sys/prctl.h>
#include <sys/wait.h>

#include <atomic>
#include <csignal>
#include <thread>

#include "gtest/gtest.h"

namespace lockstep::subprocess {
namespace {

Completed Shell(const std::string& script, const Options& options = {}) {
  return Run({"sh", "-c", script}, options);
}

TEST(Subprocess, PassesInputAndCollectsBothStreams) {
  const Completed outcome = Shell("cat; echo $WORD $PWD >&2; exit 3",
                                  {.input = "in", .directory = "/usr", .environment = {"WORD=x"}});
  EXPECT_EQ(outcome.exit_code, 3);
  EXPECT_EQ(outcome.out, "in");
  EXPECT_EQ(outcome.err, "x /usr\n");
}

TEST(Subprocess, ReportsASignalAsAShellDoes) {
  EXPECT_EQ(Shell("kill -INT $$").exit_code, 128 + SIGINT);
}

TEST(Subprocess, KillsAtTheLimit) {
  EXPECT_EQ(Shell("sleep 600", {.limit_seconds = 0.05}).exit_code, -1);
}

TEST(Subprocess, SeesWhatTheCommandLeftBehind) {
  Process process({"sh", "-c", "sleep 600 & echo $!"});
  const pid_t orphan = std::stoi(process.Wait().out);
  EXPECT_EQ(process.Session(), std::vector<pid_t>{orphan});
}

TEST(Subprocess, DoesNotTakeAZombieThatIsBeingReapedForAlive) {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  Process process({"sh", "-c", "for i in $(seq 200); do sleep 600 & done"});
  process.Wait();
  const std::vector<pid_t> orphans = process.Session();
  EXPECT_EQ(orphans.size(), 200);
  for (const pid_t orphan : orphans) {
    siginfo_t ended;
    kill(orphan, SIGKILL);
    waitid(P_PID, orphan, &ended, WEXITED | WNOWAIT);
  }
  std::atomic<bool> reaped = false;
  std::thread reaper([&] {
    for (const pid_t orphan : orphans) {
      usleep(500);
      waitpid(orphan, nullptr, 0);
    }
    reaped = true;
  });
  size_t alive = 0;
  while (!reaped) alive += process.Session().size();
  reaper.join();
  prctl(PR_SET_CHILD_SUBREAPER, 0);
  EXPECT_EQ(alive, 0);
}

TEST(Subprocess, StopsAwaitingWhenTheCommandEnds) {
  const Process process({"echo", "this"});
  EXPECT_TRUE(process.Await([&] { return process.Out() == "this\n"; }));
  EXPECT_FALSE(process.Await([&] { return process.Out() == "that\n"; }));
}

}  // namespace
}  // namespace lockstep::subprocess
