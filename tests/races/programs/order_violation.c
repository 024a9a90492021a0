// A worker is started before its settings are made.
#include "tests/races/programs/race.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static const char* folder;

static void Configure(void) {
  pthread_mutex_lock(&mutex);
  folder = "spool";
  pthread_mutex_unlock(&mutex);
}

static void Work(void) {
  pthread_mutex_lock(&mutex);
  Expect(folder != NULL, "the worker has no settings");
  pthread_mutex_unlock(&mutex);
}

int main(int count, char** words) {
  ReadKind(count, words);
  if (fixed) Configure();
  InTwoThreads(Configure, Work);
  return 0;
}
