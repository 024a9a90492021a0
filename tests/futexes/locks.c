// Timed waits of the thread library, all of which come down to a futex.
#include <semaphore.h>
#include <threads.h>

#include "tests/support/cases.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static sem_t semaphore;

static int WaitOnCondition(const struct timespec* deadline) {
  pthread_mutex_lock(&mutex);
  const int error = pthread_cond_timedwait(&condition, &mutex, deadline);
  CHECK_EQ(pthread_mutex_trylock(&mutex), EBUSY);
  pthread_mutex_unlock(&mutex);
  return error;
}

static void Broadcast(void) {
  pthread_mutex_lock(&mutex);
  pthread_cond_broadcast(&condition);
  pthread_mutex_unlock(&mutex);
}

CASE(ConditionTimesOut) {
  CHECK_EQ(WaitOnCondition(DEADLINE(CLOCK_REALTIME, 1)), ETIMEDOUT);
  AT(1);
}

CASE(ConditionWithAMonotonicAttribute) {
  pthread_condattr_t attributes;
  pthread_condattr_init(&attributes);
  pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
  pthread_cond_init(&condition, &attributes);
  CHECK_EQ(WaitOnCondition(DEADLINE(CLOCK_MONOTONIC, 1)), ETIMEDOUT);
  AT(1);
}

CASE(ConditionClockwait) {
  pthread_mutex_lock(&mutex);
  CHECK_EQ(
      pthread_cond_clockwait(&condition, &mutex, CLOCK_MONOTONIC, DEADLINE(CLOCK_MONOTONIC, 1)),
      ETIMEDOUT);
  AT(1);
}

CASE(ConditionPastAndInvalidDeadlines) {
  CHECK_EQ(WaitOnCondition(DEADLINE(CLOCK_REALTIME, -1)), ETIMEDOUT);
  CHECK_EQ(WaitOnCondition(&(struct timespec){-1, 0}), ETIMEDOUT);
  CHECK_EQ(WaitOnCondition(&(struct timespec){0, kSecond}), EINVAL);
  AT(0);
}

CASE(ConditionSignalled) {
  ThreadAt(1, Broadcast);
  CHECK_EQ(WaitOnCondition(DEADLINE(CLOCK_REALTIME, kLong)), 0);
  AT(1);
}

CASE(ConditionOutlastsASignalHandler) {
  InterruptAt(1, 0);
  CHECK_EQ(WaitOnCondition(DEADLINE(CLOCK_REALTIME, 2)), ETIMEDOUT);
  AT(2);
}

static void AwaitBroadcast(void) {
  CHECK_EQ(WaitOnCondition(DEADLINE(CLOCK_REALTIME, 2)), 0);
  Sleep(2);
  AT(3);
}

CASE(BroadcastWakesAllAndLeavesNoDeadline, .world_only = true) {
  pthread_t waiters[8];
  for (int i = 0; i < 8; ++i) waiters[i] = Thread(AwaitBroadcast);
  Sleep(1);
  Broadcast();
  for (int i = 0; i < 8; ++i) Join(waiters[i]);
}

static void ComputeThenBroadcast(void) {
  Compute(30L * kMillisecond);
  Broadcast();
}

CASE(NoTimeoutWhileAThreadComputes, .world_only = true) {
  pthread_mutex_lock(&mutex);
  Thread(ComputeThenBroadcast);
  CHECK_EQ(pthread_cond_timedwait(&condition, &mutex, NANOSECONDS(Read(CLOCK_REALTIME) + 1)), 0);
  AT(0);
}

CASE(C11Condition) {
  mtx_t lock;
  cnd_t never;
  mtx_init(&lock, mtx_plain);
  cnd_init(&never);
  mtx_lock(&lock);
  CHECK_EQ(cnd_timedwait(&never, &lock, DEADLINE(CLOCK_REALTIME, 1)), thrd_timedout);
  AT(1);
}

static pthread_mutex_t* SharedMutex(int protocol) {
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
  pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
  pthread_mutexattr_setprotocol(&attributes, protocol);
  pthread_mutex_t* shared = Shared(sizeof *shared);
  CHECK_EQ(pthread_mutex_init(shared, &attributes), 0);
  return shared;
}

