// A signal that comes between the test of its flag and the sleep does not end that sleep.
#include <poll.h>
#include <signal.h>

#include "tests/races/programs/race.h"

static volatile sig_atomic_t stopping;

static void Stop(int number) { stopping = number; }

static void Serve(void) {
  sigset_t held;
  sigset_t usual;
  sigemptyset(&held);
  if (fixed) sigaddset(&held, SIGTERM);
  sigprocmask(SIG_BLOCK, &held, &usual);
  while (!stopping) {
    const struct timespec to_next_hour = {3600 - (Now() / 1000000000 % 3600), 0};
    Expect(ppoll(NULL, 0, &to_next_hour, &usual) < 0, "the server slept through its signal");
  }
}

static void AskToStop(void) { Must(kill(getppid(), SIGTERM)); }

int main(int count, char** words) {
  ReadKind(count, words);
  Must(sigaction(SIGTERM, &(struct sigaction){.sa_handler = Stop, .sa_flags = SA_RESTART}, NULL));
  InTwoProcesses(Serve, AskToStop);
  return 0;
}
