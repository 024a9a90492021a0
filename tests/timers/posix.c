// timer_create and its family.
#include <semaphore.h>

#include "tests/support/cases.h"

enum { kValue = 42 };

static timer_t Create(clockid_t clock, struct sigevent event) {
  timer_t timer;
  OK(timer_create(clock, &event, &timer));
  return timer;
}

static timer_t Armed(int notify, double first, double period) {
  const timer_t timer = Create(CLOCK_MONOTONIC, (struct sigevent){{kValue}, SIGRTMIN, notify});
  Block(SIGRTMIN);
  OK(timer_settime(timer, 0, SCHEDULE(first, period), NULL));
  return timer;
}

static siginfo_t AwaitTick(void) {
  siginfo_t info;
  CHECK_EQ(sigwaitinfo(SetOf(SIGRTMIN), &info), SIGRTMIN);
  return info;
}

static bool TicksWithin(double units) {
  return sigtimedwait(SetOf(SIGRTMIN), NULL, SPAN(units)) == SIGRTMIN;
}

CASE(TimerSignalCarriesItsValue) {
  Armed(SIGEV_SIGNAL, 1, 0);
  const siginfo_t info = AwaitTick();
  AT(1);
  CHECK_EQ(info.si_code, SI_TIMER);
  CHECK_EQ(info.si_value.sival_int, kValue);
  CHECK_EQ(info.si_overrun, 0);
  CHECK(!TicksWithin(2));
}

CASE(TimerRepeats) {
  Armed(SIGEV_SIGNAL, 2, 1);
  for (int tick = 2; tick < 5; ++tick) {
    CHECK_EXACT(AwaitTick().si_overrun, 0);
    AT(tick);
  }
}

CASE(TimerDefaultsToSigalrm) {
  timer_t timer;
  OK(timer_create(CLOCK_REALTIME, NULL, &timer));
  Block(SIGALRM);
  OK(timer_settime(timer, TIMER_ABSTIME, &(struct itimerspec){{0}, *DEADLINE(CLOCK_REALTIME, 1)},
                   NULL));
  CHECK_EQ(sigwaitinfo(SetOf(SIGALRM), NULL), SIGALRM);
  AT(1);
}

CASE(TimerOverrunsWhileBlocked) {
  const timer_t timer = Armed(SIGEV_SIGNAL, 1, 1);
  Sleep(4.5);
  CHECK_EXACT(AwaitTick().si_overrun, 3);
  CHECK_EXACT(timer_getoverrun(timer), 3);
  CHECK_EXACT(AwaitTick().si_overrun, 0);
  AT(5);
}

static atomic_int overruns_seen;

static void RecordOverruns(int number, siginfo_t* info, void* context) {
  (void)number;
  (void)context;
  if (caught++ == 0) overruns_seen = info->si_overrun;
}

CASE(TimerOverrunsReachAHandler) {
  const struct sigaction action = {.sa_sigaction = RecordOverruns, .sa_flags = SA_SIGINFO};
  OK(sigaction(SIGRTMIN, &action, NULL));
  Armed(SIGEV_SIGNAL, 1, 1);
  Sleep(3.5);
  CHECK_FAILS(sigsuspend(SetOf(0)), EINTR);
  CHECK_EXACT(caught, 1);
  CHECK_EXACT(overruns_seen, 2);
}

CASE(TimerWithoutASignalReportsTheTimeLeft) {
  const timer_t timer = Armed(SIGEV_NONE, 1, kLong);
  struct itimerspec state;
  CHECK(!TicksWithin(2));
  OK(timer_gettime(timer, &state));
  CHECK_LEFT(FromTimespec(state.it_value), kLong - 1, kLong);
  CHECK_EQ(FromTimespec(state.it_interval), Units(kLong));
}

CASE(TimerSetAgain) {
  struct itimerspec old;
  OK(timer_settime(Armed(SIGEV_SIGNAL, kLong, 0), 0, SCHEDULE(1, 0), &old));
  CHECK_LEFT(FromTimespec(old.it_value), kLong, kLong);
  AwaitTick();
  AT(1);
}

