// A process announces a message in shared memory before it has written it.
#include <semaphore.h>
#include <sys/mman.h>

#include "tests/races/programs/race.h"

static struct {
  sem_t full;
  sem_t guard;
  int message;
}* box;

static void Send(void) {
  if (!fixed) sem_post(&box->full);
  sem_wait(&box->guard);
  box->message = 7;
  sem_post(&box->guard);
  if (fixed) sem_post(&box->full);
}

static void Receive(void) {
  sem_wait(&box->full);
  sem_wait(&box->guard);
  const int message = box->message;
  sem_post(&box->guard);
  Expect(message == 7, "the box was empty");
}

int main(int count, char** words) {
  ReadKind(count, words);
  box = mmap(NULL, sizeof *box, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  Must((long)box);
  Must(sem_init(&box->full, 1, 0));
  Must(sem_init(&box->guard, 1, 1));
  InTwoProcesses(Send, Receive);
  return 0;
}
