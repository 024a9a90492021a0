// Two transfers each lock the account that pays, and then the other.
#include "tests/races/programs/race.h"

static pthread_mutex_t locks[] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};
static int balances[2];

static void Transfer(int from, int to) {
  const int first = fixed ? 0 : from;
  pthread_mutex_lock(&locks[first]);
  pthread_mutex_lock(&locks[!first]);
  --balances[from];
  ++balances[to];
  pthread_mutex_unlock(&locks[!first]);
  pthread_mutex_unlock(&locks[first]);
}

static void PayRent(void) { Transfer(0, 1); }
static void PayBack(void) { Transfer(1, 0); }

int main(int count, char** words) {
  ReadKind(count, words);
  InTwoThreads(PayRent, PayBack);
  return 0;
}
