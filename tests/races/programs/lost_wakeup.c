// A flag is tested before the lock is taken, so its signal can come before the wait.
#include <stdatomic.h>

#include "tests/races/programs/race.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static atomic_bool done;

static void Await(void) {
  while (!done) {
    pthread_mutex_lock(&mutex);
    if (!fixed || !done) pthread_cond_wait(&changed, &mutex);
    pthread_mutex_unlock(&mutex);
  }
}

static void Finish(void) {
  pthread_mutex_lock(&mutex);
  done = true;
  pthread_cond_signal(&changed);
  pthread_mutex_unlock(&mutex);
}

int main(int count, char** words) {
  ReadKind(count, words);
  InTwoThreads(Await, Finish);
  return 0;
}
