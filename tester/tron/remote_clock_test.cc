#include "tester/tron/remote_clock.h"

#include <algorithm>
#include <random>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "gtest/gtest.h"

namespace lockstep::tron {
namespace {

using std::chrono::microseconds;
using std::chrono::seconds;

// Three threads, with mutex 0 and condition 0.
class RemoteClockTest : public testing::Test {
 protected:
  RemoteClockTest() {
    for (const char* name : {"a", "b", "c"}) clock_.Name(clock_.Add(), name);
    Do(0, {ClockCall::kMutexInit});
    Do(0, {ClockCall::kCondInit});
  }

  // The replies that follow, as "THREAD=NUMBERS".
  std::string Drain(bool hold = false) {
    while (clock_.Step(hold).value()) {
    }
    return absl::StrJoin(std::exchange(replies_, {}), " ");
  }

  std::string Do(int thread, const ClockRequest& request, bool hold = false) {
    EXPECT_TRUE(clock_.Submit(thread, request).ok());
    return Drain(hold);
  }

  void Sleep(int thread, int32_t length) {
    Do(thread, {ClockCall::kMutexLock});
    Do(thread, {ClockCall::kDelay, {0, 0, length, 0}});
  }

  std::vector<std::string> replies_;
  RemoteClock clock_{[this](int thread, const std::vector<int32_t>& numbers) {
    replies_.push_back(absl::StrCat(thread, "=", absl::StrJoin(numbers, ",")));
  }};
};

TEST_F(RemoteClockTest, IsStillOnlyWhenNoActiveThreadRuns) {
  Sleep(0, 5);
  Do(1, {ClockCall::kDeactivate});
  EXPECT_FALSE(clock_.Still());
  EXPECT_EQ(clock_.Culprits(), "the thread 'c'");
  Do(2, {ClockCall::kQuit});
  EXPECT_TRUE(clock_.Still());
  EXPECT_EQ(clock_.NextDeadline(), seconds(5));
  Do(1, {ClockCall::kActivate});
  EXPECT_FALSE(clock_.Still());
}

// Thread 0 gives inputs, and has just woken thread 1.
class BurstTest : public RemoteClockTest {
 protected:
  BurstTest() {
    Do(0, {ClockCall::kDeactivate});
    Do(2, {ClockCall::kQuit});
    Sleep(1, 5);
    clock_.TakeTurns(true);
    Perform(ClockCall::kMutexLock);
    Perform(ClockCall::kBroadcast);
    Perform(ClockCall::kMutexUnlock);
  }

