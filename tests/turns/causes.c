// What members do to each other is not taken for the outside's doing, which would end the repeat.
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>

#include "tests/support/cases.h"

#define SEEDED .flags = "--seed 5 --host-ids"

// The daemon then looks at every thread as soon as this turn ends.
static void ComputeUntilAnAudit(void) {
  if (in_world) Compute(200 * kMillisecond);
}

CASE(ASignalThatIsLeftInASignalfd, SEEDED) {
  Block(SIGUSR1);
  OK(signalfd(-1, SetOf(SIGUSR1), 0));
  OK(kill(getpid(), SIGUSR1));
  const Pair pipe = Pipe();
  CHILD {
    Sleep(1);
    ComputeUntilAnAudit();
    Sleep(1);
    Put(pipe.out);
  }
  CHECK_EQ(poll(READABLE(pipe.in), 1, -1), 1);
  AT(2);
}

CASE(ASigioFromAWriterThatEndsAtOnce, SEEDED) {
  int ends[2];
  OK(socketpair(AF_UNIX, SOCK_DGRAM, 0, ends));
  const Pair armed = Pipe();
  CHILD {
    Catch(SIGIO, 0);
    Block(SIGIO);
    OK(fcntl(ends[0], F_SETOWN, getpid()));
    OK(fcntl(ends[0], F_SETFL, O_ASYNC));
    Put(armed.out);
    sigsuspend(SetOf(0));
    CHECK_EQ(caught, 1);
  }
  Take(armed.in);
  CHILD {
    Sleep(1);
    Put(ends[1]);
    if (in_world) Compute(20 * kMillisecond);  // So that the kernel runs the receiver first.
  }
}

static void Linger(void) { Sleep(kLong); }

CASE(ADeathThatFollowsTheParents, SEEDED) {
  const Pair alive = Pipe();
  CHILD {
    CHILD {
      OK(prctl(PR_SET_PDEATHSIG, SIGKILL));
      Put(alive.out);
      Linger();
    }
    Take(alive.in);
    for (int i = 0; i < 3; ++i) Thread(Linger);
    Sleep(1);
    ComputeUntilAnAudit();
  }
  const pid_t parent = last_child;
  close(alive.out);
  CHECK_EQ(Reap(parent), 0);
  CHECK_EQ(read(alive.in, &(char){0}, 1), 0);
  AT(1);
}
