// A backtrace from a handler reaches the interrupted code, as exceptions and cancellation need.
#include "tests/support/cases.h"

#ifdef __GLIBC__  // musl has no backtrace.
#include <execinfo.h>

static void* frames[32];
static int depth;

static void Trace(int number) {
  (void)number;
  depth = backtrace(frames, 32);
}

static void TraceWithInfo(int number, siginfo_t* info, void* context) {
  (void)info;
  (void)context;
  Trace(number);
}

static void CheckReachesTheStart(struct sigaction action) {
  Trace(0);
  const void* start = frames[depth - 1];
  OK(sigaction(SIGUSR1, &action, NULL));
  depth = 0;
  SignalAt(1, SIGUSR1);
  pause();
  CHECK(frames[depth - 1] == start);
}

CASE(BacktraceFromAHandler) { CheckReachesTheStart((struct sigaction){.sa_handler = Trace}); }

CASE(BacktraceFromAHandlerWithInfo) {
  CheckReachesTheStart((struct sigaction){.sa_sigaction = TraceWithInfo, .sa_flags = SA_SIGINFO});
}
#endif