  std::string Perform(ClockCall call) { return Do(0, {call}, /*hold=*/true); }
};

TEST_F(BurstTest, OutsideOneAWokenThreadKeepsItsMutex) {
  clock_.BeginBurst();
  clock_.MoveTo(clock_.now());
  EXPECT_EQ(Perform(ClockCall::kMutexLock), "1=0");
}

TEST_F(BurstTest, TheSecondInputOvertakesAWokenThreadOnce) {
  clock_.BeginBurst();
  EXPECT_EQ(Perform(ClockCall::kMutexLock), "0=0");
  EXPECT_EQ(Perform(ClockCall::kMutexUnlock), "0=0");
  EXPECT_EQ(Perform(ClockCall::kMutexLock), "1=0");
}

TEST_F(BurstTest, AnInputThatWaitsForRoomLetsTheProgramRun) {
  clock_.BeginBurst();
  Perform(ClockCall::kMutexLock);
  EXPECT_EQ(Perform(ClockCall::kWait), "1=0");
}

TEST_F(RemoteClockTest, ATimeoutWaitsForTheMutex) {
  Sleep(0, 1);
  EXPECT_EQ(Do(1, {ClockCall::kMutexLock}), "1=0");
  clock_.MoveTo(seconds(1));
  clock_.Expire();
  EXPECT_EQ(Drain(), "");
  EXPECT_EQ(Do(1, {ClockCall::kMutexUnlock}), "1=0 0=65");
}

TEST_F(RemoteClockTest, ASignalWakesOneAndABroadcastAll) {
  Sleep(1, 9);
  Sleep(0, 9);
  EXPECT_EQ(Do(2, {ClockCall::kSignal}), "1=0");
  EXPECT_EQ(Do(1, {ClockCall::kWait}), "");
  EXPECT_EQ(Do(2, {ClockCall::kBroadcast}), "0=0");
  EXPECT_EQ(Do(0, {ClockCall::kMutexUnlock}), "0=0 1=0");
  EXPECT_EQ(clock_.NextDeadline(), std::nullopt);
}

TEST_F(RemoteClockTest, AWaitGivesUpARecursiveMutexAndGetsItAllBack) {
  Do(0, {ClockCall::kMutexLock});
  Do(0, {ClockCall::kMutexLock});
  EXPECT_EQ(Do(1, {ClockCall::kMutexLock}), "");
  EXPECT_EQ(Do(0, {ClockCall::kTimedWait, {0, 0, -1, 0}}), "1=0");
  EXPECT_EQ(Do(1, {ClockCall::kMutexUnlock}), "1=0 0=65");
  EXPECT_EQ(Do(0, {ClockCall::kMutexUnlock}), "0=0");
  EXPECT_EQ(Do(0, {ClockCall::kMutexUnlock}), "0=0");
  EXPECT_EQ(Do(0, {ClockCall::kMutexUnlock}), "0=64");
}

TEST_F(RemoteClockTest, ADelayIsRelativeAndATimedWaitAbsolute) {
  clock_.MoveTo(microseconds(2'000'007));
  EXPECT_EQ(Do(0, {ClockCall::kGetTime}), "0=2,7");
  Sleep(0, 3);
  EXPECT_EQ(clock_.NextDeadline(), microseconds(5'000'007));
  Do(1, {ClockCall::kMutexLock});
  Do(1, {ClockCall::kTimedWait, {0, 0, 3, 1}});
  EXPECT_EQ(clock_.NextDeadline(), microseconds(3'000'001));
}

TEST_F(RemoteClockTest, ADroppedWaiterLeavesNothingBehind) {
  Sleep(0, 1);
  Do(1, {ClockCall::kMutexLock});
  Do(2, {ClockCall::kMutexLock});
  clock_.Drop(0);
  clock_.Drop(2);
  EXPECT_EQ(Do(1, {ClockCall::kBroadcast}), "");
  EXPECT_EQ(Do(1, {ClockCall::kMutexUnlock}), "1=0");
  EXPECT_EQ(clock_.NextDeadline(), std::nullopt);
}

TEST_F(RemoteClockTest, TheOrderOfArrivalMakesNoDifference) {
  std::mt19937 random(1);
  for (int round = 0; round < 20; ++round) {
    clock_.TakeTurns(true);
    std::vector<int> order = {0, 1, 2};
    std::ranges::shuffle(order, random);
    EXPECT_EQ(Do(order[0], {ClockCall::kGetTime}), "");
    EXPECT_EQ(Do(order[1], {ClockCall::kGetTime}), "");
    EXPECT_EQ(Do(order[2], {ClockCall::kGetTime}), "0=0,0");
    clock_.TakeTurns(false);
    EXPECT_EQ(Drain(), "1=0,0 2=0,0");
  }
}

TEST_F(RemoteClockTest, AnInputsHandlerGoesFirstUnlessItNeedsALock) {
  Do(2, {ClockCall::kQuit});
  Do(1, {ClockCall::kDeactivate});
  Do(0, {ClockCall::kMutexLock});
  clock_.TakeTurns(true);
  EXPECT_EQ(Do(0, {ClockCall::kMutexUnlock}, true), "");
  EXPECT_EQ(Do(1, {ClockCall::kMutexLock}, true), "0=0 1=0");
}

TEST_F(RemoteClockTest, RefusesUnknownIdsAndAWaitWithoutTheMutex) {
  const auto error = [&](const ClockRequest& request) {
    EXPECT_TRUE(clock_.Submit(0, request).ok());
    return std::string(clock_.Step(false).status().message());
  };
  EXPECT_EQ(error({ClockCall::kWait}),
            "the thread 'a' waits with the mutex 0, which it does not hold");
  EXPECT_EQ(error({ClockCall::kSignal, {7}}),
            "the thread 'a' named the condition 7, which does not exist");
  Do(0, {ClockCall::kMutexDestroy});
  EXPECT_EQ(error({ClockCall::kMutexLock}),
            "the thread 'a' named the mutex 0, which does not exist");
}

}  // namespace
}  // namespace lockstep::tron
