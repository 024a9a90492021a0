// Workers that are all woken together take jobs from one counter, and report through one pipe.
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <unistd.h>

enum { kWorkers = 4, kRounds = 20 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t barrier;
static int next_job;
static int reports[2];

// Long enough for the kernel's own scheduler to step in now and then.
static void Compute(int job) {
  for (volatile int step = 0; step < 50000 * (job % 7); ++step) continue;
}

static void* Work(void* name) {
  for (int round = 0; round < kRounds; ++round) {
    pthread_barrier_wait(&barrier);
    pthread_mutex_lock(&mutex);
    const int job = next_job++;
    if (job % 3 == 0) sched_yield();
    pthread_mutex_unlock(&mutex);
    Compute(job);
    if (job % 2 == 0) usleep(1000);
    dprintf(reports[1], "%s did job %d\n", (const char*)name, job);
  }
  return NULL;
}

static void* Relay(void* unused) {
  char text[256];
  for (ssize_t size; (size = read(reports[0], text, sizeof text)) > 0;) {
    printf("%zd bytes:\n%.*s", size, (int)size, text);
  }
  return unused;
}

int main(void) {
  static char names[kWorkers][8] = {"ash", "birch", "cedar", "damson"};
  if (pipe(reports) != 0) return 1;
  pthread_barrier_init(&barrier, NULL, kWorkers);
  pthread_t relay;
  pthread_t workers[kWorkers];
  pthread_create(&relay, NULL, Relay, NULL);
  for (int i = 0; i < kWorkers; ++i) pthread_create(&workers[i], NULL, Work, names[i]);
  for (int i = 0; i < kWorkers; ++i) pthread_join(workers[i], NULL);
  close(reports[1]);
  pthread_join(relay, NULL);
  puts("done");
  return next_job != kWorkers * kRounds;
}
