// The clock is right wherever in the shared-page protocol a member is preempted, stopped or killed.
#include "tests/protocol/plan.h"
#include "tests/support/confined.h"
#include "tests/support/support.h"

namespace lockstep::tests {
namespace {

void CheckEveryScene(Mishap mishap) {
  const PublicCopies install;
  install.Add(DataPath("tests/protocol/liblockstep-shim.so"), "lib/lockstep");
  const std::string scenes = DataPath("tests/protocol/scenes");
  const Words list = Lines(Execute({scenes, "--list"}).out);
  ASSERT_FALSE(list.empty());
  for (const std::string& line : list) {
    const std::string scene = line.substr(0, line.find('\t'));
    const Completed outcome = Execute(
        {install.lockstep(), "run", "--busy-limit", "never", "--", scenes, scene, "virtual"},
        {.environment = {"MISHAP=" + std::to_string(mishap)}, .limit_seconds = 60});
    EXPECT_TRUE(Printed(outcome, "ok\n")) << scene;
  }
}

TEST(AtEveryStep, APreemptionChangesNoTime) { CheckEveryScene(kPreempt); }
TEST(AtEveryStep, AStopHoldsUpNobodyElse) { CheckEveryScene(kStop); }
TEST(AtEveryStep, ADeathHarmsNobodyElse) { CheckEveryScene(kKill); }

}  // namespace
}  // namespace lockstep::tests
