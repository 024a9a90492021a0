// Short scenes, each played again and again with a mishap one step later than the time before.
//
// After a preemption, every time in the scene must still be exact. A process that is stopped or
// killed may spoil its scene, but the clock must go on, and be exact for the director, which is
// spared. The last time through meets no mishap, and so shows that the others have left no harm.
#include <sched.h>
#include <spawn.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/timerfd.h>

#include "tests/protocol/plan.h"
#include "tests/stress/mail.h"

enum { kTick = 10 * kMillisecond, kTicksOfAScene = 100 };

static struct Plan* plan;
static long scene_began;

static long InstantOf(int tick) { return scene_began + (long)tick * kTick; }
static void CheckTick(int tick) { CHECK_EQ(Now() - InstantOf(tick), 0); }

static void AwaitTick(int tick) {
  CHECK_EQ(clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, NANOSECONDS(InstantOf(tick)), NULL), 0);
  CheckTick(tick);
}

// Steps count from here, which leaves out the scene's set-up.
static void Action(void) { AwaitTick(2); }

// They count up to here.
static void Cut(void) { AwaitTick(2 * kTicksOfAScene); }

static void ReapAll(void) {
  for (int status; wait(&status) > 0;) CHECK_EQ(status, 0);
}

// Returns whether the scene had that many steps.
static bool Play(void (*scene)(void), long step) {
  scene_began = Now();
  CHILD {
    OK(setpgid(0, 0));
    if (plan->mishap != kPreempt) close(STDERR_FILENO);
    scene();
    Cut();
    ReapAll();
  }
  AwaitTick(1);
  plan->steps_left = step;
  AwaitTick(kTicksOfAScene);
  const bool struck = plan->steps_left <= 0;
  plan->steps_left = 0;
  OK(kill(-last_child, SIGCONT));
  CheckTick(kTicksOfAScene);
  AwaitTick(3 * kTicksOfAScene);
  bool spoilt = false;
  for (int status; wait(&status) > 0;) spoilt |= status != 0;
  CheckTick(3 * kTicksOfAScene);
  if (spoilt && (!struck || plan->mishap == kPreempt)) {
    fprintf(stderr, "The scene went wrong with the mishap at step %ld.\n", step);
    exit(1);
  }
  return struck;
}

static void Direct(void (*scene)(void)) {
  if (!plan) {
    OK(dup2(OK(memfd_create("plan", 0)), kPlanDescriptor));
    OK(ftruncate(kPlanDescriptor, sizeof *plan));
    plan = mmap(NULL, sizeof *plan, PROT_READ | PROT_WRITE, MAP_SHARED, kPlanDescriptor, 0);
    *plan = (struct Plan){.spared = getpid(), .mishap = atoi(getenv("MISHAP"))};
  }
  long step = 1;
  while (Play(scene, step)) ++step;
  CHECK(step > 10);  // Or this is not the test build.
}

static Mailbox* box;
static Transport transport;
static unsigned way_to_wait;

// First a message that comes just in time, and then one that does not come.
static void Receiver(void) {
  ClaimMailbox(box);
  Action();
  CHECK(Receive(box, transport, way_to_wait, InstantOf(3), true));
  CheckTick(3);
  CHECK(!Receive(box, transport, way_to_wait, InstantOf(4), false));
  CheckTick(4);
  Cut();
}

static void Message(void) {
  box = Shared(sizeof *box);
  OpenMailbox(box);
  if (transport == kPrivateFutex) {
    Thread(Receiver);
  } else {
    CHILD { Receiver(); }
  }
  AwaitTick(3);
  Send(box, transport);
}

static void DirectMessage(Transport by, unsigned way) {
  transport = by;
  way_to_wait = way;
  Direct(Message);
}

// See Receive() for the ways.
CASE(PipeAndPoll) { DirectMessage(kPipe, 0); }
CASE(EventfdAndEpoll) { DirectMessage(kEventfd, 4); }
CASE(UdpAndSelect) { DirectMessage(kUdp, 3); }
CASE(AdoptedRead) { DirectMessage(kUnixStream, 4); }
CASE(Terminal) { DirectMessage(kToTerminal, 1); }
CASE(SharedFutex) { DirectMessage(kSharedFutex, 0); }
CASE(PrivateFutex) { DirectMessage(kPrivateFutex, 0); }
CASE(SignalAndSigtimedwait) { DirectMessage(kSignal, 0); }
CASE(SignalAndHandler) { DirectMessage(kSignal, 1); }

