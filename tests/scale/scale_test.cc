// Crowds and long runs, with the usual limit of 1,024 descriptors.
#include <sys/resource.h>
#include <sys/sysinfo.h>

#include "tests/support/support.h"

namespace lockstep::tests {
namespace {

// Creating a crowd is one long computation, which a slow machine must not turn into a notice.
Completed Crowd(const std::string& name, long steps = 0, const std::string& limit = "-n") {
  const Words limited = {"sh", "-c", "ulimit " + limit + " 1024 && exec \"$@\"", "-"};
  const Words crowd = {DataPath("tests/scale/crowd"), name, "virtual"};
  return Execute(limited + InWorld(crowd, {"--busy-limit", "never"}),
                 {.environment = {"STEPS=" + std::to_string(steps)},
                  .limit_seconds = LongForm() ? 1800.0 : 120.0});
}

bool MachineHasRoomFor(long threads) {
  struct sysinfo system;
  rlimit allowed;
  sysinfo(&system);
  getrlimit(RLIMIT_NPROC, &allowed);
  const long needed = system.procs + threads + 1000;
  return needed < std::stol(ReadFile("/proc/sys/kernel/pid_max")) &&
         needed < std::stol(ReadFile("/proc/sys/kernel/threads-max")) &&
         static_cast<rlim_t>(needed) < allowed.rlim_cur;
}

TEST(Crowd, TenThousandThreads) { EXPECT_TRUE(Printed(Crowd("TenThousandThreads"), "")); }
TEST(Crowd, TwoThousandProcesses) { EXPECT_TRUE(Printed(Crowd("TwoThousandProcesses"), "")); }

// Only the soft limit is low here, as on most systems: the daemon needs a descriptor for each
// timer.
TEST(Crowd, TwoThousandProcessesWithTimers) {
  EXPECT_TRUE(Printed(Crowd("TwoThousandProcessesWithTimers", 0, "-Sn"), ""));
}

TEST(Crowd, PastTheLimitIsRefusedAloudAndTheWorldGoesOn) {
  if (!MachineHasRoomFor(30'100)) GTEST_SKIP() << "the machine has no room for 30,000 threads";
  const Completed outcome = Crowd("TooManyThreads");
  EXPECT_TRUE(ExitedWith(outcome, 0));
  EXPECT_TRUE(SaidOnce(outcome, {"crowd", "30"}));
}

TEST(DaemonMemory, StaysFlatOverManyWaits) {
  constexpr long kWaitsInAStep = 3;
  EXPECT_TRUE(Printed(Crowd("ManyWaits", (LongForm() ? 10'000'000 : 300'000) / kWaitsInAStep), ""));
}

TEST(DaemonMemory, StaysFlatOverManyProcesses) {
  EXPECT_TRUE(Printed(Crowd("ManyProcesses", LongForm() ? 100'000 : 8'000), ""));
}

}  // namespace
}  // namespace lockstep::tests
