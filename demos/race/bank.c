// Two tellers move money between two accounts, neither of which may be overdrawn.
// Usage: bank [payer-first|in-order]
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

struct Account {
  pthread_mutex_t lock;
  int balance;
};

static struct Account alice = {PTHREAD_MUTEX_INITIALIZER, 100};
static struct Account bob = {PTHREAD_MUTEX_INITIALIZER, 0};
static const char* locking = "";

static bool Covers(struct Account* account, int amount) {
  pthread_mutex_lock(&account->lock);
  const bool covers = account->balance >= amount;
  pthread_mutex_unlock(&account->lock);
  return covers;
}

static void Add(struct Account* account, int amount) {
  pthread_mutex_lock(&account->lock);
  account->balance += amount;
  pthread_mutex_unlock(&account->lock);
}

// Every access is under a lock, so there is no data race. But the money may be gone when it is
// taken.
static void TransferInSteps(struct Account* payer, struct Account* payee, int amount) {
  if (!Covers(payer, amount)) return;
  Add(payer, -amount);
  Add(payee, amount);
}

static void TransferAtOnce(struct Account* payer, struct Account* payee, int amount) {
  const bool payer_first = strcmp(locking, "payer-first") == 0 || payer < payee;
  pthread_mutex_lock(payer_first ? &payer->lock : &payee->lock);
  pthread_mutex_lock(payer_first ? &payee->lock : &payer->lock);
  if (payer->balance >= amount) {
    payer->balance -= amount;
    payee->balance += amount;
  }
  pthread_mutex_unlock(&payer->lock);
  pthread_mutex_unlock(&payee->lock);
}

static void* Teller(void* unused) {
  void (*transfer)(struct Account*, struct Account*, int) =
      locking[0] == '\0' ? TransferInSteps : TransferAtOnce;
  transfer(&alice, &bob, 80);
  transfer(&bob, &alice, 10);
  return unused;
}

int main(int count, char** words) {
  if (count > 1) locking = words[1];
  pthread_t tellers[2];
  for (int i = 0; i < 2; ++i) pthread_create(&tellers[i], NULL, Teller, NULL);
  for (int i = 0; i < 2; ++i) pthread_join(tellers[i], NULL);
  printf("Alice has %d, and Bob has %d.\n", alice.balance, bob.balance);
  return alice.balance < 0 || bob.balance < 0;
}
