// A cache trades its read lock for a write lock, and trusts what it saw under the first.
#include "tests/races/programs/race.h"

static pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
static int entries;

static void Look(void) {
  pthread_rwlock_rdlock(&lock);
  const bool missing = entries == 0;
  pthread_rwlock_unlock(&lock);
  if (!missing) return;
  pthread_rwlock_wrlock(&lock);
  if (!fixed || entries == 0) ++entries;
  pthread_rwlock_unlock(&lock);
}

int main(int count, char** words) {
  ReadKind(count, words);
  InTwoThreads(Look, Look);
  Expect(entries == 1, "the entry was made twice");
  return 0;
}
