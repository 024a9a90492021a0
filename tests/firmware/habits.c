// What RTOS ports for the host do in their tick handlers: wait, jump out, and switch stacks.
#include <linux/futex.h>
#include <setjmp.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "tests/support/cases.h"

// The waits that a tick may land in.
typedef int Wait(double units);

static int BySleep(double units) { return nanosleep(SPAN(units), NULL); }
static int ByPoll(double units) { return poll(READABLE(Pipe().in), 1, Milliseconds(units)); }

static int ByFutex(double units) {
  syscall(SYS_futex, &(int){0}, FUTEX_WAIT_PRIVATE, 0, SPAN(units));
  return errno == ETIMEDOUT ? 0 : -1;
}

static Wait* wait_in_use;

static void WaitInHandler(int number) {
  (void)number;
  const int saved = errno;
  CHECK_EQ(wait_in_use(2), 0);
  errno = saved;
}

static void HandlerWaits(void) {
  Handle(SIGUSR1, WaitInHandler, 0);
  SignalAt(1, SIGUSR1);
  CHECK_FAILS(wait_in_use(kLong), EINTR);
  AT(3);
}

// The outer deadline, at 2, passes during the handler's wait and must not end it.
static void HandlerWaitsPastTheOuterDeadline(void) {
  Handle(SIGUSR1, WaitInHandler, 0);
  SignalAt(1, SIGUSR1);
  CHECK_FAILS(wait_in_use(2), EINTR);
  AT(3);
}

static sigjmp_buf way_out;

static void JumpOut(int number) { siglongjmp(way_out, number); }

// In a world, the abandoned deadline at 2 falls inside a read, which it must not interrupt.
static void HandlerNeverReturns(void) {
  Handle(SIGUSR1, JumpOut, 0);
  if (sigsetjmp(way_out, true) == 0) {
    SignalAt(1, SIGUSR1);
    wait_in_use(in_world ? 2 : kLong);
    CHECK(!"the wait returned");
  }
  const Pair pipe = Pipe();
  WriteAt(3, pipe.out);
  CHECK_EQ(Inline(SYS_read, pipe.in, (long)&(char){0}, 1, 0), 1);
  CHECK_EQ(wait_in_use(1), 0);
  AT(4);
}

// With a page below it that faults.
static stack_t GuardedStack(size_t size) {
  const size_t page = getpagesize();
  char* memory = mmap(NULL, size + page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  OK(mprotect(memory + page, size, PROT_READ | PROT_WRITE));
  return (stack_t){.ss_sp = memory + page, .ss_size = size};
}

// SIGSTKSZ of old, which is also what Rust gives its handlers.
static void HandlerWaitsOnASmallAlternateStack(void) {
  const stack_t stack = GuardedStack(getauxval(AT_MINSIGSTKSZ) > 4096 ? SIGSTKSZ : 8192);
  OK(sigaltstack(&stack, NULL));
  CHECK_EQ(wait_in_use(1), 0);
  Handle(SIGUSR1, WaitInHandler, SA_ONSTACK);
  raise(SIGUSR1);
  AT(3);
}

static void* WaitOnce(void* unused) {
  CHECK_EQ(wait_in_use(1), 0);
  return unused;
}

static void ThreadWithTheSmallestStack(void) {
  pthread_attr_t attributes;
  pthread_t thread;
  pthread_attr_init(&attributes);
  // glibc's PTHREAD_STACK_MIN. musl's has no room for a signal's frame.
  CHECK_EQ(pthread_attr_setstacksize(&attributes, 16384), 0);
  CHECK_EQ(pthread_create(&thread, &attributes, WaitOnce, NULL), 0);
  Join(thread);
  AT(1);
}

#define CASE_WITH(habit, wait, ...)  \
  CASE(habit##wait, ##__VA_ARGS__) { \
    wait_in_use = wait;              \
    habit();                         \
  }

#define FOR_EACH_WAIT(habit, ...)          \
  CASE_WITH(habit, BySleep, ##__VA_ARGS__) \
  CASE_WITH(habit, ByPoll, ##__VA_ARGS__)  \
  CASE_WITH(habit, ByFutex, ##__VA_ARGS__)

FOR_EACH_WAIT(HandlerWaits)
FOR_EACH_WAIT(HandlerWaitsPastTheOuterDeadline, .world_only = true)
FOR_EACH_WAIT(HandlerNeverReturns)
FOR_EACH_WAIT(HandlerWaitsOnASmallAlternateStack)
FOR_EACH_WAIT(ThreadWithTheSmallestStack)

static void StartMillisecondTick(void) {
  OK(setitimer(ITIMER_REAL, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL));
}

CASE(ThousandsOfAbandonedWaits, .world_only = true) {
  static int jumps;
  Handle(SIGALRM, JumpOut, 0);
  StartMillisecondTick();
  sigsetjmp(way_out, true);
  if (jumps++ < 3000) (jumps % 2 ? BySleep : ByFutex)(1);
  CHECK_EQ(Elapsed(), 3000L * kMillisecond);
}

#ifdef __GLIBC__  // musl has no swapcontext.
static ucontext_t tasks[2];
static int running;

static void SwitchTask(int number) {
  (void)number;
  running = !running;
  OK(swapcontext(&tasks[!running], &tasks[running]));
}

static void CreateTask(void (*run)(void)) {
  OK(getcontext(&tasks[1]));
  tasks[1].uc_stack = GuardedStack(16384);
  makecontext(&tasks[1], run, 0);
}

static void WaitAndSwitchBack(void) {
  CHECK_EQ(wait_in_use(2), 0);
  SwitchTask(0);
}

static void HandlerSwitchesContext(void) {
  CreateTask(WaitAndSwitchBack);
  Handle(SIGUSR1, SwitchTask, 0);
  SignalAt(1, SIGUSR1);
  CHECK_FAILS(wait_in_use(in_world ? 2 : kLong), EINTR);
  AT(3);
  CHECK_EQ(wait_in_use(1), 0);
  AT(4);
}

FOR_EACH_WAIT(HandlerSwitchesContext)

static void Idle(void) {
  for (;;) pause();
}

CASE(TickSchedulerSwitchesTwoTasks, .world_only = true) {
  CreateTask(Idle);
  Handle(SIGALRM, SwitchTask, 0);
  StartMillisecondTick();
  for (long turn = 1; turn <= 1000; ++turn) {
    CHECK_FAILS(BySleep(1), EINTR);
    CHECK_EQ(Elapsed(), 2 * turn * kMillisecond);
  }
}
#endif
