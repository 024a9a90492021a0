// A process that dies of a fault is named, whoever reaps it, and dies as it would natively.
#include <sys/resource.h>
#include <sys/utsname.h>

#include "tests/support/cases.h"

static void NoCoreFile(void) { OK(setrlimit(RLIMIT_CORE, &(struct rlimit){0})); }

static void Fault(void) {
  NoCoreFile();
  volatile int* volatile nowhere = NULL;
  *nowhere = 1;  // NOLINT(clang-analyzer-core.NullDereference)
}

static int Recurse(volatile int depth) {
  volatile char frame[512] = {0};
  return depth < 0 ? 0 : Recurse(depth + 1) + frame[0];
}

static void OverflowTheStack(void) {
  NoCoreFile();
  Recurse(0);
}

CASE(CrashSeenByWait, .notice = "died of SIGSEGV at 10m0.123s") {
  CHILD {
    Sleep(1);
    Fault();
  }
  CHECK_EQ(Reap(last_child), 128 + SIGSEGV);
}

CASE(CrashSeenByAWaitThatAsksForNoStatus, .notice = "died of SIGABRT") {
  CHILD {
    NoCoreFile();
    abort();
  }
  CHECK_EQ(wait(NULL), last_child);
}

CASE(StackOverflowSeenByWaitid, .notice = "died of SIGSEGV") {
  CHILD { Join(Thread(OverflowTheStack)); }
  siginfo_t info;
  OK(waitid(P_PID, last_child, &info, WEXITED));
  CHECK_EQ(info.si_status, SIGSEGV);
}

CASE(CrashOfAZombieThatNobodyReaps, .notice = "processes_cases") {
  CHILD { Fault(); }
  Sleep(1);
  puts("ok");
  exit(0);
}

CASE(CrashOfAnOrphan, .notice = "died of SIGSEGV") {
  CHILD {
    CHILD {
      Sleep(1);
      Fault();
    }
  }
  Sleep(2);
}

CASE(FaultsAfterExec, .by_name_only = true) {
  struct sigaction action;
  OK(sigaction(SIGSEGV, NULL, &action));
  CHECK(action.sa_handler == SIG_DFL);
  Fault();
}

static void CheckChildEnds(void) { CHECK_FAILS(wait(NULL), ECHILD); }

CASE(CrashWhoseStatusTheKernelDrops, .notice = "died of SIGFPE") {
  Handle(SIGCHLD, SIG_IGN, 0);
  CHILD {
    NoCoreFile();
    Catch(SIGFPE, 0);
    Handle(SIGFPE, SIG_DFL, 0);
    raise(SIGFPE);
    puts("survived");
  }
  CheckChildEnds();
}

CASE(CrashAfterExecWhoseStatusTheKernelDrops, .notice = "died of SIGSEGV") {
  Handle(SIGCHLD, SIG_DFL, SA_NOCLDWAIT);
  CHILD { Exec("FaultsAfterExec"); }
  CheckChildEnds();
}

static void RaiseAgain(int number) { raise(number); }

CASE(LoggedCrashWhoseStatusTheKernelDrops, .notice = "died of SIGSEGV") {
  Handle(SIGCHLD, SIG_IGN, 0);
  CHILD {
    Handle(SIGSEGV, RaiseAgain, SA_RESETHAND);
    Fault();
  }
  CheckChildEnds();
}

// An older kernel keeps no status for a pidfd, so there the child must be able to report.
static bool KernelKeepsStatuses(void) {
  struct utsname system;
  OK(uname(&system));
  return strverscmp(system.release, "6.15") >= 0;
}

CASE(StackOverflowWhoseStatusTheKernelDrops, .notice = "died of SIGSEGV") {
  Handle(SIGCHLD, SIG_IGN, 0);
  CHILD { KernelKeepsStatuses() ? OverflowTheStack() : Fault(); }
  CheckChildEnds();
}

CASE(CrashOfAChildThatIsIgnoredLater, .world_only = true, .notice = "died of SIGSEGV") {
  if (!KernelKeepsStatuses()) Handle(SIGCHLD, SIG_IGN, 0);
  CHILD {
    Sleep(1);
    Fault();
  }
  Handle(SIGCHLD, SIG_IGN, 0);
  CheckChildEnds();
}

CASE(RepeatedCrashIsNamedOnce, .notice = "died of SIGSEGV") {
  for (int i = 0; i < 3; ++i) {
    CHILD { Fault(); }
    CHECK_EQ(Reap(last_child), 128 + SIGSEGV);
  }
}

CASE(BeingKilledIsNoCrash) {
  CHILD { raise(SIGTERM); }
  CHECK_EQ(Reap(last_child), 128 + SIGTERM);
}
