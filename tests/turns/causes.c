// What members do to each other is not taken for the outside's doing, which would end the repeat.
#include <sys/prctl.h>
#include <sys/signalfd.h>

#include "tests/support/channels.h"
#include "tests/turns/common.h"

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

static void NoteHangUp(int number) { caught += number == SIGHUP; }

CASE(AStoppedJobThatIsOrphanedGoesOn, SEEDED) {
  const Pair done = Pipe();
  CHILD {
    OK(setsid());
    CHILD {
      OK(setpgid(0, 0));
      CHILD {
        Handle(SIGHUP, NoteHangUp, 0);
        raise(SIGSTOP);
        CHECK_EQ(caught, 1);
        Put(done.out);
      }
      OK(waitpid(last_child, NULL, WUNTRACED));
      Sleep(1);
    }
    CHECK_EQ(poll(READABLE(done.in), 1, Milliseconds(kLong)), 1);
    AT(1);
  }
}

static void ComputeAndEnd(void) {
  for (int i = 0; i < 2; ++i) {
    Sleep(1);
    ComputeUntilAnAudit();
  }
  _exit(0);
}

CASE(AMainThreadThatEndsFirst, SEEDED) {
  CHILD { Sleep(1); }
  Reap(last_child);
  CHILD {
    Thread(ComputeAndEnd);
    pthread_exit(NULL);
  }
}

static void ForkOneThatFollows(void) {
  CHILD {
    Catch(SIGUSR1, 0);
    OK(prctl(PR_SET_PDEATHSIG, SIGUSR1));
    pause();
  }
  Sleep(1);
}

CASE(ASignalAtTheParentThreadsEnd, .world_only = true, SEEDED) {
  Thread(ForkOneThatFollows);
  Sleep(0.5);
  CHECK_EQ(Reap(last_child), 0);
  AT(1);
}

CASE(ASubreaperHearsOfAStop) {
  OK(prctl(PR_SET_CHILD_SUBREAPER, 1));
  CHILD {
    CHILD {
      Sleep(1);
      raise(SIGSTOP);
    }
  }
  Reap(last_child);
  Thread(Linger);
  OK(kill(OK(waitpid(-1, NULL, WUNTRACED)), SIGCONT));
  AT(1);
}

// The site cannot be patched, so the daemon finds the thread in the same call again and again.
CASE(AdoptionAfterAdoption, SEEDED) {
  enum { kTrips = 300 };
  const Pair there = Pipe();
  const Pair back = Pipe();
  CHILD {
    for (int i = 0; i < kTrips; ++i) {
      Take(there.in);
      Put(back.out);
    }
  }
  for (int i = 0; i < kTrips; ++i) {
    Put(there.out);
    CHECK_EQ(Inline(SYS_read, back.in, (long)&(char){0}, 1, 0), 1);
  }
}
