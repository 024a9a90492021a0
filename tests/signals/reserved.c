// Lockstep needs SIGSYS and signal 61 for itself, and a program may still do with them as it likes.
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <setjmp.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "tests/support/cases.h"

enum { kWakeSignal = 61 };

// One wait of each sort: through libc, trapped, and ended by an interruption.
static void CheckWaitsWork(void) {
  const long before = Now();
  Sleep(1);
  CHECK_EQ(Inline(SYS_nanosleep, (long)SPAN(1), 0, 0, 0), 0);
  CHECK_EQ(Inline(SYS_poll, (long)READABLE(Pipe().in), 1, Milliseconds(1), 0), 0);
  CHECK_EXACT(Now() - before, Units(3));
}

static void BlockEverySignal(void) {
  CHECK_EQ(Inline(SYS_rt_sigprocmask, SIG_SETMASK, (long)&(long){-1}, 0, 8), 0);
}

CASE(EverySignalBlocked) {
  BlockEverySignal();
  CheckWaitsWork();
}

CASE(EverySignalBlockedInANewThread) {
  BlockEverySignal();
  Join(Thread(CheckWaitsWork));
}

CASE(EverySignalIgnored) {
  for (int number = 1; number < NSIG; ++number) signal(number, SIG_IGN);
  CheckWaitsWork();
}

CASE(EverySignalReset) {
  for (int number = 1; number < NSIG; ++number) signal(number, SIG_DFL);
  CheckWaitsWork();
}

CASE(JustWait, .by_name_only = true) { CheckWaitsWork(); }

CASE(BlockedAndIgnoredAcrossExec) {
  CHILD {
    signal(SIGSYS, SIG_IGN);
    signal(kWakeSignal, SIG_IGN);
    BlockEverySignal();
    Exec("JustWait");
  }
}

static void WaitInHandler(int number) {
  (void)number;
  CheckWaitsWork();
  ++caught;
}

CASE(HandlerThatBlocksEverySignal) {
  struct sigaction action = {.sa_handler = WaitInHandler};
  sigfillset(&action.sa_mask);
  OK(sigaction(SIGUSR1, &action, NULL));
  raise(SIGUSR1);
  CHECK_EQ(caught, 1);
}

static void CheckOwnHandler(int number) {
  struct sigaction seen;
  OK(sigaction(number, NULL, &seen));
  CHECK(seen.sa_handler == SIG_DFL);
  Catch(number, SA_RESTART);
  OK(sigaction(number, NULL, &seen));
  CHECK_EQ(seen.sa_flags & (SA_RESTART | SA_SIGINFO), SA_RESTART);
  CheckWaitsWork();
  CHECK_EQ(caught, 0);
  raise(number);
  CHECK_EQ(caught, 1);
  SignalAt(4, number);
  CHECK_FAILS(nanosleep(SPAN(kLong), NULL), EINTR);
  CHECK_EQ(caught, 2);
  AT(4);
}

CASE(OwnSigsysHandler) { CheckOwnHandler(SIGSYS); }
CASE(OwnHandlerForTheWakeSignal) { CheckOwnHandler(kWakeSignal); }

static void CheckKillsByDefault(int number) {
  CHILD {
    OK(setrlimit(RLIMIT_CORE, &(struct rlimit){0}));
    raise(number);
  }
  CHECK_EQ(Reap(last_child), 128 + number);
}

CASE(SigsysKillsByDefault, .notice = "died of SIGSYS") { CheckKillsByDefault(SIGSYS); }
CASE(WakeSignalKillsByDefault) { CheckKillsByDefault(kWakeSignal); }
CASE(SigsegvKillsByDefault, .notice = "died of SIGSEGV") { CheckKillsByDefault(SIGSEGV); }

CASE(OwnSeccompTrap) {
  struct sock_filter trap_getppid[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_getppid, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  Catch(SIGSYS, 0);
  OK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
  OK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, trap_getppid}));
  CheckWaitsWork();
  CHECK_EQ(caught, 0);
  Inline(SYS_getppid, 0, 0, 0, 0);
  CHECK_EQ(caught, 1);
}

