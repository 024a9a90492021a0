// A little of everything, to be built in many ways.
#include <semaphore.h>

#include "tests/support/cases.h"

static sem_t posted;

static void Post(void) { sem_post(&posted); }

static void WaitInManyWays(void) {
  sem_init(&posted, 0, 0);
  const pthread_t poster = ThreadAt(1, Post);
  OK(sem_timedwait(&posted, DEADLINE(CLOCK_REALTIME, kLong)));
  Join(poster);
  AT(1);
  CHECK_FAILS(sem_timedwait(&posted, DEADLINE(CLOCK_REALTIME, 1)), ETIMEDOUT);
  CHECK_EQ(poll(READABLE(Pipe().in), 1, Milliseconds(1)), 0);
  InterruptAt(4, 0);
  CHECK_FAILS(nanosleep(SPAN(kLong), NULL), EINTR);
  AT(4);
}

CASE(AfterExec, .by_name_only = true) {
  Sleep(1);
  AT(5);
}

CASE(Everything) {
  WaitInManyWays();
  CHILD { Exec("AfterExec"); }
}

CASE(Leak, .by_name_only = true) {
  Sleep(1);
  for (int i = 0; i < 10; ++i) CHECK(strdup("lost"));
}
