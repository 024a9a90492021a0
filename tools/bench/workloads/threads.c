// Workloads of several threads in one process.
#include "tools/bench/workloads/workload.h"

// A pause now and then keeps a long run below the busy limit.
enum { kTripsPerSleep = 1000 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;

static void HandOver(int mine) {
  for (long trip = 1; trip <= count; ++trip) {
    const struct timespec deadline = Timespec(Read(CLOCK_REALTIME) + 1000L * kSecond);
    pthread_mutex_lock(&mutex);
    while (result->turn != mine) {
      if (pthread_cond_timedwait(&changed, &mutex, &deadline) != 0) ++result->lost;
    }
    result->turn = !mine;
    pthread_mutex_unlock(&mutex);
    pthread_cond_signal(&changed);
    if (mine == 0 && trip % kTripsPerSleep == 0) SleepMillisecond();
  }
}

static void* HandBack(void* unused) {
  HandOver(1);
  return unused;
}

void HandOvers(void) {
  const pthread_t other = StartThread(HandBack, NULL);
  Begin();
  HandOver(0);
  pthread_join(other, NULL);
  End(2 * count, count / kTripsPerSleep * kMillisecond);
}

static void* SleepOften(void* first_instant) {
  long due = *(const long*)first_instant;
  for (long i = 0; i < count; ++i, due += nodes * kMillisecond) {
    SleepUntil(due);
    if (Now() != due) ++result->late;
  }
  return NULL;
}

// One wakes each millisecond, so no thread follows itself.
void Sleepers(void) {
  const long start = Now() + nodes * kSecond;  // Leaves faketime the time to start every thread.
  struct {
    long first_instant;
    pthread_t thread;
  } sleepers[nodes];
  for (long id = 0; id < nodes; ++id) {
    sleepers[id].first_instant = start + (id + 1) * kMillisecond;
    sleepers[id].thread = StartThread(SleepOften, &sleepers[id].first_instant);
  }
  SleepUntil(start);
  Begin();
  for (long id = 0; id < nodes; ++id) pthread_join(sleepers[id].thread, NULL);
  End(count * nodes, count * nodes * kMillisecond);
}
