// No false timeout, early wake or hang in random graphs (see graphs.c), whatever else is running.
#include <sched.h>

#include <algorithm>
#include <cstdlib>
#include <list>

#include "tests/support/support.h"

namespace lockstep::tests {
namespace {

// Each test has its own plans, and LOCKSTEP_SEED moves them all.
void CheckGraphs(long seed, long short_form_waits, const Words& flags,
                 long long_form_waits = 1'000'000) {
  if (const char* shift = std::getenv("LOCKSTEP_SEED")) seed += 100 * std::atol(shift);
  const Words plan = {"SEED=" + std::to_string(seed),
                      "WAITS=" + std::to_string(LongForm() ? long_form_waits : short_form_waits)};
  const Words graphs = {DataPath("tests/stress/graphs"), "Graphs", "virtual"};
  const Words command =
      Words{"env"} + plan + InWorld(graphs, flags + Words{"--seed", std::to_string(seed)});
  SCOPED_TRACE(testing::PrintToString(command));
  Completed outcome = Execute(command, {.limit_seconds = LongForm() ? 3600.0 : 120.0});
  if (std::ranges::count(flags, "--cpus") > 0) {
    EXPECT_TRUE(SaidOnce(outcome, {"may not repeat", "--cpus"}));
    outcome.err.clear();
  }
  EXPECT_TRUE(Printed(outcome, "ok\n"));
}

int Cpus() {
  cpu_set_t ours;
  sched_getaffinity(0, sizeof ours, &ours);
  return CPU_COUNT(&ours);
}

// A hog for each CPU, a neighbour that does nothing but fork, and one that keeps the kernel's
// worker threads, which also carry a pty's data, busy with the disk.
std::list<Process> Neighbours(const Scratch& scratch) {
  std::list<Process> neighbours;
  for (int i = 0; i < Cpus(); ++i)
    neighbours.emplace_back(Words{"sh", "-c", "while :; do :; done"});
  neighbours.emplace_back(Words{"sh", "-c", "while :; do (:); done"});
  neighbours.emplace_back(
      Words{"sh", "-c",
            "while dd if=/dev/zero of=\"$0\" bs=1M count=20 conv=fsync 2>/dev/null; do :; done",
            scratch.Path("filler")});
  return neighbours;
}

TEST(Stress, Alone) { CheckGraphs(1, 50'000, {}); }
TEST(Stress, CheckingShortcuts) { CheckGraphs(2, 30'000, {"--check-shortcuts"}); }

TEST(Stress, BesideNeighbours) {
  const Scratch scratch;
  const auto neighbours = Neighbours(scratch);
  CheckGraphs(3, 15'000, {});
}

TEST(Stress, BesideANeighbourThatWakesOften) {
  cpu_set_t ours;
  sched_getaffinity(0, sizeof ours, &ours);
  cpu_set_t one = {};
  CPU_SET(sched_getcpu(), &one);
  ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
  const Process neighbour({DataPath("tests/stress/restless")});
  CheckGraphs(6, 40'000, {}, 10'000'000);
  sched_setaffinity(0, sizeof ours, &ours);
}

TEST(Stress, OnTwoCpus) {
  if (Cpus() < 2) GTEST_SKIP() << "this machine has one CPU";
  CheckGraphs(4, 10'000, {"--cpus", "2"});
}

TEST(Stress, OnTwoCpusBesideNeighboursCheckingShortcuts) {
  if (Cpus() < 2) GTEST_SKIP() << "this machine has one CPU";
  const Scratch scratch;
  const auto neighbours = Neighbours(scratch);
  CheckGraphs(5, 5'000, {"--cpus", "2", "--check-shortcuts"});
}

}  // namespace
}  // namespace lockstep::tests
