// Processes for a test to kill, each busy with a different part of Lockstep.
#include <semaphore.h>
#include <sys/timerfd.h>

#include "tests/support/cases.h"

enum { kStep = 10 * kMillisecond };

static void BySleep(void) { OK(nanosleep(NANOSECONDS(kStep), NULL)); }
static void ByThread(void) { Join(Thread(BySleep)); }

static void ByPoll(void) {
  const Pair pipe = Pipe();
  CHECK_EQ(poll(READABLE(pipe.in), 1, kStep / kMillisecond), 0);
  close(pipe.in);
  close(pipe.out);
}

static void ByFutex(void) {
  sem_t empty;
  sem_init(&empty, 0, 0);
  CHECK_FAILS(sem_clockwait(&empty, CLOCK_MONOTONIC, NANOSECONDS(Now() + kStep)), ETIMEDOUT);
}

static void ByTimerfd(void) {
  const int timer = OK(timerfd_create(CLOCK_MONOTONIC, 0));
  OK(timerfd_settime(timer, 0, &(struct itimerspec){.it_value = {0, kStep}}, NULL));
  OK(read(timer, &(long){0}, sizeof(long)));
  close(timer);
}

static void ByAlarm(void) {
  Block(SIGALRM);
  ualarm(kStep / 1000, 0);
  OK(sigwaitinfo(SetOf(SIGALRM), NULL));
}

// The child may be killed too.
static void ByExec(void) {
  CHILD { execlp("true", "true", NULL); }
  Reap(last_child);
  BySleep();
}

static void (*const waits[])(void) = {BySleep,   ByThread, ByPoll, ByFutex,
                                      ByTimerfd, ByAlarm,  ByExec};
enum { kKinds = sizeof waits / sizeof *waits };

static pid_t StartVictim(int kind) {
  CHILD {
    for (;;) {
      const long before = Now();
      waits[kind]();
      CHECK_EQ(Now() - before, kStep);
    }
  }
  return last_child;
}

// Replaces each victim that is killed, and shows each time that the clock still moves.
CASE(ReplaceTheKilled, .by_name_only = true) {
  pid_t victims[kKinds];
  printf("%d\n", getpid());
  for (int kind = 0; kind < kKinds; ++kind) victims[kind] = StartVictim(kind);
  for (int deaths = 0, status; deaths < 400; ++deaths) {
    const pid_t dead = OK(wait(&status));
    CHECK_EQ(status, SIGKILL);
    const long before = Now();
    BySleep();
    CHECK_EQ(Now() - before, kStep);
    for (int kind = 0; kind < kKinds; ++kind) {
      if (victims[kind] == dead) victims[kind] = StartVictim(kind);
    }
  }
  exit(0);
}

CASE(WaitInEveryWay, .by_name_only = true) {
  for (int kind = 0; kind < kKinds; ++kind) StartVictim(kind);
  CHILD { Sleep(kLong); }
  CHILD { Take(Pipe().in); }
  CHILD { raise(SIGSTOP); }
  CHILD {
    Handle(SIGHUP, SIG_IGN, 0);
    Handle(SIGTERM, SIG_IGN, 0);
    OK(setpgid(0, 0));
    pause();
  }
  BySleep();
  puts("ready");
}