CASE(TimerDisarmedOrDeletedIsSilent, .world_only = true) {
  OK(timer_settime(Armed(SIGEV_SIGNAL, 1, 1), 0, SCHEDULE(0, 1), NULL));
  OK(timer_delete(Armed(SIGEV_SIGNAL, 1, 1)));
  CHECK(!TicksWithin(3));
}

CASE(TimerBadArguments) {
  timer_t timer = Armed(SIGEV_NONE, 0, 0);
  CHECK_FAILS(timer_settime(timer, 0, SCHEDULE(-1, 0), NULL), EINVAL);
  OK(timer_delete(timer));
  CHECK_FAILS(timer_gettime(timer, SCHEDULE(0, 0)), EINVAL);
  CHECK_FAILS(timer_create(99, NULL, &timer), EINVAL);
  CHECK_FAILS(timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_signo = 99}, &timer), EINVAL);
}

static void OwnATimer(void) {
  struct sigevent event = {.sigev_signo = SIGUSR1, .sigev_notify = SIGEV_THREAD_ID};
#ifdef __GLIBC__
  event._sigev_un._tid = gettid();
#else
  event.sigev_notify_thread_id = gettid();
#endif
  Block(SIGUSR1);
  OK(timer_settime(Create(CLOCK_MONOTONIC, event), 0, SCHEDULE(1, 0), NULL));
  Sleep(2);
  CHECK_EQ(sigwaitinfo(SetOf(SIGUSR1), NULL), SIGUSR1);
}

// If the signal went to the process, the main thread would take it and die.
CASE(TimerForOneThread) {
  Join(Thread(OwnATimer));
  AT(2);
}

static void Post(union sigval semaphore) { sem_post(semaphore.sival_ptr); }

CASE(TimerThatStartsThreads) {
  static sem_t ticks;
  sem_init(&ticks, 0, 0);
  const struct sigevent event = {
      .sigev_value.sival_ptr = &ticks, .sigev_notify = SIGEV_THREAD, .sigev_notify_function = Post};
  OK(timer_settime(Create(CLOCK_MONOTONIC, event), 0, SCHEDULE(1, 1), NULL));
  for (int tick = 1; tick <= 3; ++tick) {
    OK(sem_wait(&ticks));
    AT(tick);
  }
}

static void ArmAndExit(void) { Armed(SIGEV_SIGNAL, 1, 0); }

CASE(TimerOutlivesItsThread) {
  Block(SIGRTMIN);
  Join(Thread(ArmAndExit));
  AwaitTick();
  AT(1);
}

CASE(TimerOnCpuTimeStaysReal) {
  Catch(SIGUSR1, 0);
  const timer_t timer = Create(CLOCK_PROCESS_CPUTIME_ID, (struct sigevent){.sigev_signo = SIGUSR1});
  OK(timer_settime(timer, 0, &(struct itimerspec){.it_value = {0, kMillisecond}}, NULL));
  while (!caught) Compute(kMillisecond);
  AT(0);
}

CASE(TimerIsNotInherited) {
  const timer_t timer = Armed(SIGEV_SIGNAL, 1, 1);
  CHILD {
    CHECK_FAILS(timer_gettime(timer, SCHEDULE(0, 0)), EINVAL);
    CHECK(!TicksWithin(2));
  }
  AwaitTick();
  AT(1);
}

CASE(ExpectNoTick, .by_name_only = true) { CHECK(!TicksWithin(3)); }

CASE(TimerEndsAtExec) {
  CHILD {
    Armed(SIGEV_SIGNAL, in_world ? 1 : kLong, 1);
    Exec("ExpectNoTick");
  }
}

CASE(TimerSurvivesAFailedExec) {
  Armed(SIGEV_SIGNAL, 1, 0);
  CHECK_FAILS(execv("missing", CommandFor("")), ENOENT);
  AwaitTick();
  AT(1);
}
