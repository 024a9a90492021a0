// Waiting for signals, and signals that the kernel sends of its own accord.
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <termios.h>

#include "tests/support/channels.h"

CASE(SigtimedwaitTimesOut) {
  CHECK_FAILS(sigtimedwait(SetOf(SIGUSR1), NULL, SPAN(0)), EAGAIN);
  AT(0);
  CHECK_FAILS(sigtimedwait(SetOf(SIGUSR1), NULL, SPAN(1)), EAGAIN);
  AT(1);
}

CASE(SigtimedwaitGetsItsSignal) {
  siginfo_t info;
  Block(SIGUSR1);
  SignalAt(1, SIGUSR1);
  CHECK_EQ(sigtimedwait(SetOf(SIGUSR1), &info, SPAN(kLong)), SIGUSR1);
  CHECK_EQ(info.si_pid, last_child);
  AT(1);
}

#ifdef __GLIBC__  // musl waits again.
CASE(SigtimedwaitInterruptedByAnother) {
  InterruptAt(1, SA_RESTART);
  CHECK_FAILS(sigtimedwait(SetOf(SIGUSR2), NULL, SPAN(kLong)), EINTR);
  AT(1);
}
#endif

CASE(SigtimedwaitForEverySignalSeesNoneOfOurs) {
  sigset_t all;
  sigfillset(&all);
  OK(sigprocmask(SIG_BLOCK, &all, NULL));
  CHECK_FAILS(sigtimedwait(&all, NULL, SPAN(1)), EAGAIN);
  AT(1);
}

CASE(SigtimedwaitBadArguments) {
  CHECK_FAILS(sigtimedwait(SetOf(SIGUSR1), NULL, NANOSECONDS(-1)), EINVAL);
  CHECK_FAILS(syscall(SYS_rt_sigtimedwait, 8, NULL, SPAN(kLong), 8), EFAULT);
}

CASE(Sigsuspend) {
  Block(SIGUSR1);
  InterruptAt(1, 0);
  CHECK_FAILS(sigsuspend(SetOf(0)), EINTR);
  AT(1);
}

CASE(SigsuspendTakesASignalFromAnEarlierInstantAtOnce, .world_only = true) {
  CHILD {
    for (int i = 0; i < 600; ++i) Sleep(1);
  }
  Catch(SIGUSR1, 0);
  Block(SIGUSR1);
  for (int round = 1; round <= 500; ++round) {
    raise(SIGUSR1);
    Sleep(1);
    CHECK_FAILS(sigsuspend(SetOf(0)), EINTR);
    AT(round);
  }
}

CASE(SignalfdForEverySignal) {
  sigset_t all;
  sigfillset(&all);
  OK(sigprocmask(SIG_BLOCK, &all, NULL));
  const int fd = OK(signalfd(-1, &all, 0));
  CHECK_EQ(poll(READABLE(fd), 1, Milliseconds(1)), 0);
  CHILD {
    Reach(2);
    OK(kill(case_pid, SIGUSR1));
    Sleep(1);
  }
  CHECK_EQ(poll(READABLE(fd), 1, Milliseconds(kLong)), 1);
  struct signalfd_siginfo info;
  OK(read(fd, &info, sizeof info));
  CHECK_EQ(info.ssi_signo, SIGUSR1);
  Compute(kMillisecond);
  AT(2);
}

static void ComputeInHandler(int number) {
  (void)number;
  Compute(2L * kMillisecond);
}

// Another deadline is close behind, so that a sleeper woken unnoticed would see the clock jump.
static void CheckSleepEndsAtOne(int number) {
  Handle(number, ComputeInHandler, 0);
  CHILD { SleepUntil(2); }
  CHECK_FAILS(nanosleep(SPAN(kLong), NULL), EINTR);
  AT(1);
}

CASE(SleeperWokenByKill) {
  CHILD {
    Reach(1);
    OK(kill(case_pid, SIGUSR1));
    Sleep(1);
  }
  CheckSleepEndsAtOne(SIGUSR1);
}

CASE(SleeperWokenBySigqueue) {
  CHILD {
    Reach(1);
    OK(sigqueue(case_pid, SIGRTMIN, (union sigval){0}));
    Sleep(1);
  }
  CheckSleepEndsAtOne(SIGRTMIN);
}

CASE(SleeperWokenThroughAPidfd) {
  CHILD {
    Reach(1);
    OK(syscall(SYS_pidfd_send_signal, syscall(SYS_pidfd_open, case_pid, 0), SIGUSR1, NULL, 0));
    Sleep(1);
  }
  CheckSleepEndsAtOne(SIGUSR1);
}

CASE(SleeperWokenThroughItsGroup) {
  CHILD {
    case_pid = getpid();
    OK(setpgid(0, 0));
    CHILD {
      Reach(1);
      OK(kill(0, SIGWINCH));
      Sleep(1);
    }
    CheckSleepEndsAtOne(SIGWINCH);
  }
}

CASE(SleeperWokenBySigchld) {
  CHILD { Reach(1); }
  CheckSleepEndsAtOne(SIGCHLD);
}

CASE(SleeperWokenBySigio) {
  const Pair pair = UdpPair();
  OK(fcntl(pair.in, F_SETOWN, case_pid));
  OK(fcntl(pair.in, F_SETFL, O_ASYNC));
  CHILD {
    Reach(1);
    Put(pair.out);
    Sleep(1);
  }
  CheckSleepEndsAtOne(SIGIO);
}

CASE(SleeperWokenByItsTerminal) {
  const Pair terminal = TerminalPair();
  CHILD {
    case_pid = OK(setsid());
    struct termios mode;
    OK(tcgetattr(terminal.in, &mode));
    mode.c_lflag |= ISIG;
    mode.c_cc[VINTR] = 'x';
    OK(tcsetattr(terminal.in, TCSANOW, &mode));
    OK(ioctl(terminal.in, TIOCSCTTY, 0));
    Handle(SIGINT, SIG_IGN, 0);
    CHILD {
      Reach(1);
      Put(terminal.out);
      Sleep(1);
    }
    CheckSleepEndsAtOne(SIGINT);
  }
}

CASE(SleeperWokenByItsParentsDeath, .world_only = true) {
  const Pair done = Pipe();
  CHILD {
    CHILD {
      OK(prctl(PR_SET_PDEATHSIG, SIGUSR1));
      CheckSleepEndsAtOne(SIGUSR1);
      Put(done.out);
    }
    Sleep(1);
  }
  close(done.out);
  Take(done.in);
}
