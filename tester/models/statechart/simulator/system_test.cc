// Each feature of a system of objects, in a pair of designs that differ only in it.
#include "gtest/gtest.h"
#include "tester/models/statechart/testing/all_runs.h"
#include "tester/models/statechart/testing/sketch.h"

namespace lockstep::statechart {
namespace {

// The sender does `actions` on "go". Each digit of the receiver's `log` is an event that it got.
Texts SystemEnds(const std::string& system, const std::string& actions,
                 const std::string& inputs = "go") {
  const std::string charts = absl::StrCat(R"(
inputs go
chart Sender
  state S
  S : go / )",
                                          actions, R"(
chart Receiver
  var log 0 9999
  state R
  final Gone
  R : one / log = log * 10 + 1
  R : two / log = log * 10 + 2
  R -> Gone : quit
)");
  return AllRuns(Sketch(system + charts), inputs).ends;
}

constexpr char kTwoQueues[] = "queue p 4\nqueue q 4\nobject s Sender p\n";

TEST(System, AFifoKeepsOrderAndRepeatsAndASetNeither) {
  const std::string sends = "send one to Receiver; send two to Receiver; send one to Receiver";
  EXPECT_EQ(SystemEnds("queue q 3", sends), Texts{"S R log=121"});
  EXPECT_EQ(SystemEnds("queue q 2 set", sends), (Texts{"S R log=12", "S R log=21"}));
  EXPECT_EQ(SystemEnds("queue q 2", sends),
            Texts{"'one' overflows the queue 'q', whose size is 2"});
  EXPECT_EQ(SystemEnds("queue q 1 set", sends),
            Texts{"'two' overflows the queue 'q', whose size is 1"});
}

TEST(System, ASendReachesOneObjectAndABroadcastAll) {
  const std::string system = absl::StrCat(kTwoQueues, "object a Receiver p\nobject b Receiver q");
  EXPECT_EQ(SystemEnds(system, "send one to b"), Texts{"S R R log=0 log=1"});
  EXPECT_EQ(SystemEnds(system, "broadcast one"), Texts{"S R R log=1 log=1"});
}

TEST(System, ObjectsKeepOrderOnlyIfTheyShareAQueue) {
  const auto ends = [](const std::string& queue) {
    const std::string system =
        absl::StrCat(kTwoQueues, "object a Writer p\nobject b Writer ", queue);
    return AllRuns(Sketch(system + R"(
var last 0 2
chart Sender
  state S
    entry send one to a; send two to b
chart Writer
  state W
  W : one / last = 1
  W : two / last = 2)"),
                   "")
        .ends;
  };
  EXPECT_EQ(ends("p"), Texts{"S W W last=2"});
  EXPECT_EQ(ends("q"), (Texts{"S W W last=1", "S W W last=2"}));
}

TEST(System, ConcurrentSendsArriveInEitherOrder) {
  const absl::StatusOr<Design> design = Sketch(R"(
chart Sender
  state A
    entry send one to Receiver
  --
  state B
    entry send two to Receiver
chart Receiver
  state R
  state One
  state Two
  R -> One : one
  R -> Two : two)");
  EXPECT_EQ(AllRuns(design, "").ends, (Texts{"A B One", "A B Two"}));
}

TEST(System, CreatesObjectsUpToTheirNumberAndReusesThoseThatFinished) {
  const std::string system =
      "object s Sender\nobject a Receiver created\nobject b Receiver created";
  EXPECT_EQ(SystemEnds(system, "send one to a"), Texts{"S"});
  EXPECT_EQ(SystemEnds(system, "create Receiver; send one to a; send two to b", "go go"),
            Texts{"S R R log=11 log=2"});
  EXPECT_EQ(SystemEnds(system, "create Receiver", "go go go"),
            Texts{"'s' cannot create another 'Receiver': all its objects run"});
  EXPECT_EQ(SystemEnds(system, "create Receiver; send one to a; send quit to a", "go go go"),
            Texts{"S Gone finished log=1"});
}

TEST(System, AMovedObjectIsServedByItsNewQueue) {
  const std::string system = absl::StrCat(kTwoQueues, "object r Receiver q");
  EXPECT_EQ(SystemEnds(system, "send one to r; send two to r"), Texts{"S R log=12"});
  EXPECT_EQ(SystemEnds(system, "send one to r; move r to p; send two to r"),
            (Texts{"S R log=12", "S R log=21"}));
}

TEST(System, AGuardCanTestAnotherObjectsState) {
  const std::string sends = "if (Receiver.in(R)) send one to Receiver";
  EXPECT_EQ(SystemEnds("", sends), Texts{"S R log=1"});
  EXPECT_EQ(SystemEnds("", "if (Receiver.in(Gone)) send one to Receiver"), Texts{"S R log=0"});
}

TEST(System, ADelayedSendArrivesOnTime) {
  const std::string sends = "send one to Receiver after 2s; send two to Receiver after 1s";
  EXPECT_EQ(SystemEnds("", sends, "go 1999ms"), Texts{"S R log=2"});
  EXPECT_EQ(SystemEnds("", sends, "go 2s"), Texts{"S R log=21"});
}

TEST(Explore, CountsTheStatesOfACounterAndStopsAtItsLimit) {
  const Design design = *Sketch("chart C\n var n 0 9\n state A\n A : up / n++");
  const Simulator simulator = *Simulator::Create(design);
  // Each value, with the queue empty or holding the input.
  const Exploration all = Explore(simulator, 20);
  EXPECT_EQ(all.states.size(), 20);
  EXPECT_TRUE(all.is_complete);
  ASSERT_EQ(all.faults.size(), 1);
  EXPECT_EQ(all.faults[0].kind, FaultKind::kOutOfRange);
  EXPECT_FALSE(Explore(simulator, 19).is_complete);
}

TEST(Explore, EagerSurroundingsFillTheQueue) {
  const Design design = *Sketch("queue q 3\nchart C\n state A\n A : a, b");
  EXPECT_EQ(Explore(*Simulator::Create(design), 99).states.size(), 1 + 2);
  EXPECT_EQ(Explore(*Simulator::Create(design, {.eager = true}), 99).states.size(), 1 + 2 + 4 + 8);
}

}  // namespace
}  // namespace lockstep::statechart
