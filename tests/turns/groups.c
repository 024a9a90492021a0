// With a seed, what a signal to several processes does is not left to the kernel's order.
#include <pty.h>
#include <sys/epoll.h>
#include <sys/prctl.h>

#include "tests/turns/common.h"

enum { kTries = 20 };

// As timeout(1) sends them.
CASE(ASignalAndOneToTheGroupAreTwo, .world_only = true, SEEDED) {
  for (int i = 0; i < kTries; ++i) {
    CHILD {
      OK(setpgid(0, 0));
      Catch(SIGTERM, 0);
      pause();
      CHECK_EQ(caught, 2);
    }
    Sleep(1);
    OK(kill(last_child, SIGTERM));
    OK(kill(-last_child, SIGTERM));
    CHECK_EQ(Reap(last_child), 0);
  }
}

CASE(AGroupDiesYoungestFirst, .world_only = true, SEEDED) {
  enum { kMembers = 4 };
  for (int i = 0; i < kTries; ++i) {
    const int set = OK(epoll_create1(0));
    pid_t group = 0;
    for (int member = 0; member < kMembers; ++member) {
      const Pair pipe = Pipe();
      CHILD { pause(); }
      OK(setpgid(last_child, group));
      group = getpgid(last_child);
      close(pipe.out);
      OK(epoll_ctl(set, EPOLL_CTL_ADD, pipe.in, &(struct epoll_event){EPOLLIN, {.fd = member}}));
    }
    Sleep(1);
    OK(kill(-group, SIGTERM));
    struct epoll_event ends[kMembers];
    CHECK_EQ(epoll_wait(set, ends, kMembers, 0), kMembers);
    for (int member = 0; member < kMembers; ++member) {
      CHECK_EQ(ends[member].data.fd, kMembers - 1 - member);
      OK(wait(NULL));
    }
    CHECK_FAILS(kill(-group, SIGTERM), ESRCH);
  }
}

CASE(ASenderThatDiesWithItsGroupReachesAll, SEEDED) {
  const Pair alive = Pipe();
  CHILD {
    OK(setpgid(0, 0));
    CHILD { pause(); }
    CHILD { pause(); }
    kill(0, SIGTERM);
  }
  close(alive.out);
  CHECK_EQ(Reap(last_child), 128 + SIGTERM);
  CHECK_EQ(read(alive.in, &(char){0}, 1), 0);
}

CASE(AGroupsSignalComesBeforeThatOfAParentsDeath, SEEDED) {
  OK(prctl(PR_SET_CHILD_SUBREAPER, 1));
  const Pair ready = Pipe();
  CHILD {
    OK(setpgid(0, 0));
    CHILD {
      OK(prctl(PR_SET_PDEATHSIG, SIGKILL));
      Put(ready.out);
      pause();
    }
    pause();
  }
  Take(ready.in);
  OK(kill(-last_child, SIGTERM));
  for (int status, i = 0; i < 2; ++i) CHECK(OK(wait(&status)) && WTERMSIG(status) == SIGTERM);
}

CASE(AMainThreadTakesItsOwnSignalToTheGroup, SEEDED) {
  CHILD {
    OK(setpgid(0, 0));
    Catch(SIGUSR1, 0);
    Thread(Linger);
    Sleep(1);
    OK(kill(0, SIGUSR1));
    CHECK_EQ(caught, 1);
  }
}

CASE(ATerminalsSignalHasActedBeforeAWaitThatDoesNotBlock, .world_only = true, SEEDED) {
  signal(SIGINT, SIG_DFL);
  for (int i = 0; i < kTries; ++i) {
    int master;
    const pid_t child = OK(forkpty(&master, NULL, NULL, NULL));
    if (child == 0) pause();
    Sleep(1);
    OK(write(master, "\3", 1));
    CHECK_EQ(waitpid(child, NULL, WNOHANG), child);
    close(master);
  }
}
