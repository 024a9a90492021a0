// A process with its own rate never wakes early by its own clock, and at most a rounding late.
#include <sys/timerfd.h>

#include "tests/support/cases.h"

enum { kRounding = 2 };

static void BySleep(long length) { OK(nanosleep(NANOSECONDS(length), NULL)); }
static void ByPpoll(long length) { OK(ppoll(NULL, 0, NANOSECONDS(length), NULL)); }

static void ByDate(long length) {
  const struct timespec date = Timespec(Read(CLOCK_REALTIME) + length);
  CHECK_EQ(clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &date, NULL), 0);
}

static void ByTimerfd(long length) {
  const int timer = OK(timerfd_create(CLOCK_MONOTONIC, 0));
  OK(timerfd_settime(timer, 0, &(struct itimerspec){.it_value = Timespec(length)}, NULL));
  OK(read(timer, &(long){0}, sizeof(long)));
  close(timer);
}

static void CheckEveryWait(void) {
  void (*const waits[])(long) = {BySleep, ByPpoll, ByDate, ByTimerfd};
  for (long length = 1; length < Units(kLong); length = length * 3 + 1) {
    for (size_t i = 0; i < sizeof waits / sizeof *waits; ++i) {
      const long before = Now();
      waits[i](length);
      CHECK_RANGE(Now() - before, length, length + kRounding);
    }
  }
}

CASE(FastClock, .world_only = true, .flags = "--drift 37ppm") { CheckEveryWait(); }
CASE(SlowClock, .world_only = true, .flags = "--drift=-12345ppm") { CheckEveryWait(); }
CASE(OffsetClock, .world_only = true, .flags = "--offset 1h --drift 1ppm") { CheckEveryWait(); }

CASE(PeriodicTimerKeepsItsPhase, .world_only = true, .flags = "--drift 37ppm") {
  const int timer = OK(timerfd_create(CLOCK_MONOTONIC, 0));
  const struct timespec period = Timespec(1234567);
  OK(timerfd_settime(timer, 0, &(struct itimerspec){period, period}, NULL));
  for (long tick = 1; tick <= 500; ++tick) {
    OK(read(timer, &(long){0}, sizeof(long)));
    CHECK_RANGE(Elapsed() - tick * FromTimespec(period), 0, kRounding);
  }
}