// The waiter times out at 1 and tells the holder, who lets go at 2.
static void CheckContention(int protocol, clockid_t clock) {
  pthread_mutex_t* shared = SharedMutex(protocol);
  const Pair timed_out = Pipe();
  pthread_mutex_lock(shared);
  CHILD {
    CHECK_EQ(pthread_mutex_clocklock(shared, clock, DEADLINE(clock, 1)), ETIMEDOUT);
    AT(1);
    Put(timed_out.out);
    CHECK_EQ(pthread_mutex_clocklock(shared, clock, DEADLINE(clock, kLong)), 0);
    AT(2);
  }
  close(timed_out.out);
  Take(timed_out.in);
  SleepUntil(2);
  pthread_mutex_unlock(shared);
}

CASE(SharedMutexOnRealtime) { CheckContention(PTHREAD_PRIO_NONE, CLOCK_REALTIME); }
CASE(SharedMutexOnMonotonic) { CheckContention(PTHREAD_PRIO_NONE, CLOCK_MONOTONIC); }
CASE(PriorityInheritanceOnRealtime) { CheckContention(PTHREAD_PRIO_INHERIT, CLOCK_REALTIME); }
CASE(PriorityInheritanceOnMonotonic) { CheckContention(PTHREAD_PRIO_INHERIT, CLOCK_MONOTONIC); }

CASE(RobustMutexOfADeadOwner) {
  pthread_mutex_t* shared = SharedMutex(PTHREAD_PRIO_NONE);
  const Pair locked = Pipe();
  CHILD {
    pthread_mutex_lock(shared);
    Put(locked.out);
    Reach(1);
  }
  Take(locked.in);
  CHECK_EQ(pthread_mutex_timedlock(shared, DEADLINE(CLOCK_REALTIME, kLong)), EOWNERDEAD);
  AT(1);
}

static void TimeOutOnEachLock(void) {
  CHECK_EQ(pthread_mutex_timedlock(&mutex, DEADLINE(CLOCK_REALTIME, 1)), ETIMEDOUT);
  AT(1);
  CHECK_EQ(pthread_rwlock_timedrdlock(&rwlock, DEADLINE(CLOCK_REALTIME, 1)), ETIMEDOUT);
  AT(2);
  CHECK_EQ(pthread_rwlock_clockwrlock(&rwlock, CLOCK_MONOTONIC, DEADLINE(CLOCK_MONOTONIC, 1)),
           ETIMEDOUT);
  AT(3);
}

CASE(PrivateLocksTimeOut) {
  pthread_mutex_lock(&mutex);
  pthread_rwlock_wrlock(&rwlock);
  Join(Thread(TimeOutOnEachLock));
}

CASE(SemaphoreTimesOut) {
  sem_init(&semaphore, 0, 0);
  CHECK_FAILS(sem_timedwait(&semaphore, DEADLINE(CLOCK_REALTIME, 1)), ETIMEDOUT);
  CHECK_FAILS(sem_clockwait(&semaphore, CLOCK_MONOTONIC, DEADLINE(CLOCK_MONOTONIC, 1)), ETIMEDOUT);
  AT(2);
}

CASE(SemaphorePostedByAnotherProcess) {
  sem_t* shared = Shared(sizeof *shared);
  sem_init(shared, 1, 0);
  CHILD {
    Reach(1);
    sem_post(shared);
  }
  OK(sem_timedwait(shared, DEADLINE(CLOCK_REALTIME, kLong)));
  AT(1);
}

#ifdef __GLIBC__  // musl waits again.
CASE(TimedSemaphoreNeverRestarts) {
  sem_init(&semaphore, 0, 0);
  InterruptAt(1, SA_RESTART);
  CHECK_FAILS(sem_timedwait(&semaphore, DEADLINE(CLOCK_REALTIME, kLong)), EINTR);
  AT(1);
}
#endif

static void AwaitSemaphore(void) {
  OK(sem_wait(&semaphore));
  Sleep(1);
}

CASE(TimedJoin) {
  sem_init(&semaphore, 0, 0);
  const pthread_t thread = Thread(AwaitSemaphore);
  CHECK_EQ(pthread_timedjoin_np(thread, NULL, DEADLINE(CLOCK_REALTIME, 1)), ETIMEDOUT);
  sem_post(&semaphore);
  CHECK_EQ(pthread_timedjoin_np(thread, NULL, DEADLINE(CLOCK_REALTIME, kLong)), 0);
  AT(2);
}