static sigjmp_buf recovery;

static void Recover(int number) { siglongjmp(recovery, number); }

CASE(OwnSegvHandlerSeesOnlyItsOwnFaults) {
  static int* volatile unmapped = (int*)8;
  static volatile bool own_fault;
  Handle(SIGSEGV, Recover, 0);
  if (sigsetjmp(recovery, true) == 0) {
    CHECK_FAILS(nanosleep((void*)unmapped, NULL), EFAULT);
    CHECK_EQ(Inline(SYS_nanosleep, (long)unmapped, 0, 0, 0), -EFAULT);
    own_fault = true;
    *unmapped = 1;
  }
  CHECK(own_fault);
}

CASE(MaskChangesHold) {
  sigset_t seen;
  Catch(SIGUSR1, 0);
  Block(SIGUSR1);
  raise(SIGUSR1);
  CheckWaitsWork();
  CHECK_EQ(caught, 0);
  OK(sigprocmask(SIG_UNBLOCK, SetOf(SIGUSR1), &seen));
  CHECK(sigismember(&seen, SIGUSR1));
  CHECK_EQ(caught, 1);
}

CASE(MaskAndActionBadArguments) {
  CHECK_EQ(Inline(SYS_rt_sigprocmask, SIG_BLOCK, 8, 0, 8), -EFAULT);
  CHECK_EQ(Inline(SYS_rt_sigprocmask, 9, (long)SetOf(0), 0, 8), -EINVAL);
  CHECK_EQ(Inline(SYS_rt_sigprocmask, SIG_BLOCK, (long)SetOf(0), 0, 4), -EINVAL);
  CHECK_EQ(Inline(SYS_rt_sigaction, SIGUSR1, 8, 0, 8), -EFAULT);
  CHECK_FAILS(sigaction(SIGKILL, &(struct sigaction){.sa_handler = Recover}, NULL), EINVAL);
}

CASE(OneShotHandlerResets) {
  struct sigaction seen;
  Catch(SIGUSR1, SA_RESETHAND);
  raise(SIGUSR1);
  OK(sigaction(SIGUSR1, NULL, &seen));
  CHECK(seen.sa_handler == SIG_DFL);
  CHECK_EQ(caught, 1);
}

static void DisableInterrupts(int number, siginfo_t* info, void* context) {
  (void)number;
  (void)info;
  sigfillset(&((ucontext_t*)context)->uc_sigmask);
}

static void CheckHandlerBlocksEverything(int number) {
  const struct sigaction action = {.sa_sigaction = DisableInterrupts, .sa_flags = SA_SIGINFO};
  OK(sigaction(number, &action, NULL));
  OK(kill(getpid(), number));
  CHECK_EQ(poll(READABLE(Pipe().in), 1, Milliseconds(1)), 0);
  AT(1);
  sigset_t mask;
  OK(sigprocmask(SIG_BLOCK, NULL, &mask));
  CHECK(sigismember(&mask, SIGSYS) && sigismember(&mask, SIGUSR2));
}

CASE(HandlerFillsTheMaskThatItReturnsTo) { CheckHandlerBlocksEverything(SIGUSR1); }
CASE(HandlerOfSigsysFillsTheMaskThatItReturnsTo) { CheckHandlerBlocksEverything(SIGSYS); }

// With this much room there, the shim serves a static program's calls on that stack.
CASE(HandlerFillsTheMaskDuringACallOnTheSignalStack) {
  static char stack[128 * 1024];
  OK(sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL));
  const struct sigaction action = {.sa_sigaction = DisableInterrupts, .sa_flags = SA_SIGINFO};
  OK(sigaction(SIGUSR1, &action, NULL));
  SignalAt(1, SIGUSR1);
  CHECK_FAILS(nanosleep(SPAN(kLong), NULL), EINTR);
  sigset_t mask;
  OK(sigprocmask(SIG_BLOCK, NULL, &mask));
  CHECK(sigismember(&mask, SIGUSR2));
}
