#include <sys/epoll.h>
#include <sys/timerfd.h>

#include "tests/support/cases.h"

static int Armed(double first, double period) {
  const int timer = OK(timerfd_create(CLOCK_MONOTONIC, 0));
  OK(timerfd_settime(timer, 0, SCHEDULE(first, period), NULL));
  return timer;
}

static long Expirations(int timer) {
  long count[2];
  CHECK_EQ(read(timer, count, sizeof count), sizeof *count);
  return count[0];
}

static bool FiresWithin(int timer, double units) {
  return OK(poll(READABLE(timer), 1, Milliseconds(units)));
}

CASE(TimerfdFiresOnce) {
  const int timer = Armed(1, 0);
  CHECK_EQ(Expirations(timer), 1);
  AT(1);
  CHECK(!FiresWithin(timer, 2));
}

CASE(TimerfdRepeats) {
  const int timer = Armed(2, 1);
  for (int tick = 2; tick < 5; ++tick) {
    CHECK_EXACT(Expirations(timer), 1);
    AT(tick);
  }
}

CASE(TimerfdCountsMissedTicks) {
  const int timer = Armed(1, 1);
  Sleep(3.5);
  CHECK_EXACT(Expirations(timer), 3);
  CHECK_EXACT(Expirations(timer), 1);
  AT(4);
}

CASE(TimerfdCountsBillionsOfTicksQuickly) {
  const int timer = OK(timerfd_create(CLOCK_MONOTONIC, 0));
  OK(timerfd_settime(timer, 0, &(struct itimerspec){{0, 100}, {0, 100}}, NULL));
  OK(nanosleep(NANOSECONDS(Units(1) + 50), NULL));
  CHECK_EXACT(Expirations(timer), Units(1) / 100);
}

static void CheckAbsolute(clockid_t clock) {
  const int timer = OK(timerfd_create(clock, 0));
  const struct itimerspec date = {.it_value = *DEADLINE(clock, 1)};
  OK(timerfd_settime(timer, TFD_TIMER_ABSTIME, &date, NULL));
  CHECK(FiresWithin(timer, kLong));
  AT(1);
}

CASE(TimerfdAtAMonotonicTime) { CheckAbsolute(CLOCK_MONOTONIC); }
CASE(TimerfdAtADate) { CheckAbsolute(CLOCK_REALTIME); }
CASE(TimerfdAtABootTime) { CheckAbsolute(CLOCK_BOOTTIME); }

CASE(TimerfdInThePastCountsItsPeriods) {
  const int timer = OK(timerfd_create(CLOCK_REALTIME, 0));
  const struct itimerspec past = {*SPAN(1), *DEADLINE(CLOCK_REALTIME, -2.5)};
  OK(timerfd_settime(timer, TFD_TIMER_ABSTIME, &past, NULL));
  CHECK_EXACT(Expirations(timer), 3);
  AT(0);
}

CASE(TimerfdReportsTheTimeLeft) {
  const int timer = Armed(kLong, 7);
  struct itimerspec state;
  Sleep(1);
  OK(timerfd_gettime(timer, &state));
  CHECK_LEFT(FromTimespec(state.it_value), kLong - 1, kLong);
  CHECK_EQ(FromTimespec(state.it_interval), Units(7));
  Sleep(1);
  OK(timerfd_settime(timer, 0, SCHEDULE(0, 0), &state));
  CHECK_LEFT(FromTimespec(state.it_value), kLong - 2, kLong);
  OK(timerfd_gettime(timer, &state));
  CHECK_EQ(FromTimespec(state.it_value), 0);
}

CASE(TimerfdSetAgainForgetsItsTicks) {
  const int timer = Armed(1, 0);
  CHECK(FiresWithin(timer, kLong));
  OK(timerfd_settime(timer, 0, SCHEDULE(kLong, 0), NULL));
  CHECK(!FiresWithin(timer, 0));
}

CASE(TimerfdFlags) {
  const int timer = OK(timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC));
  CHECK_FAILS(read(timer, &(long){0}, sizeof(long)), EAGAIN);
  CHECK_EQ(fcntl(timer, F_GETFD), FD_CLOEXEC);
  CHECK_EQ(fcntl(Armed(1, 0), F_GETFD), 0);
}

CASE(TimerfdTakesTheLowestDescriptor) {
  const int lowest = OK(dup(0));
  close(lowest);
  CHECK_EQ(Armed(1, 0), lowest);
  CHECK_EQ(dup(0), lowest + 1);
}

CASE(TimerfdBadArguments) {
  CHECK_FAILS(timerfd_create(CLOCK_PROCESS_CPUTIME_ID, 0), EINVAL);
  CHECK_FAILS(timerfd_create(CLOCK_MONOTONIC, 1), EINVAL);
  CHECK_FAILS(timerfd_settime(Pipe().in, 0, SCHEDULE(1, 0), NULL), EINVAL);
  CHECK_FAILS(timerfd_settime(-1, 0, SCHEDULE(1, 0), NULL), EBADF);
  CHECK_FAILS(timerfd_settime(Armed(0, 0), 0, SCHEDULE(-1, 0), NULL), EINVAL);
  CHECK_FAILS(syscall(SYS_timerfd_settime, Armed(0, 0), 0, 8, NULL), EFAULT);
}

CASE(TimerfdClosedLeavesEpoll) {
  const int epoll = OK(epoll_create1(0));
  const int timer = Armed(1, 1);
  OK(epoll_ctl(epoll, EPOLL_CTL_ADD, timer, &(struct epoll_event){EPOLLIN}));
  CHECK_EQ(epoll_wait(epoll, &(struct epoll_event){0}, 1, Milliseconds(kLong)), 1);
  close(timer);
  CHECK_EQ(epoll_wait(epoll, &(struct epoll_event){0}, 1, Milliseconds(2)), 0);
  AT(3);
}

CASE(TimerfdEdgeTriggered) {
  const int epoll = OK(epoll_create1(0));
  const int timer = Armed(1, 1);
  OK(epoll_ctl(epoll, EPOLL_CTL_ADD, timer, &(struct epoll_event){EPOLLIN | EPOLLET}));
  for (int tick = 1; tick <= 3; ++tick) {
    CHECK_EQ(epoll_wait(epoll, &(struct epoll_event){0}, 1, Milliseconds(kLong)), 1);
    CHECK_EXACT(Expirations(timer), 1);
    AT(tick);
  }
}

CASE(TimerfdSetThroughACopyInAChild) {
  const int timer = Armed(0, 0);
  CHILD {
    Reach(1);
    OK(timerfd_settime(dup(timer), 0, SCHEDULE(1, 0), NULL));
  }
  CHECK_EQ(Expirations(timer), 1);
  AT(2);
}

enum { kInheritedTimer = 40 };

CASE(UseInheritedTimerfd, .by_name_only = true) {
  CHECK_EQ(Expirations(kInheritedTimer), 1);
  OK(timerfd_settime(kInheritedTimer, 0, SCHEDULE(1, 0), NULL));
  CHECK_EQ(Expirations(kInheritedTimer), 1);
  AT(2);
}

CASE(TimerfdSurvivesExec) {
  CHILD {
    OK(dup2(Armed(1, 0), kInheritedTimer));
    Exec("UseInheritedTimerfd");
  }
}

CASE(TimerfdsByTheThousand) {
  for (int i = 0; i < 5000; ++i) close(Armed(kLong, 0));
  CHECK_EQ(Expirations(Armed(1, 0)), 1);
  AT(1);
}
