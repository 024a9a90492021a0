// The futex call itself, as Go, Rust and the JVM make it.
#include <linux/futex.h>

#include "tests/support/cases.h"

static int word;
static int second_word;

static long Futex(int* address, int operation, int value, const struct timespec* time) {
  return syscall(SYS_futex, address, operation, value, time, NULL, FUTEX_BITSET_MATCH_ANY);
}

CASE(RelativeTimeout) {
  CHECK_FAILS(Futex(&word, FUTEX_WAIT, 0, SPAN(1)), ETIMEDOUT);
  CHECK_EQ(Inline(SYS_futex, (long)&word, FUTEX_WAIT_PRIVATE, 0, (long)SPAN(1)), -ETIMEDOUT);
  AT(2);
}

CASE(AbsoluteTimeouts) {
  CHECK_FAILS(Futex(&word, FUTEX_WAIT_BITSET, 0, DEADLINE(CLOCK_MONOTONIC, 1)), ETIMEDOUT);
  AT(1);
  CHECK_FAILS(Futex(&word, FUTEX_WAIT_BITSET_PRIVATE | FUTEX_CLOCK_REALTIME, 0,
                    DEADLINE(CLOCK_REALTIME, 1)),
              ETIMEDOUT);
  AT(2);
}

CASE(ZeroTimeout) {
  CHECK_FAILS(Futex(&word, FUTEX_WAIT_PRIVATE, 0, SPAN(0)), ETIMEDOUT);
  AT(0);
}

CASE(WrongValueBeatsAnyTimeout) {
  CHECK_FAILS(Futex(&word, FUTEX_WAIT_PRIVATE, 1, SPAN(kLong)), EAGAIN);
  CHECK_FAILS(Futex(&word, FUTEX_WAIT_PRIVATE, 1, SPAN(0)), EAGAIN);
  AT(0);
}

CASE(BadArguments) {
  CHECK_FAILS(Futex(&word, FUTEX_WAIT_PRIVATE, 0, NANOSECONDS(-1)), EINVAL);
  CHECK_FAILS(Futex(&word, FUTEX_WAIT_PRIVATE, 0, (void*)8), EFAULT);
  CHECK_FAILS(Futex((int*)8, FUTEX_WAIT_PRIVATE, 0, SPAN(kLong)), EFAULT);
  CHECK_FAILS(Futex((int*)((char*)&word + 1), FUTEX_WAIT_PRIVATE, 0, SPAN(kLong)), EINVAL);
  CHECK_FAILS(syscall(SYS_futex, &word, FUTEX_WAIT_BITSET, 0, DEADLINE(CLOCK_MONOTONIC, 1), 0, 0),
              EINVAL);
  AT(0);
}

static void WakeOne(void) { CHECK_EQ(Futex(&word, FUTEX_WAKE_PRIVATE, 1, NULL), 1); }

CASE(WakeCountsTheTimedWaiter) {
  const pthread_t waker = ThreadAt(1, WakeOne);
  CHECK_EQ(Futex(&word, FUTEX_WAIT_PRIVATE, 0, SPAN(kLong)), 0);
  AT(1);
  Join(waker);
}

// The fourth argument of a requeue is a count, not a time.
static void RequeueThenWake(void) {
  CHECK_EQ(syscall(SYS_futex, &word, FUTEX_CMP_REQUEUE_PRIVATE, 0, 1, &second_word, 0), 1);
  Reach(2);
  CHECK_EQ(Futex(&second_word, FUTEX_WAKE_PRIVATE, 1, NULL), 1);
}

CASE(RequeuedWaiter) {
  const pthread_t waker = ThreadAt(1, RequeueThenWake);
  CHECK_EQ(Futex(&word, FUTEX_WAIT_PRIVATE, 0, SPAN(kLong)), 0);
  AT(2);
  Join(waker);
}

CASE(TimedWaitNeverRestarts) {
  InterruptAt(1, SA_RESTART);
  CHECK_FAILS(Futex(&word, FUTEX_WAIT_PRIVATE, 0, SPAN(kLong)), EINTR);
  AT(1);
}

static void InterruptThenWake(void) {
  OK(tgkill(case_pid, case_pid, SIGUSR1));
  Reach(2);
  WakeOne();
}

CASE(UntimedWaitRestarts) {
  Catch(SIGUSR1, SA_RESTART);
  ThreadAt(1, InterruptThenWake);
  CHECK_EQ(Futex(&word, FUTEX_WAIT_PRIVATE, 0, NULL), 0);
  AT(2);
  CHECK_EQ(caught, 1);
}

CASE(WaitForRequeueToAPriorityLock) {
  CHECK_FAILS(syscall(SYS_futex, &word, FUTEX_WAIT_REQUEUE_PI_PRIVATE, 0,
                      DEADLINE(CLOCK_MONOTONIC, 1), &second_word, 0),
              ETIMEDOUT);
  AT(1);
}

// Before Linux 5.16 the call is missing, so callers can do without; but it must not wait for real.
CASE(VectorWait) {
  struct futex_waitv waiter = {.uaddr = (long)&word, .flags = FUTEX_32 | FUTEX_PRIVATE_FLAG};
  CHECK_EQ(syscall(SYS_futex_waitv, &waiter, 1, 0, DEADLINE(CLOCK_MONOTONIC, 1), CLOCK_MONOTONIC),
           -1);
  CHECK(errno == ETIMEDOUT || errno == ENOSYS);
  AT(errno == ETIMEDOUT);
}
