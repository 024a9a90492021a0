// Ctrl-C and SIGTERM, in the middle of work that would otherwise never end.
#include <unistd.h>

#include <csignal>

#include "tests/outputs/workbench.h"

namespace lockstep::tests {
namespace {

// Sends the signal once the command has made the file `started`.
Completed Interrupt(const Workbench& bench, const std::string& words, int signal) {
  Process process(bench.Script("exec lockstep " + words), bench.Here());
  EXPECT_TRUE(process.Await([&] { return bench.Has("started"); })) << process.Err();
  usleep(300'000);  // Lets it get from there into its computation.
  kill(process.pid(), signal);
  const Completed outcome = process.Wait();
  EXPECT_TRUE(ExitedWith(outcome, 128 + signal));
  EXPECT_EQ(process.Session(), std::vector<pid_t>());
  EXPECT_TRUE(bench.LeftNoScratch());
  return outcome;
}

// It leaves a file in its scratch folder, and a child.
constexpr char kUntidy[] =
    " -- sh -c 'mkdir -p {dir}/a/b; sleep 99 & echo >started; cat >/dev/null'";

TEST(CtrlC, EndsTheTestersComputationWithAReport) {
  const Workbench bench;
  bench.Write("model.xta", kEndlessModel);
  const Completed outcome =
      Interrupt(bench, std::string("test spec.toml --junit j") + kUntidy, SIGINT);
  EXPECT_TRUE(outcome.out.starts_with("INCONCLUSIVE: ")) << outcome;
  EXPECT_TRUE(Contains(bench.Read("j"), R"(errors="1")"));
}

TEST(CtrlC, EndsTheWorkersComputationsWithASummary) {
  const Workbench bench;
  bench.Write("model.xta", kEndlessModel);
  const Completed outcome =
      Interrupt(bench, std::string("test spec.toml --runs 5 --jobs 2") + kUntidy, SIGTERM);
  EXPECT_TRUE(Contains(outcome.out, "interrupted with 5 runs to go"));
}

TEST(CtrlC, EndsAReportThatNobodyReads) {
  const Workbench bench;
  ASSERT_TRUE(Printed(bench.Run("mkfifo fifo"), ""));
  Interrupt(bench, "test spec.toml --junit fifo -- sh -c 'echo >started; exec ./program'", SIGINT);
}

// The pipe that the text goes to is full.
TEST(CtrlC, KeepsTheFilesOfAFailureWhoseTextNobodyReads) {
  const Workbench bench;
  Process process(bench.Script("mkfifo fifo; exec 3<>fifo; dd if=/dev/zero of=fifo oflag=nonblock; "
                               "exec lockstep test spec.toml --no-shrink --log l --junit j "
                               "--report r -- false >fifo"),
                  bench.Here());
  ASSERT_TRUE(process.Await([&] { return bench.Read("l").find("verdict") != std::string::npos; }));
  usleep(300'000);  // Lets it get from its log to its text.
  kill(process.pid(), SIGINT);
  EXPECT_TRUE(ExitedWith(process.Wait(), 128 + SIGINT));
  EXPECT_TRUE(Contains(bench.Read("j"), R"(failures="1")"));
  EXPECT_TRUE(bench.Has("r"));
}

TEST(CtrlC, EndsTheWaitForAnOutputsReader) {
  for (const std::string words : {"run --trace fifo -- true", "test spec.toml --log fifo",
                                  "test spec.toml --runs 1 --log fifo", "net net.toml --pcap fifo",
                                  "net net.toml --transcript fifo"}) {
    const Workbench bench;
    ASSERT_TRUE(Printed(bench.Run("mkfifo fifo"), ""));
    Interrupt(bench, words + " 3>started", SIGTERM);
  }
}

// The first command fills the pipe, and nobody empties it.
TEST(CtrlC, EndsATraceWhoseReaderHasStopped) {
  const Workbench bench;
  Interrupt(bench,
            "run --trace fifo -- sh -c 'dd if=/dev/zero of=fifo oflag=nonblock; echo >started; "
            "while sleep 1; do :; done' $(mkfifo fifo) 3<>fifo",
            SIGTERM);
}

TEST(CtrlC, EndsACommandThatWaitsForItsInput) {
  for (const std::string words :
       {"tron -I TraceAdapter fifo", "check fifo", "test fifo", "verify fifo"}) {
    const Workbench bench;
    ASSERT_TRUE(Printed(bench.Run("mkfifo fifo"), ""));
    const Process writer(bench.Script("exec 3>fifo; echo >started; exec sleep 99"), bench.Here());
    Interrupt(bench, words, SIGTERM);
  }
}

}  // namespace
}  // namespace lockstep::tests
