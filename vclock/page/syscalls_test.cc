#include "vclock/page/syscalls.h"

#include "gtest/gtest.h"

namespace lockstep::vclock {
namespace {

TEST(Syscalls, NoCallHasTwoRows) {
  for (const Syscall& row : kSyscalls) EXPECT_EQ(&FactsOf(row.number), &row) << row.number;
}

TEST(Syscalls, NothingIsAssumedOfACallWithoutARow) {
  constexpr long kX32Read = 0x4000'0000;
  for (const long number : {-2L, -1L, long{SYS_flock}, kSyscallNumbers, kX32Read}) {
    EXPECT_EQ(FactsOf(number).direction, Syscall::kNoTransfer) << number;
    EXPECT_EQ(FactsOf(number).output_argument, 0) << number;
  }
}

TEST(Syscalls, NamesAreTheKernels) {
  EXPECT_EQ(CallName(SYS_read), "read");
  EXPECT_EQ(CallName(SYS_epoll_pwait2), "epoll_pwait2");
  EXPECT_EQ(CallName(SYS_fsync), "fsync");
  EXPECT_EQ(CallName(455), "futex_wait");
}

TEST(Syscalls, WaitsOfTheShimsOwnAreNamedForWhatTheyAre) {
  EXPECT_EQ(CallName(SYS_clock_gettime), "spin");
  EXPECT_EQ(CallName(SYS_prctl), "lockstep_charge");
}

TEST(Syscalls, AnUnknownCallIsShownByNumber) {
  EXPECT_EQ(CallName(400), "syscall 400");
  EXPECT_EQ(CallName(100'000), "syscall 100000");
  EXPECT_EQ(CallName(-2), "unknown");
}

}  // namespace
}  // namespace lockstep::vclock
