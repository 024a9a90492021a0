// How a signal ends a wait, when a second signal, an answer or a stop comes with it.
#include <semaphore.h>

#include "tests/support/channels.h"
#include "tests/turns/common.h"

static char byte;

CASE(PpollGivesAnAnswerOrRunsAHandlerButNotBoth) {
  const Pair pipe = Pipe();
  Catch(SIGCHLD, 0);
  Block(SIGCHLD);
  WriteAt(1, pipe.out);
  while (ppoll(READABLE(pipe.in), 1, NULL, SetOf(0)) == 1) {
    CHECK_EQ(caught, 0);
    Take(pipe.in);
  }
  CHECK_EQ(caught, 1);
}

CASE(SigwaitInTheMainThreadComesBeforeOtherThreads) {
  Thread(Linger);
  Block(SIGTERM);
  SignalAt(1, SIGTERM);
  CHECK_EQ(sigtimedwait(SetOf(SIGTERM), NULL, SPAN(kLong)), SIGTERM);
  AT(1);
  CHECK_FAILS(sigtimedwait(SetOf(SIGTERM), NULL, SPAN(1)), EAGAIN);
  AT(2);
}

static void RaiseSecond(int number) { raise(number == SIGUSR1 ? SIGUSR2 : 0); }

// Gives what a read does after SIGUSR1, whose handler is interrupted by one with the other flags.
static long ReadAfterNestedHandlers(int first, int second) {
  const Pair pipe = Pipe();
  Handle(SIGUSR1, RaiseSecond, first);
  Catch(SIGUSR2, second);
  CHILD {
    Reach(1);
    OK(kill(case_pid, SIGUSR1));
    if (first == SA_RESTART) WriteAt(2, pipe.out);
  }
  return read(pipe.in, &byte, 1);
}

CASE(ANestedHandlerDoesNotRestartACall) {
  CHECK_FAILS(ReadAfterNestedHandlers(0, SA_RESTART), EINTR);
}

CASE(ANestedHandlerDoesNotInterruptACall) { CHECK_EQ(ReadAfterNestedHandlers(SA_RESTART, 0), 1); }

static pid_t forked = -1;

static void ForkNow(int number) { forked = number == SIGUSR1 ? Fork() : -1; }

CASE(ACallRestartsInAHandlersChildToo) {
  const Pair pipe = Pipe();
  Handle(SIGUSR1, ForkNow, SA_RESTART);
  CHILD {
    Reach(1);
    OK(kill(case_pid, SIGUSR1));
    Reach(2);
    OK(write(pipe.out, "ab", 2));
  }
  CHECK_EQ(read(pipe.in, &byte, 1), 1);
  if (forked == 0) _exit(0);
}

// The last child's deadline passes while it is stopped.
static void StopPastItsDeadline(void) {
  Sleep(1);
  OK(kill(last_child, SIGSTOP));
  Sleep(2);
}

CASE(AStoppedPollSeesWhatCameMeanwhile, .world_only = true) {
  const Pair pipe = Pipe();
  CHILD { CHECK_EQ(poll(READABLE(pipe.in), 1, Milliseconds(2)), 1); }
  StopPastItsDeadline();
  Put(pipe.out);
  OK(kill(last_child, SIGCONT));
}

CASE(AStoppedSigwaitSeesWhatCameMeanwhile, .world_only = true) {
  CHILD {
    Catch(SIGUSR1, 0);
    Thread(Linger);
    Block(SIGUSR1);
    CHECK_EQ(sigtimedwait(SetOf(SIGUSR1), NULL, SPAN(2)), SIGUSR1);
  }
  StopPastItsDeadline();
  OK(syscall(SYS_tgkill, last_child, last_child, SIGUSR1));
  OK(kill(last_child, SIGCONT));
}

CASE(AStoppedSemaphoreWaitSeesWhatCameMeanwhile, .world_only = true) {
  sem_t* semaphore = Shared(sizeof *semaphore);
  OK(sem_init(semaphore, true, 0));
  CHILD { OK(sem_timedwait(semaphore, DEADLINE(CLOCK_REALTIME, 2))); }
  StopPastItsDeadline();
  OK(sem_post(semaphore));
  OK(kill(last_child, SIGCONT));
}
