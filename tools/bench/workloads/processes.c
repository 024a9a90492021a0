// Workloads of a parent and its child.
#include <fcntl.h>
#include <linux/futex.h>
#include <poll.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include "tools/bench/workloads/workload.h"

static void TakeTurns(int mine) {
  for (long i = 0; i < count; ++i) {
    while (result->turn != mine) syscall(SYS_futex, &result->turn, FUTEX_WAIT, !mine, NULL);
    result->turn = !mine;
    syscall(SYS_futex, &result->turn, FUTEX_WAKE, 1);
  }
}

// F, the unit of the other figures: a futex round trip between two processes.
void Futex(void) {
  if (Must(fork(), "fork") == 0) {
    TakeTurns(1);
    _exit(0);
  }
  Begin();
  TakeTurns(0);
  End(count, 0);
}

static void Put(int fd) { Must(write(fd, "x", 1), "write"); }

static void Take(int fd) {
  char byte;
  if (Must(read(fd, &byte, 1), "read") != 1) ++result->lost;
}

// Plain work: nobody has a deadline.
void PipeTrips(void) {
  int there[2];
  int back[2];
  Must(pipe(there), "pipe");
  Must(pipe(back), "pipe");
  if (Must(fork(), "fork") == 0) {
    for (long i = 0; i < count; ++i) {
      Take(there[0]);
      Put(back[1]);
    }
    _exit(0);
  }
  Begin();
  for (long i = 0; i < count; ++i) {
    Put(there[1]);
    Take(back[0]);
  }
  End(count, 0);
}

// The echo has the terminal as its own, as after forkpty. It takes 1 ms, and is given 5.
void TerminalTrips(void) {
  const int master = (int)Must(posix_openpt(O_RDWR | O_NOCTTY), "posix_openpt");
  Must(unlockpt(master), "unlockpt");
  const int terminal = (int)Must(open(ptsname(master), O_RDWR | O_NOCTTY), "open");
  struct termios raw;
  Must(tcgetattr(terminal, &raw), "tcgetattr");
  cfmakeraw(&raw);
  Must(tcsetattr(terminal, TCSANOW, &raw), "tcsetattr");
  if (Must(fork(), "fork") == 0) {
    Must(setsid(), "setsid");
    Must(ioctl(terminal, TIOCSCTTY, 0), "ioctl");
    for (long i = 0; i < count; ++i) {
      Take(terminal);
      SleepMillisecond();
      Put(terminal);
    }
    _exit(0);
  }
  Begin();
  for (long i = 0; i < count; ++i) {
    Put(master);
    if (Must(poll(&(struct pollfd){master, POLLIN}, 1, 5), "poll") == 0) ++result->lost;
    Take(master);
  }
  End(count, count * kMillisecond);
}

// Plain work too.
void Spawns(void) {
  char* const words[] = {"/bin/true", NULL};
  Begin();
  for (long i = 0; i < count; ++i) {
    pid_t child;
    int status;
    errno = posix_spawn(&child, words[0], NULL, NULL, words, environ);
    Must(-errno, "posix_spawn");
    Must(waitpid(child, &status, 0), "waitpid");
    if (status != 0) ++result->lost;
  }
  End(count, 0);
}
