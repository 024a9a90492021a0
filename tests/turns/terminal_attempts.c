// What a blocked read of a terminal meets, which a fresh call or a poll would not.
#include <pty.h>
#include <sys/ioctl.h>

#include "tests/support/channels.h"

static char bytes[9];

static void SetTiming(int fd, int least, int tenths) {
  struct termios settings;
  OK(tcgetattr(fd, &settings));
  settings.c_cc[VMIN] = least;
  settings.c_cc[VTIME] = tenths;
  OK(tcsetattr(fd, TCSANOW, &settings));
}

static void Control(int terminal) {
  OK(setsid());
  OK(ioctl(terminal, TIOCSCTTY, 0));
}

CASE(ATimedReadOfATerminalRestarts) {
  const Pair terminal = TerminalPair();
  SetTiming(terminal.in, 0, 255);
  Catch(SIGCHLD, SA_RESTART);
  CHILD {
    CHILD {
      usleep(200000);
      Put(terminal.out);
    }
    usleep(100000);
  }
  CHECK_EQ(read(terminal.in, bytes, 1), 1);
}

CASE(AHangUpFailsABlockedRead) {
  const Pair terminal = TerminalPair();
  CHILD { Reach(1); }
  OK(close(terminal.out));
  CHECK_FAILS(read(terminal.in, bytes, 1), EIO);
  AT(1);
}

CASE(AShortReadNeedsLessThanVmin) {
  const Pair terminal = TerminalPair();
  SetTiming(terminal.in, 4, 0);
  WriteAt(1, terminal.out);
  CHECK_EQ(read(terminal.in, bytes, 1), 1);
  AT(1);
}

CASE(BytesThatWereThereCountTowardsVmin) {
  const Pair terminal = TerminalPair();
  SetTiming(terminal.in, 2, 0);
  Put(terminal.out);
  WriteAt(1, terminal.out);
  CHECK_EQ(read(terminal.in, bytes, sizeof bytes), 2);
  AT(1);
}

CASE(AReaderThatGoesOnInTheBackgroundIsStopped) {
  const Pair terminal = TerminalPair();
  CHILD {
    Control(terminal.in);
    signal(SIGTTOU, SIG_IGN);
    signal(SIGTTIN, SIG_DFL);
    CHILD {
      OK(setpgid(0, 0));
      OK(tcsetpgrp(terminal.in, getpid()));
      Put(terminal.in);
      Take(terminal.in);
    }
    Take(terminal.out);
    Sleep(1);
    int status;
    OK(kill(last_child, SIGSTOP));
    OK(waitpid(last_child, &status, WUNTRACED));
    OK(tcsetpgrp(terminal.in, getpid()));
    OK(kill(last_child, SIGCONT));
    OK(waitpid(last_child, &status, WUNTRACED));
    CHECK_EQ(WSTOPSIG(status), SIGTTIN);
    OK(kill(last_child, SIGKILL));
  }
}

CASE(VtimeOfDevTtyIsVirtual, .world_only = true) {
  const Pair terminal = TerminalPair();
  CHILD {
    Control(terminal.in);
    SetTiming(terminal.in, 0, 250);
    CHECK_EQ(read(OK(open("/dev/tty", O_RDWR)), bytes, 1), 0);
    CHECK_EQ(Elapsed(), 25L * kSecond);
  }
}

// It takes two trips through the kernel's worker, which may or may not be quick enough.
static void CheckEchoes(bool sleeps) {
  int master;
  int terminal;
  OK(openpty(&master, &terminal, NULL, NULL, NULL));
  for (int i = 0; i < 2000; ++i) {
    Put(master);
    if (sleeps) usleep(1);
    CHECK_EQ(poll(READABLE(master), 1, sleeps ? 0 : Milliseconds(kLong)), 1);
    Take(master);
  }
}

CASE(NoTimeoutWhileAnEchoIsOnItsWay) { CheckEchoes(false); }
CASE(NoSleepEndsWhileAnEchoIsOnItsWay, .world_only = true) { CheckEchoes(true); }
