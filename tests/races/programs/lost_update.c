// A balance is read under a lock and written under a lock, but not under the same hold of it.
#include "tests/races/programs/race.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int balance;

static void Deposit(void) {
  pthread_mutex_lock(&mutex);
  const int before = balance;
  if (!fixed) {
    pthread_mutex_unlock(&mutex);
    pthread_mutex_lock(&mutex);
  }
  balance = before + 10;
  pthread_mutex_unlock(&mutex);
}

int main(int count, char** words) {
  ReadKind(count, words);
  InTwoThreads(Deposit, Deposit);
  Expect(balance == 20, "a deposit was lost");
  return 0;
}
