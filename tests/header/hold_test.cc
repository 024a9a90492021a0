#include <unistd.h>

#include "tests/support/support.h"

namespace lockstep::tests {
namespace {

TEST(Hold, NestsPerThreadAndKeepsTheClockStill) {
  int answers[2];
  ASSERT_EQ(pipe(answers), 0);
  Process world(
      InWorld({DataPath("tests/header/header_cases"), "HoldWhileAskingTheOutside", "virtual"}),
      {.before_exec = [&] { dup2(answers[0], 3); }});
  for (const char* asked : {"asking\n", "asking\nasking\n"}) {
    EXPECT_TRUE(world.AwaitOut(asked));
    usleep(500'000);
    EXPECT_EQ(write(answers[1], "x", 1), 1);
  }
  EXPECT_TRUE(ExitedWith(world.Wait(), 0));
}

}  // namespace
}  // namespace lockstep::tests
