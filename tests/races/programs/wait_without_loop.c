// A worker that is woken does not look again, though a newcomer may have taken its job.
#include "tests/races/programs/race.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t added = PTHREAD_COND_INITIALIZER;
static int jobs;

static void TakeJob(void) {
  pthread_mutex_lock(&mutex);
  if (jobs == 0) pthread_cond_wait(&added, &mutex);
  while (fixed && jobs == 0) pthread_cond_wait(&added, &mutex);
  Expect(jobs-- > 0, "a worker woke to no job");
  pthread_mutex_unlock(&mutex);
}

static void AddJob(void) {
  pthread_mutex_lock(&mutex);
  ++jobs;
  pthread_mutex_unlock(&mutex);
  pthread_cond_signal(&added);
}

int main(int count, char** words) {
  ReadKind(count, words);
  const pthread_t first = Start(TakeJob);
  usleep(1000);
  AddJob();
  const pthread_t newcomer = Start(TakeJob);
  usleep(1000);
  AddJob();
  pthread_join(first, NULL);
  pthread_join(newcomer, NULL);
  return 0;
}
