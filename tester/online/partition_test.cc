#include "tester/online/partition.h"

#include "absl/strings/match.h"
#include "gtest/gtest.h"
#include "tester/online/testing/subject.h"

namespace lockstep::online {
namespace {

constexpr const char* kModel = R"(
  chan in, out, nudge, tick, lane[3]; int shown;
  process Core() { int own; state A; init A;
    trans A -> A { sync in?; }, A -> A { sync out!; }, A -> A { sync tick?; }; }
  process Timer() { state A; init A; trans A -> A { sync tick!; }; }
  process Hand() { state A; init A; trans A -> A { sync in!; }, A -> A { sync nudge?; }; }
  process Mind(const int[0,1] id) { state A; init A; trans A -> A { sync nudge!; }; }
  process Eye() { state A; init A; trans A -> A { sync out?; }; }
  system Core, Timer, Hand, Mind, Eye;)";

using semantics::ProcessSet;

TEST(Partition, SpreadsAlongInternalChannels) {
  const Subject subject(kModel, {In("in"), Out("out")});
  const Partition partition = InferPartition(subject.interface).value();
  EXPECT_EQ(partition.environment, (ProcessSet{false, false, true, true, true, true}));
  EXPECT_TRUE(partition.warnings.empty());
}

TEST(Partition, WarnsOfAChannelThatTheSpecForgot) {
  const Subject subject(kModel, {In("in")});
  const Partition partition = NamePartition(subject.interface, {"Hand", "Mind", "Eye"}, "").value();
  EXPECT_EQ(partition.environment, (ProcessSet{false, false, true, true, true, true}));
  ASSERT_EQ(partition.warnings.size(), 1U);
  EXPECT_TRUE(absl::StartsWith(partition.warnings[0], "the channel 'out' joins"));
}

TEST(Partition, ShowsTheChainOfAnInconsistency) {
  const Subject subject(R"(chan in, out, nudge; int secret, passed, fixed;
      process Core() { state A; init A; trans A -> A { sync in?; },
        A -> A { guard passed + fixed > 0; sync out!; }, A -> A { guard passed + fixed > secret; }; }
      process Hand() { state A; init A; trans A -> A { sync in!; assign passed = 1; },
        A -> A { guard fixed == 0; sync nudge?; }; }
      process Mind() { state A; init A; trans A -> A { sync nudge!; assign secret = 1; }; }
      system Core, Hand, Mind;)",
                        {In("in"), Out("out")});
  EXPECT_EQ(
      InferPartition(subject.interface).value().warnings,
      std::vector<std::string>{
          "the variable 'secret' joins the environment's Mind to the program's Core outside "
          "any input or output, so the program never sees it; the partition is inconsistent:\n"
          "  Hand sends the input 'in', so it is the environment\n"
          "  Mind shares the channel 'nudge' with Hand\n"
          "  Mind shares the variable 'secret' with Core\n"
          "  Core sends the output 'out', so it is the program"});
}

TEST(Partition, FollowsDataOnlyIfAsked) {
  const Subject subject(R"(chan in, lost; int mood;
      process Core() { state A; init A; trans A -> A { sync in?; }, A -> A { sync lost!; }; }
      process Hand() { state A; init A; trans A -> A { sync in!; }, A -> A { guard mood > 0; }; }
      process Moon() { state A; init A; trans A -> A { assign mood = 1; }; }
      system Core, Hand, Moon;)",
                        {In("in")});
  EXPECT_EQ(InferPartition(subject.interface).value().environment,
            (ProcessSet{false, true, false}));
  const Partition partition =
      InferPartition(subject.interface, SignalFlow::Carriers::kChannelsAndData).value();
  EXPECT_EQ(partition.environment, (ProcessSet{false, true, true}));
  ASSERT_EQ(partition.warnings.size(), 1U);
  EXPECT_TRUE(absl::StrContains(partition.warnings[0], "model:2: 'lost' is sent here"));
}

TEST(Partition, RefusesWhatMakesNoSense) {
  const Subject both(kModel, {In("out"), Out("in")});
  EXPECT_TRUE(
      absl::StrContains(NamePartition(both.interface, {"Core", "Timer", "Hand", "Mind", "Eye"}, "")
                            .status()
                            .message(),
                        "none describes the program"));
  EXPECT_EQ(NamePartition(both.interface, {"Hnd"}, "spec:4").status().message(),
            "spec:4: model has no process 'Hnd'; did you mean 'Hand'?");
}

TEST(Interface, NamesWhatTheModelLacks) {
  const model::Model model = uppaal::ReadModel(kModel).value();
  const auto error = [&](std::vector<ActionDeclaration> actions) {
    return std::string(Interface::Bind(model, std::move(actions)).status().message());
  };
  EXPECT_EQ(error({In("nudg")}), "spec:1: model has no channel 'nudg'; did you mean 'nudge'?");
  EXPECT_TRUE(absl::StrContains(error({In("lane")}), "from lane[0] to lane[2]"));
  EXPECT_TRUE(absl::StrContains(error({Out("out", {"shwn"})}), "did you mean 'shown'?"));
  EXPECT_TRUE(absl::StrContains(error({Out("out", {"Core.own"})}), "no global integer"));
  EXPECT_TRUE(absl::StrContains(error({In("in"), Out("in")}), "declared already"));
  EXPECT_EQ(error({Out("out"), Out("out", {"shown"})}), "");
}

}  // namespace
}  // namespace lockstep::online
