// Loops that poll the clock or yield are moved on; ordinary reads and computing are not.
#include <sched.h>

#include "tests/support/cases.h"

// The length of most spins here, in units. In a world it is 600 us, some hundred steps.
static double Brief(void) { return in_world ? 1e-6 : 1; }

// A short spin goes in steps of this many nanoseconds.
enum { kStep = 1280 };

static void CheckSpinEnded(void) {
  const long end = Units(Brief());
  CHECK_RANGE(Elapsed(), end, in_world ? end + kStep : Units(kLong));
}

static void Spin(void) {
  while (Elapsed() < Units(Brief())) continue;
}

CASE(SpinOnTheClock) {
  Spin();
  CheckSpinEnded();
}

CASE(SpinOnGettimeofday, .flags = "--fast-spins") {
  const long end = Read(CLOCK_REALTIME) + Units(1);
  for (struct timeval now = {0}; FromTimeval(now) < end;) gettimeofday(&now, NULL);
  CHECK_RANGE(Elapsed(), Units(1), Units(in_world ? 1.001 : kLong));
}

CASE(SpinWithYields) {
  while (Elapsed() < Units(Brief())) sched_yield();
  CheckSpinEnded();
}

CASE(SpinWithPollsThatDoNotWait) {
  const Pair pipe = Pipe();
  while (Elapsed() < Units(Brief())) CHECK_EQ(poll(READABLE(pipe.in), 1, 0), 0);
  CheckSpinEnded();
}

CASE(SpinDoesNotJumpToAFarDeadline) {
  CHILD { Sleep(kLong); }
  Spin();
  CheckSpinEnded();
  OK(kill(last_child, SIGKILL));
  Reap(last_child);
}

CASE(TwoSpinners) {
  const pthread_t other = Thread(Spin);
  Spin();
  Join(other);
  CheckSpinEnded();
}

CASE(SecondSpinStartsAfresh, .world_only = true) {
  Spin();
  Sleep(1);
  const long end = Now() + kMillisecond;
  while (Now() < end) continue;
  CHECK_RANGE(Now() - end, 0, kStep);
}

static atomic_bool woken;

static void SleepThenWake(void) {
  SleepUntil(Brief());
  AT(Brief());
  woken = true;
}

CASE(SpinNeverPassesASleeper) {
  Thread(SleepThenWake);
  while (!woken) Now();
  CheckSpinEnded();
}

CASE(YieldLoopLetsASleeperWake) {
  Thread(SleepThenWake);
  while (!woken) sched_yield();
  CheckSpinEnded();
}

CASE(LoopOfEmptySleepsLetsASleeperWake) {
  Thread(SleepThenWake);
  while (!woken) usleep(0);
  CheckSpinEnded();
}

static void ComputeThenWake(void) {
  Compute(100L * kMillisecond);
  AT(0);
  woken = true;
}

CASE(SpinWaitsForAThreadThatComputes, .world_only = true) {
  Thread(ComputeThenWake);
  while (!woken) Now();
}

// Each pass asks for what is left, rounded down, so the last ones ask for nothing.
CASE(LoopThatWaitsForWholeMillisecondsLeft) {
  const long end = Units(1) + kMillisecond / 200;
  for (long left; (left = end - Elapsed()) > 0;) OK(poll(NULL, 0, (int)(left / kMillisecond)));
  CHECK_RANGE(Elapsed(), end, in_world ? end + kMillisecond : Units(kLong));
}

CASE(LoopThatWaitsUntilStrictlyPast) {
  while (Elapsed() <= Units(1)) SleepUntil(1);
  CHECK_RANGE(Elapsed(), Units(1) + 1, in_world ? Units(1) + kMillisecond : Units(kLong));
}

static void WakeSoon(void) {
  OK(nanosleep(NANOSECONDS(10L * kMillisecond), NULL));
  woken = true;
}

CASE(PastTheBusyLimitTimeFlows, .flags = "--busy-limit 50ms", .notice = "spins_cases") {
  const pthread_t sleeper = Thread(WakeSoon);
  while (!woken) continue;
  Join(sleeper);
  CHECK(Elapsed() >= 10L * kMillisecond);
  Sleep(1);
  const long still_again = Now();
  Compute(10L * kMillisecond);
  CHECK_EXACT(Now() - still_again, 0);
}

CASE(BusyLimitNeedsADeadline, .world_only = true, .flags = "--busy-limit 20ms") {
  Compute(100L * kMillisecond);
  AT(0);
}

CASE(BusyLimitIsForEachInstant, .world_only = true, .flags = "--busy-limit 100ms") {
  CHILD { Sleep(kLong); }
  for (int instant = 0; instant < 8; ++instant) {
    Compute(30L * kMillisecond);
    AT(instant);
    Sleep(1);
  }
}

CASE(BusyLimitIsForEachProcess, .world_only = true, .flags = "--busy-limit 100ms") {
  for (int i = 0; i < 8; ++i) {
    CHILD {
      Compute(30L * kMillisecond);
      AT(0);
    }
  }
  Sleep(1);
}
