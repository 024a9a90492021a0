#include "vclock/daemon/port_sequence.h"

#include "gtest/gtest.h"

namespace lockstep::vclock {
namespace {

TEST(PortSequence, SaysWhenATakenPortHasChangedIt) {
  PortSequence ports(4);
  const int first = ports.Draw(7101, false);
  EXPECT_TRUE(ports.repeats());
  EXPECT_NE(ports.Draw(7101, true), first);
  EXPECT_FALSE(ports.repeats());
}

TEST(PortSequence, KeepsOutOfAnotherWorldsLastFew) {
  PortSequence one(4);
  const int first = one.Draw(7102, false);
  PortSequence beside(0);
  EXPECT_NE(beside.Draw(7102, false), first);
  EXPECT_FALSE(beside.repeats());
  for (int count = 0; count < 4; ++count) one.Draw(7102, false);
  EXPECT_TRUE(one.IsChosen(first));
  EXPECT_EQ(PortSequence(0).Draw(7102, false), first);
}

}  // namespace
}  // namespace lockstep::vclock
