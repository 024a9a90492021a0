#include "tester/adapter/net/beats.h"

#include "gtest/gtest.h"

namespace lockstep::net {
namespace {

using namespace std::chrono_literals;

TEST(Beats, ErrorsAreAgainstTheMeanAndThinnedOut) {
  Beats beats(R"(^beat (\d+))", 2);
  EXPECT_FALSE(beats.Hear(0, 0s, "other"));
  for (int i = 0; i <= 5000; ++i) {
    const std::string line = "beat " + std::to_string(i % 16);
    beats.Hear(0, i * 1s, line);
    beats.Hear(1, i * (1s + 2us), line);
  }
  EXPECT_EQ(beats.widest_spread(), 10ms);
  EXPECT_EQ(beats.LatestErrors(), (std::vector<std::optional<Duration>>{5ms, -5ms}));
  const std::vector<Beats::Error> first = beats.Errors()[0];
  EXPECT_GT(first.size(), 256U);
  EXPECT_LT(first.size(), 600U);
  for (const auto& [time, ahead] : first) EXPECT_EQ(ahead, time / 1s * 1us);
}

}  // namespace
}  // namespace lockstep::net
