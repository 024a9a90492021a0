// The programs that the benchmarks time. Usage: workload NAME COUNT [NODES]
//
// Each prints one line of figures, and exits 0 only if its virtual time was exact. Real time is
// taken from the processor's time-stamp counter, the one clock that nothing here virtualises, so
// that start-up and tear-down stay out of the figures.
#ifndef TOOLS_BENCH_WORKLOADS_WORKLOAD_H_
#define TOOLS_BENCH_WORKLOADS_WORKLOAD_H_

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { kMillisecond = 1000000, kSecond = 1000000000 };

typedef struct {
  long operations;
  long ticks;
  long elapsed;
  long expected;
  atomic_long lost;  // Timeouts that fired falsely, and other plainly wrong results.
  atomic_long late;  // Messages that took any time at all.
  atomic_int turn;
} Result;

extern Result* result;  // Shared by all of a workload's processes.
extern long count;
extern long nodes;

static inline long Must(long value, const char* call) {
  if (value < 0) {
    perror(call);
    exit(2);
  }
  return value;
}

static inline long Ticks(void) { return (long)__builtin_ia32_rdtsc(); }

static inline long Read(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec * kSecond + now.tv_nsec;
}

static inline long Now(void) { return Read(CLOCK_MONOTONIC); }

static inline struct timespec Timespec(long nanoseconds) {
  return (struct timespec){nanoseconds / kSecond, nanoseconds % kSecond};
}

static inline void SleepMillisecond(void) { nanosleep(&(struct timespec){0, kMillisecond}, NULL); }

static inline void SleepUntil(long instant) {
  const struct timespec deadline = Timespec(instant);
  clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &deadline, NULL);
}

static inline void Begin(void) {
  result->elapsed = -Now();
  result->ticks = -Ticks();
}

static inline void End(long operations, long expected) {
  result->ticks += Ticks();
  result->elapsed += Now();
  result->operations = operations;
  result->expected = expected;
}

static inline pthread_t StartThread(void* (*run)(void*), void* argument) {
  pthread_t thread;
  errno = pthread_create(&thread, NULL, run, argument);
  Must(-errno, "pthread_create");
  return thread;
}

// alone.c
void Reads(void);
void Sleeps(void);
void ConditionWaits(void);
void TimerfdTicks(void);
void PosixTimerTicks(void);

// threads.c
void HandOvers(void);
void Sleepers(void);

// sockets.c
void Pings(void);
void AnnouncedMessages(void);
void PollingRing(void);
void ThreadedRing(void);

// processes.c
void Futex(void);
void PipeTrips(void);
void TerminalTrips(void);
void Spawns(void);

#endif  // TOOLS_BENCH_WORKLOADS_WORKLOAD_H_
