#include <memory>

#include "gtest/gtest.h"
#include "lockstep/tester.h"

#ifndef LIGHT_SPEC
#define LIGHT_SPEC "light.toml"
#endif

namespace {

// Your own class would take a clock and a listener, and these would forward to the simulation.
class Light {
 public:
  explicit Light(lockstep::Simulation& world) : world_(world) {}

  void Press() {
    if (timer_ == 0) world_.Output({"on"});
    world_.Cancel(timer_);
    timer_ = world_.After(std::chrono::seconds(30), [this] {
      timer_ = 0;
      world_.Output({"off"});
    });
  }

 private:
  lockstep::Simulation& world_;
  lockstep::Simulation::Timer timer_ = 0;
};

TEST(Light, TheObjectKeepsToItsModel) {
  const auto start = [](lockstep::Simulation& world) {
    return [light = std::make_shared<Light>(world)](const lockstep::Action& input) {
      if (input.channel == "press") light->Press();
    };
  };
  lockstep::TestOptions options;
  for (options.seed = 1; options.seed <= 100; ++options.seed) {
    const lockstep::TestResult result = lockstep::TestObject(LIGHT_SPEC, start, options);
    ASSERT_TRUE(result.passed()) << result;
  }
}

TEST(Light, TheProgramKeepsToItsModel) {
  const lockstep::TestResult result = lockstep::TestProgram(LIGHT_SPEC);
  EXPECT_TRUE(result.passed()) << result;
}

}  // namespace
