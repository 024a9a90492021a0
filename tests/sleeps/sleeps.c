// The sleep calls, and the order in which sleepers wake.
#include <threads.h>

#include "tests/support/cases.h"

CASE(Nanosleep) {
  OK(nanosleep(SPAN(1), NULL));
  AT(1);
}

CASE(Usleep) {
  OK(usleep(Units(1) / 1000));
  AT(1);
}

CASE(WholeSecond) {
  CHECK_EQ(sleep(1), 0);
  CHECK_EXACT(Elapsed(), kSecond);
}

CASE(C11Sleep) {
  CHECK_EQ(thrd_sleep(SPAN(1), NULL), 0);
  AT(1);
}

CASE(InlineSleeps) {
  CHECK_EQ(Inline(SYS_nanosleep, (long)SPAN(1), 0, 0, 0), 0);
  CHECK_EQ(Inline(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, (long)SPAN(1), 0), 0);
  AT(2);
}

static void CheckSleepsOn(clockid_t clock) {
  CHECK_EQ(clock_nanosleep(clock, 0, SPAN(1), NULL), 0);
  AT(1);
  CHECK_EQ(clock_nanosleep(clock, TIMER_ABSTIME, DEADLINE(clock, 1), NULL), 0);
  AT(2);
}

CASE(OnMonotonic) { CheckSleepsOn(CLOCK_MONOTONIC); }
CASE(OnRealtime) { CheckSleepsOn(CLOCK_REALTIME); }
CASE(OnBoottime) { CheckSleepsOn(CLOCK_BOOTTIME); }
CASE(OnTai) { CheckSleepsOn(CLOCK_TAI); }

CASE(OneNanosecond) {
  OK(nanosleep(NANOSECONDS(1), NULL));
  CHECK_EXACT(Elapsed(), 1);
}

CASE(FiftyYears, .world_only = true) {
  const long length = 50L * 365 * 86400 * kSecond;
  OK(nanosleep(NANOSECONDS(length), NULL));
  CHECK_EQ(Elapsed(), length);
}

CASE(ZeroAndPastDoNotWait) {
  Sleep(0);
  CHECK_EQ(clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, NANOSECONDS(1), NULL), 0);
  CHECK_EQ(clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, NANOSECONDS(0), NULL), 0);
  AT(0);
}

CASE(InvalidTimes) {
  CHECK_FAILS(nanosleep(&(struct timespec){0, kSecond}, NULL), EINVAL);
  CHECK_FAILS(nanosleep(NANOSECONDS(-1), NULL), EINVAL);
  CHECK_EQ(clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, NANOSECONDS(-kSecond), NULL), EINVAL);
  AT(0);
}

CASE(ClocksThatCannotSleep) {
  CHECK_EQ(clock_nanosleep(99, 0, SPAN(1), NULL), EINVAL);
  CHECK_EQ(clock_nanosleep(CLOCK_THREAD_CPUTIME_ID, 0, SPAN(1), NULL), EINVAL);
  CHECK_EQ(clock_nanosleep(CLOCK_MONOTONIC_RAW, 0, SPAN(1), NULL), ENOTSUP);
  CHECK_EQ(clock_nanosleep(CLOCK_MONOTONIC_COARSE, 0, SPAN(1), NULL), ENOTSUP);
}

CASE(BadPointer) {
  const struct timespec* volatile unmapped = (void*)8;
  CHECK_EQ(Inline(SYS_nanosleep, (long)unmapped, 0, 0, 0), -EFAULT);
  CHECK_FAILS(nanosleep(unmapped, NULL), EFAULT);
  CHECK_EQ(clock_nanosleep(CLOCK_MONOTONIC, 0, NULL, NULL), EFAULT);
}

CASE(SuccessKeepsErrno) {
  errno = EDOM;
  Sleep(1);
  CHECK_EQ(errno, EDOM);
}

static void CheckInterruptedSleep(int flags) {
  struct timespec left;
  InterruptAt(1, flags);
  CHECK_FAILS(nanosleep(SPAN(kLong), &left), EINTR);
  AT(1);
  CHECK_LEFT(FromTimespec(left), kLong - 1, kLong);
}

CASE(SignalEndsItWithTheTimeLeft) { CheckInterruptedSleep(0); }
CASE(NeverRestarts) { CheckInterruptedSleep(SA_RESTART); }

CASE(SleepReturnsSecondsLeft) {
  InterruptAt(1, 0);
  CHECK_RANGE(sleep(1000), in_world ? 399 : 980, in_world ? 400 : 1000);
}

CASE(AbsoluteSleepLeavesTheRemainderAlone) {
  struct timespec left = {7, 7};
  InterruptAt(1, 0);
  CHECK_EQ(clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, DEADLINE(CLOCK_REALTIME, kLong), &left),
           EINTR);
  AT(1);
  CHECK_EQ(FromTimespec(left), 7L * kSecond + 7);
}

CASE(LargestTimeDoesNotOverflow) {
  InterruptAt(1, 0);
  CHECK_FAILS(nanosleep((&(struct timespec){__LONG_MAX__, kSecond - 1}), NULL), EINTR);
  AT(1);
}

CASE(IgnoredAndBlockedSignalsDoNotEndIt) {
  Handle(SIGUSR1, SIG_IGN, 0);
  Block(SIGUSR2);
  SignalAt(1, SIGUSR1);
  SignalAt(1, SIGUSR2);
  Sleep(2);
  AT(2);
}

CASE(StopAndContinueDoNotEndIt) {
  CHILD {
    Sleep(3);
    AT(3);
  }
  Sleep(1);
  OK(kill(last_child, SIGSTOP));
  Sleep(1);
  OK(kill(last_child, SIGCONT));
}

CASE(DeadlinePassesWhileStopped, .world_only = true) {
  CHILD {
    Sleep(2);
    AT(3);
  }
  Sleep(1);
  OK(kill(last_child, SIGSTOP));
  Sleep(2);
  OK(kill(last_child, SIGCONT));
}

enum { kSleepers = 64 };
static atomic_int woken;

static void RunSleepers(void* (*sleeper)(void*)) {
  pthread_t threads[kSleepers];
  for (long i = 0; i < kSleepers; ++i) {
    CHECK_EQ(pthread_create(&threads[i], NULL, sleeper, (void*)i), 0);
  }
  for (int i = 0; i < kSleepers; ++i) Join(threads[i]);
}

static void* SleepOutOfOrder(void* index) {
  const long rank = (long)index * 37 % kSleepers;
  OK(nanosleep(NANOSECONDS(Units(1) + rank), NULL));
  CHECK_EQ(Elapsed(), Units(1) + rank);
  CHECK_EQ(woken++, rank);
  return NULL;
}

CASE(DeadlinesANanosecondApartEndInOrder, .world_only = true) { RunSleepers(SleepOutOfOrder); }

// The last to be created is the first to begin the wait that ties.
static void* SleepIntoATie(void* index) {
  OK(nanosleep(NANOSECONDS(kSleepers - (long)index), NULL));
  SleepUntil(1);
  CHECK_EQ(woken, index);
  Compute(kMillisecond / 10);
  sched_yield();
  ++woken;
  return NULL;
}

CASE(TiesEndOneAtATimeInOrderOfCreation, .world_only = true) { RunSleepers(SleepIntoATie); }
