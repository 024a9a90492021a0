// A thread can be cancelled in any wait, and leaves no deadline behind.
#include <semaphore.h>
#include <sys/epoll.h>

#include "tests/support/channels.h"

static void (*wait_to_cancel)(void);
static atomic_int cleanups;

static void CleanUp(void* unused) {
  (void)unused;
  ++cleanups;
}

static void WaitWithCleanUp(void) {
  pthread_cleanup_push(CleanUp, NULL);
  wait_to_cancel();
  pthread_cleanup_pop(false);
}

static void CheckCancels(void (*wait)(void), double ends_at) {
  wait_to_cancel = wait;
  const pthread_t thread = Thread(WaitWithCleanUp);
  Sleep(1);
  pthread_cancel(thread);
  void* result;
  CHECK_EQ(pthread_join(thread, &result), 0);
  CHECK(result == PTHREAD_CANCELED);
  CHECK_EQ(cleanups, 1);
  AT(ends_at);
  Sleep(1);
  AT(ends_at + 1);
}

static void InSleep(void) { Sleep(kLong); }
static void InPoll(void) { poll(NULL, 0, Milliseconds(kLong)); }
static void InSelect(void) { select(0, NULL, NULL, NULL, TIMEVAL(kLong)); }
static void InRead(void) { Take(Pipe().in); }
static void InSigtimedwait(void) { sigtimedwait(SetOf(SIGUSR1), NULL, SPAN(kLong)); }

static void InLaterSleep(void) {
  for (int i = 0; i < 20; ++i) usleep(1);
  Sleep(kLong);
}

// Each time it looks, the daemon comes closer to having the shim adopt a blocked read.
static void BeLookedAt(void) {
  CHILD {
    for (int i = 0; i < 20; ++i) usleep(1);
  }
}

static void InReadTakenOver(void) {
  BeLookedAt();
  InRead();
}

static void InReceiveWithTimeout(void) {
  const Pair pair = UnixPair(SOCK_STREAM);
  OK(setsockopt(pair.in, SOL_SOCKET, SO_RCVTIMEO, TIMEVAL(kLong), sizeof(struct timeval)));
  recv(pair.in, &(char){0}, 1, 0);
}

static void InWait(void) {
  CHILD { Sleep(2); }
  waitpid(last_child, NULL, 0);
}

// After these timed waits, the untimed one goes through the shim as well.
static void InUntimedSemaphore(void) {
  static sem_t empty;
  sem_init(&empty, 0, 0);
  for (int i = 0; i < 20; ++i) sem_timedwait(&empty, DEADLINE(CLOCK_REALTIME, 0));
  sem_wait(&empty);
}

static void InEpoll(void) {
  epoll_wait(epoll_create1(0), &(struct epoll_event){0}, 1, Milliseconds(kLong));
}

static void InCondition(void) {
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
  pthread_mutex_lock(&mutex);
  pthread_cond_timedwait(&never, &mutex, DEADLINE(CLOCK_REALTIME, kLong));
}

static void InSemaphore(void) {
  static sem_t empty;
  sem_init(&empty, 0, 0);
  sem_timedwait(&empty, DEADLINE(CLOCK_REALTIME, kLong));
}

static void AtTheSleepAfterEnabling(void) {
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
  Sleep(2);
  pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, NULL);
  Sleep(kLong);
}

CASE(CancelInSleep) { CheckCancels(InSleep, 1); }
CASE(CancelInLaterSleep) { CheckCancels(InLaterSleep, 1); }
CASE(CancelInReadTakenOver) { CheckCancels(InReadTakenOver, 1); }
CASE(CancelInReceiveWithTimeout) { CheckCancels(InReceiveWithTimeout, 1); }
CASE(CancelInWait) { CheckCancels(InWait, 1); }
CASE(CancelInUntimedSemaphore) { CheckCancels(InUntimedSemaphore, 1); }
CASE(CancelInPoll) { CheckCancels(InPoll, 1); }
CASE(CancelInSelect) { CheckCancels(InSelect, 1); }
CASE(CancelInEpoll) { CheckCancels(InEpoll, 1); }
CASE(CancelInRead) { CheckCancels(InRead, 1); }
CASE(CancelInSigtimedwait) { CheckCancels(InSigtimedwait, 1); }
CASE(CancelInCondition) { CheckCancels(InCondition, 1); }
CASE(CancelInSemaphore) { CheckCancels(InSemaphore, 1); }
#ifdef __GLIBC__  // musl's signal cuts the first sleep short.
CASE(CancelDeferred, .world_only = true) { CheckCancels(AtTheSleepAfterEnabling, 2); }
#endif
