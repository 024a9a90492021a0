#include "vclock/base/subprocess.h"

#include <csignal>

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

TEST(Subprocess, StopsAwaitingWhenTheCommandEnds) {
  const Process process({"echo", "this"});
  EXPECT_TRUE(process.AwaitOut("this"));
  EXPECT_FALSE(process.AwaitOut("that"));
}

}  // namespace
}  // namespace lockstep::subprocess