static void Sleeps(void) {
  Action();
  for (int tick = 3; tick < 6; ++tick) AwaitTick(tick);
}

// Threads that wait for one descriptor do so through the common wake set.
static Pair shared_pipe;

static void PollSharedPipe(void) {
  Action();
  CHECK_EQ(poll(READABLE(shared_pipe.in), 1, 2 * kTick / kMillisecond), 1);
  CheckTick(3);
  Cut();
}

static void TwoWaiters(void) {
  shared_pipe = Pipe();
  Thread(PollSharedPipe);
  Thread(PollSharedPipe);
  AwaitTick(3);
  Put(shared_pipe.out);
}

static void Timers(void) {
  const int timer = OK(timerfd_create(CLOCK_MONOTONIC, 0));
  Catch(SIGALRM, 0);
  Action();
  OK(timerfd_settime(timer, 0, &(struct itimerspec){.it_value = {0, kTick}}, NULL));
  CHECK_EQ(poll(READABLE(timer), 1, 2 * kTick / kMillisecond), 1);
  CheckTick(3);
  ualarm(kTick / 1000, 0);
  CHECK_FAILS(nanosleep(NANOSECONDS(2L * kTick), NULL), EINTR);
  CheckTick(4);
}

// The thread fires the timer itself.
static void OwnTimers(void) {
  const int timer = OK(timerfd_create(CLOCK_MONOTONIC, 0));
  OK(timerfd_settime(timer, 0, &(struct itimerspec){{0, kTick}, {0, 2L * kTick}}, NULL));
  uint64_t count;
  OK(read(timer, &count, sizeof count));
  OK(read(timer, &count, sizeof count));
  CheckTick(3);
  OK(timerfd_settime(timer, 0, &(struct itimerspec){0}, NULL));
}

static void YieldTwice(void) {
  sched_yield();
  sched_yield();
}

static void Yields(void) {
  Action();
  const pthread_t other = Thread(YieldTwice);
  YieldTwice();
  Join(other);
  CheckTick(2);
}

static void AnnouncedData(void) {
  const Pair pipe = Pipe();
  CHILD {
    Catch(SIGIO, 0);
    OK(fcntl(pipe.in, F_SETOWN, getpid()));
    OK(fcntl(pipe.in, F_SETFL, O_ASYNC));
    Action();
    CHECK_FAILS(nanosleep(NANOSECONDS(2L * kTick), NULL), EINTR);
    CheckTick(3);
  }
  AwaitTick(3);
  Put(pipe.out);
}

static void ExpiredWait(void) {
  sem_t empty;
  sem_init(&empty, 0, 0);
  Action();
  const int word = 0;
  CHECK_FAILS(syscall(SYS_futex, &word, 0, 1, NANOSECONDS(kTick)), EAGAIN);
  CHECK_FAILS(sem_clockwait(&empty, CLOCK_MONOTONIC, NANOSECONDS(InstantOf(3))), ETIMEDOUT);
  CheckTick(3);
}

static void AwaitThirdTick(void) { AwaitTick(3); }

static void Clones(void) {
  Action();
  Join(Thread(AwaitThirdTick));
  CheckTick(3);
  CHILD { AwaitTick(4); }
  CHECK_EQ(Reap(last_child), 0);
  CheckTick(4);
}

CASE(SleepsForATick, .by_name_only = true) { OK(nanosleep(NANOSECONDS(kTick), NULL)); }

static void Spawn(void) {
  char novelty[24];
  snprintf(novelty, sizeof novelty, "%ld", scene_began);
  OK(setenv("LD_NOVELTY", novelty, true));  // So that the program has a preload check each time.
  Action();
  char** words = CommandFor("SleepsForATick");
  CHECK_EQ(posix_spawn(&last_child, words[0], NULL, NULL, words, environ), 0);
  CHECK_EQ(Reap(last_child), 0);
  CheckTick(3);
}

CASE(SleepsAlone) { Direct(Sleeps); }
CASE(TwoWaitersForOnePipe) { Direct(TwoWaiters); }
CASE(TimerfdAndAlarm) { Direct(Timers); }
CASE(ReadOfATimerfd) { Direct(OwnTimers); }
CASE(TwoThatYield) { Direct(Yields); }
CASE(Sigio) { Direct(AnnouncedData); }
CASE(FutexThatNeedNotWait) { Direct(ExpiredWait); }
CASE(ThreadAndFork) { Direct(Clones); }
CASE(SpawnAndExec) { Direct(Spawn); }
