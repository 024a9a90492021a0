// setitimer and alarm, which share one timer.
#include "tests/support/cases.h"

static void Arm(double first, double period) {
  OK(setitimer(ITIMER_REAL, &(struct itimerval){*TIMEVAL(period), *TIMEVAL(first)}, NULL));
}

static long TimeLeft(void) {
  struct itimerval state;
  OK(getitimer(ITIMER_REAL, &state));
  return FromTimeval(state.it_value);
}

static void AwaitAlarm(void) { CHECK_EQ(sigwaitinfo(SetOf(SIGALRM), NULL), SIGALRM); }

CASE(ItimerRepeats) {
  Block(SIGALRM);
  Arm(2, 1);
  for (int tick = 2; tick < 5; ++tick) {
    AwaitAlarm();
    AT(tick);
  }
}

// It repeats in case the first tick comes, natively, before the wait has begun.
CASE(ItimerInterruptsPlainWaits) {
  Catch(SIGALRM, 0);
  Arm(1, 1);
  CHECK_FAILS(pause(), EINTR);
  CHECK_FAILS(read(Pipe().in, &(char){0}, 1), EINTR);
  CHECK_FAILS(nanosleep(SPAN(kLong), NULL), EINTR);
  AT(3);
}

CASE(ItimerTicksMergeWhileBlocked, .world_only = true) {
  Block(SIGALRM);
  Arm(1, 1);
  Sleep(3.5);
  AwaitAlarm();
  AwaitAlarm();
  AT(4);
}

CASE(ItimerReportsTheTimeLeft) {
  CHECK_EQ(TimeLeft(), 0);
  Arm(kLong, 0);
  Sleep(1);
  CHECK_LEFT(TimeLeft(), kLong - 1, kLong);
  Arm(0, 0);
  CHECK_EQ(TimeLeft(), 0);
}

CASE(ItimerBadArguments) {
  CHECK_FAILS(setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 1000000}}, NULL), EINVAL);
  CHECK_FAILS(setitimer(7, &(struct itimerval){0}, NULL), EINVAL);
  CHECK_FAILS(syscall(SYS_getitimer, ITIMER_REAL, 8), EFAULT);
}

CASE(ProfilingTimerStaysReal) {
  Catch(SIGPROF, 0);
  OK(setitimer(ITIMER_PROF, &(struct itimerval){.it_value = {0, 1000}}, NULL));
  while (!caught) Compute(kMillisecond);
  AT(0);
}

CASE(AlarmKillsByDefault) {
  CHILD {
    alarm(1);
    pause();
  }
  CHECK_EQ(Reap(last_child), 128 + SIGALRM);
  CHECK_EXACT(Elapsed(), kSecond);
}

CASE(AlarmReturnsTheSecondsLeftRounded) {
  CHECK_EQ(alarm(1000), 0);
  Sleep(1);
  CHECK_RANGE(alarm(0), in_world ? 400 : 980, in_world ? 400 : 1000);
  CHECK_EQ(TimeLeft(), 0);
}

CASE(AlarmIsNotInherited) {
  alarm(100);
  CHILD { CHECK_EQ(TimeLeft(), 0); }
  CHECK(TimeLeft() > 0);
}

CASE(AwaitInheritedAlarm, .by_name_only = true) {
  AwaitAlarm();
  AT(2);
}

CASE(ItimerSurvivesExec) {
  CHILD {
    Block(SIGALRM);
    Arm(2, 0);
    Sleep(1);
    Exec("AwaitInheritedAlarm");
  }
}
