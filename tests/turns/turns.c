// Who has the turn, and when it ends: points 1 to 3 of "Turns" in docs/clock.md.
#include <semaphore.h>

#include "tests/turns/common.h"

static sem_t gates[3];
static atomic_int order;
static atomic_bool flag;

static void Pass(int gate) {
  OK(sem_wait(&gates[gate]));
  order = order * 10 + gate + 1;
}

static void PassFirst(void) { Pass(0); }
static void PassSecond(void) { Pass(1); }
static void PassThird(void) { Pass(2); }

CASE(ThoseWokenRunInOrderOnceTheWakerWaits, .world_only = true) {
  for (int gate = 0; gate < 3; ++gate) sem_init(&gates[gate], 0, 0);
  Thread(PassFirst);
  Thread(PassSecond);
  Thread(PassThird);
  Sleep(1);
  sem_post(&gates[1]);
  sem_post(&gates[2]);
  sem_post(&gates[0]);
  CHECK_EQ(order, 0);
  Sleep(1);
  CHECK_EQ(order, 231);
}

static void RaiseFlag(void) { flag = true; }

// With a seed it lasts far longer than the kernel's time slice.
CASE(ATurnOutlastsComputing, .world_only = true, SEEDED) {
  Thread(RaiseFlag);
  for (volatile long step = 0; step < 100000000; ++step) continue;
  CHECK(!flag);
}

static void SpinOnTheFlag(void) {
  Thread(RaiseFlag);
  while (!flag) continue;
  CHECK_RANGE(Read(CLOCK_THREAD_CPUTIME_ID), 0, kSecond / 2);  // Far below the busy limit.
  AT(0);
}

CASE(ASpinGivesWay) { SpinOnTheFlag(); }
CASE(ASpinGivesWayAndStillRepeats, SEEDED) { SpinOnTheFlag(); }

CASE(CountedCallsEndATurn, SEEDED) {
  Thread(RaiseFlag);
  int calls = 0;
  for (; !flag; ++calls) poll(NULL, 0, 0);
  if (in_world) CHECK_RANGE(calls, 1, 256);
}

CASE(EndlessWorkStarvesNobody, .flags = "--seed 5 --host-ids --busy-limit 50ms",
     .notice = "past the busy limit") {
  Thread(RaiseFlag);
  for (volatile long step = 0; !flag; ++step) continue;
}

static pthread_mutex_t* mutex;

static void TakeTheMutex(void) {
  pthread_mutex_lock(mutex);
  flag = true;
  pthread_mutex_unlock(mutex);
}

static void HogTheMutex(int sharing) {
  pthread_mutexattr_t kind;
  pthread_mutexattr_init(&kind);
  pthread_mutexattr_setpshared(&kind, sharing);
  mutex = Shared(sizeof *mutex);
  pthread_mutex_init(mutex, &kind);
  Thread(TakeTheMutex);
  for (int round = 0; round < 10; ++round) {
    pthread_mutex_lock(mutex);
    Sleep(1);
    pthread_mutex_unlock(mutex);
  }
  CHECK(flag);
}

CASE(AMutexThatIsTakenAgainAtOnceStarvesNobody, .world_only = true) {
  HogTheMutex(PTHREAD_PROCESS_PRIVATE);
}

CASE(NorDoesASharedOne, .world_only = true, SEEDED) { HogTheMutex(PTHREAD_PROCESS_SHARED); }

static pthread_cond_t released = PTHREAD_COND_INITIALIZER;
static pthread_mutex_t guard = PTHREAD_MUTEX_INITIALIZER;
static bool held = true;

static void SetHeld(bool value) {
  pthread_mutex_lock(&guard);
  while (value && held) pthread_cond_wait(&released, &guard);
  held = value;
  if (!value) pthread_cond_signal(&released);
  pthread_mutex_unlock(&guard);
}

static void HoldOnce(void) {
  SetHeld(true);
  flag = true;
  SetHeld(false);
}

// As CPython's global lock is.
CASE(NorDoesOneThatIsBuiltOnACondition, .world_only = true) {
  Thread(HoldOnce);
  for (int round = 0; round < 10; ++round) {
    Sleep(1);
    SetHeld(false);
    SetHeld(true);
  }
  CHECK(flag);
}

static Pair full;

static void WriteOneMore(void) { Put(full.out); }

// Each failed attempt to write makes an event for the pipe's readers.
CASE(AWriterToAFullPipeRests, SEEDED) {
  full = Pipe();
  CHECK_EQ(poll(READABLE(full.in), 1, Milliseconds(1)), 0);
  Fill(full.out);
  Thread(WriteOneMore);
  Sleep(1);
  AT(2);
}
