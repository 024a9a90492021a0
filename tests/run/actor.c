// What the tests of `lockstep run` need beyond the shell's own tools.
#include <sys/auxv.h>
#include <sys/random.h>

#include "tests/support/cases.h"

static void* PrintAfterATie(void* index) {
  SleepUntil(1);
  printf("%ld", (long)index);
  return NULL;
}

CASE(PrintOrderOfTies, .by_name_only = true) {
  pthread_t threads[10];
  for (long i = 0; i < 10; ++i) {
    CHECK_EQ(pthread_create(&threads[i], NULL, PrintAfterATie, (void*)i), 0);
  }
  for (int i = 0; i < 10; ++i) Join(threads[i]);
}

static void PrintRandomNumbers(void) {
  long from[5];
  OK(getrandom(&from[0], sizeof(long), 0));
  OK(Inline(SYS_getrandom, (long)&from[1], sizeof(long), 0, 0));
  OK(read(open("/dev/urandom", O_RDONLY), &from[2], sizeof(long)));
  CHECK_EQ(fread(&from[3], sizeof(long), 1, fopen("/dev/urandom", "r")), 1);
  memcpy(&from[4], (char*)getauxval(AT_RANDOM) + 8, sizeof(long));
  for (int i = 0; i < 5; ++i) printf("%lx\n", from[i]);
}

CASE(PrintRandom, .by_name_only = true) { PrintRandomNumbers(); }

CASE(PrintRandomInTwoPrograms, .by_name_only = true) {
  for (int i = 0; i < 2; ++i) {
    CHILD { Exec("PrintRandom"); }
    CHECK_EQ(Reap(last_child), 0);
  }
}

CASE(ForksDrawDifferentNumbers, .by_name_only = true) {
  long* drawn = Shared(3 * sizeof(long));
  for (int i = 0; i < 2; ++i) {
    CHILD { OK(getrandom(&drawn[i], sizeof(long), 0)); }
    CHECK_EQ(Reap(last_child), 0);
  }
  OK(getrandom(&drawn[2], sizeof(long), 0));
  CHECK(drawn[0] != drawn[1] && drawn[1] != drawn[2] && drawn[0] != drawn[2]);
}

CASE(SleepOverACentury, .by_name_only = true) {
  OK(nanosleep(NANOSECONDS(101L * 366 * 86400 * kSecond), NULL));
}

CASE(ComputePastTheDefaultBusyLimit, .by_name_only = true) {
  CHILD { Sleep(1); }
  Compute(2300L * kMillisecond);
  AT(0);
}

// Writes far more than a pipe holds, while a child waits with a timeout for that to end.
CASE(FloodStandardOutput, .by_name_only = true) {
  static char block[1 << 20];
  const Pair done = Pipe();
  CHILD { CHECK_EQ(poll(READABLE(done.in), 1, 1), 1); }
  CHECK_EQ(fwrite(block, 1, sizeof block, stdout), sizeof block);
  OK(fflush(stdout));
  Put(done.out);
  AT(0);
}

// Prints the whole virtual minutes that passed before input came, while a child sleeps for one.
CASE(PrintMinutesUntilInput, .by_name_only = true) {
  CHILD { sleep(60); }
  fputs("waiting\n", stderr);
  Take(STDIN_FILENO);
  printf("%ld\n", Elapsed() / kSecond / 60);
}

CASE(CountInterrupts, .by_name_only = true) {
  Catch(SIGINT, SA_RESTART);
  puts("ready");
  while (!caught) pause();
  puts("caught");
  Take(STDIN_FILENO);
  printf("%d in all\n", caught);
}

static void WaitAsWorker(void) {
  pthread_setname_np(pthread_self(), "poller");
  poll(READABLE(Pipe().in), 1, 7200 * 1000);
}

CASE(WaitInThreeWays, .by_name_only = true) {
  Thread(WaitAsWorker);
  CHILD {
    pthread_setname_np(pthread_self(), "reader");
    Take(Pipe().in);
  }
  OK(nanosleep(NANOSECONDS(1), NULL));
  printf("%d %d\n", getpid(), last_child);
  sleep(3600);
}
