// Two inputs of one instant, both given before the program's threads run.
#include "tests/tron/tron_test.h"

namespace lockstep::tests {
namespace {

class Kettle : public testing::Test {
 protected:
  Completed Boil(const std::string& kind, int seed) {
    return Execute(Tron({"-qQ", "0", "-X", std::to_string(seed), "-D", log_, "-I",
                         DataPath("tests/tron/libkettle.so"), model_, "--", kind}));
  }

  Scratch folder_;
  std::string log_ = folder_.Path("driver.log");
  std::string model_ = folder_.Write("kettle.xta", R"(chan on, off, whistle;
    process Kettle() { clock x; state Cold, Heating { x <= 51 }; init Cold; trans
      Cold -> Heating { sync on?; assign x = 0; }, Heating -> Cold { sync off?; },
      Heating -> Cold { guard x >= 49; sync whistle!; }; }
    process Cook() { clock y; state Away { y <= 9 }, Near { y <= 30 }, Fiddling, Waiting;
      urgent Fiddling; init Away; trans
      Away -> Near { sync on!; assign y = 0; }, Near -> Fiddling { guard y >= 20; sync off!; },
      Fiddling -> Waiting { sync on!; }, Near -> Away { sync whistle?; assign y = 0; },
      Waiting -> Away { sync whistle?; assign y = 0; }; }
    system Kettle, Cook;)");
};

TEST_F(Kettle, ALostWakeUpIsFoundAndRepeats) {
  for (int seed = 1; seed <= 5; ++seed) {
    EXPECT_TRUE(Ends(Boil("racy", seed), 2, {"too early"}));
    const std::string log = ReadFile(log_);
    EXPECT_TRUE(Ends(Replay(model_, log), 2, {"too early"}));
    Boil("racy", seed);
    EXPECT_EQ(ReadFile(log_), log);
  }
}

TEST_F(Kettle, TheCorrectedOnesPassWithNoWarning) {
  for (const char* kind : {"counting", "mailbox"}) {
    for (int seed = 1; seed <= 5; ++seed) {
      const Completed outcome = Boil(kind, seed);
      EXPECT_TRUE(Ends(outcome, 0, {"TEST PASSED"})) << kind;
      EXPECT_EQ(outcome.err.find("warning"), std::string::npos) << outcome;
    }
  }
}

}  // namespace
}  // namespace lockstep::tests
