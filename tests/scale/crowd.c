// Many threads, many processes, and long runs.
#include <semaphore.h>
#include <sys/mman.h>
#include <sys/timerfd.h>

#include "tests/support/cases.h"

enum { kThreadLimit = 30000, kStackSize = 65536 };

static sem_t never;
static Pair silent;

// Each member of the crowd wakes at its own nanosecond, from one of three kinds of wait.
static void* WaitAsMember(void* argument) {
  const long index = (long)argument;
  const long length = Units(1) + index;
  if (index % 3 == 0) OK(nanosleep(NANOSECONDS(length), NULL));
  if (index % 3 == 1) CHECK_EQ(ppoll(READABLE(silent.in), 1, NANOSECONDS(length), NULL), 0);
  if (index % 3 == 2) {
    CHECK_FAILS(sem_clockwait(&never, CLOCK_MONOTONIC, NANOSECONDS(Now() + length)), ETIMEDOUT);
  }
  CHECK_EQ(Elapsed(), length);
  return NULL;
}

static void Prepare(void) {
  sem_init(&never, 0, 0);
  silent = Pipe();
}

// Returns how many were started. One mapping holds all stacks, to stay under vm.max_map_count.
static long RunThreads(long wanted) {
  static pthread_t threads[kThreadLimit + 100];
  char* stacks = mmap(NULL, wanted * kStackSize, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  Prepare();
  long count = 0;
  for (; count < wanted; ++count) {
    CHECK_EQ(pthread_attr_setstack(&attributes, stacks + count * kStackSize, kStackSize), 0);
    const int error = pthread_create(&threads[count], &attributes, WaitAsMember, (void*)count);
    if (error == EAGAIN) break;
    CHECK_EQ(error, 0);
  }
  for (long i = 0; i < count; ++i) Join(threads[i]);
  return count;
}

CASE(TenThousandThreads, .by_name_only = true) { CHECK_EQ(RunThreads(10000), 10000); }

static void SleepAUnit(void) { Sleep(1); }

CASE(TooManyThreads, .by_name_only = true) {
  CHECK_EQ(1 + RunThreads(kThreadLimit + 100), kThreadLimit);
  Sleep(1);
  Join(Thread(SleepAUnit));
}

CASE(TwoThousandProcesses, .by_name_only = true) {
  Prepare();
  for (long i = 0; i < 2000; ++i) {
    CHILD { WaitAsMember((void*)i); }
  }
}

CASE(TwoThousandProcessesWithTimers, .by_name_only = true) {
  for (long i = 0; i < 2000; ++i) {
    CHILD {
      const int timer = OK(timerfd_create(CLOCK_MONOTONIC, 0));
      OK(timerfd_settime(timer, 0, &(struct itimerspec){{0}, Timespec(Units(1) + i)}, NULL));
      OK(read(timer, &(long){0}, sizeof(long)));
      CHECK_EQ(Elapsed(), Units(1) + i);
    }
  }
}

// The daemon leads the session that the test started.
static long DaemonKibibytes(void) {
  char line[256];
  snprintf(line, sizeof line, "/proc/%d/status", getsid(0));
  FILE* status = fopen(line, "r");
  long total = 0;
  for (long part; fgets(line, sizeof line, status);) {
    if (sscanf(line, "RssAnon: %ld", &part) || sscanf(line, "RssShmem: %ld", &part)) total += part;
  }
  fclose(status);
  CHECK(total > 0);
  return total;
}

static void CheckMemoryStaysFlat(void (*step)(void)) {
  const long steps = atol(getenv("STEPS"));
  for (long i = 0; i < steps / 10; ++i) step();
  const long warm = DaemonKibibytes();
  for (long i = 0; i < steps; ++i) step();
  CHECK_RANGE(DaemonKibibytes(), 0, warm + 256);
}

static Pair request;
static Pair reply;

// Two waits that end early, and so leave far deadlines to be forgotten, and one that expires.
static void Exchange(void) {
  Put(request.out);
  CHECK_EQ(poll(READABLE(reply.in), 1, Milliseconds(kLong)), 1);
  Take(reply.in);
}

CASE(ManyWaits, .by_name_only = true) {
  request = Pipe();
  reply = Pipe();
  CHILD {
    close(request.out);
    while (poll(READABLE(request.in), 1, Milliseconds(kLong)) && read(request.in, &(char){0}, 1)) {
      OK(nanosleep(NANOSECONDS(1), NULL));
      Put(reply.out);
    }
  }
  CheckMemoryStaysFlat(Exchange);
  close(request.out);
}

static void LiveBriefly(void) {
  CHILD {
    alarm(1000);
    OK(timerfd_settime(timerfd_create(CLOCK_MONOTONIC, 0), 0, SCHEDULE(kLong, 0), NULL));
    OK(nanosleep(NANOSECONDS(1), NULL));
  }
  CHECK_EQ(Reap(last_child), 0);
}

CASE(ManyProcesses, .by_name_only = true) { CheckMemoryStaysFlat(LiveBriefly); }
