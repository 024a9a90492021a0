// What members do to each other is not taken for the outside's doing, which would end the repeat.
#include <sys/prctl.h>
#include <sys/signalfd.h>

#include "tests/support/channels.h"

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
  const Pair link = UnixPair(SOCK_DGRAM);
  const Pair armed = Pipe();
  CHILD {
    Catch(SIGIO, 0);
    Block(SIGIO);
    OK(fcntl(link.in, F_SETOWN, getpid()));
    OK(fcntl(link.in, F_SETFL, O_ASYNC));
    Put(armed.out);
    sigsuspend(SetOf(0));
    CHECK_EQ(caught, 1);
  }
  Take(armed.in);
  CHILD {
    Sleep(1);
    Put(link.out);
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
