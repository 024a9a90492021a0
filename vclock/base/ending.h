// How Ctrl-C ends a command, whatever it is computing.
//
// Until there is something to report, an ending signal ends the process at once. From then on it is
// only noted, so that a wait or a search can return and the report can be written. It also starts
// a timer, which ends the process if that takes too long. So no loop needs a check of its own.
// Either way, every descendant is killed, every TemporaryPath (scratch.h) is removed, and the
// process dies of the signal.
#ifndef VCLOCK_BASE_ENDING_H_
#define VCLOCK_BASE_ENDING_H_

#include <array>
#include <chrono>
#include <csignal>
#include <span>
#include <string>

#include "absl/functional/function_ref.h"

namespace lockstep::vclock {

inline constexpr std::array kEndingSignals = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};

// From the signal to the forced end. A worker has less, so that its parent can still sum up.
inline constexpr std::chrono::milliseconds kGrace(1200);
inline constexpr std::chrono::milliseconds kWorkersGrace(700);

// For a forked child: every signal gets its default action, and none is blocked.
void ResetSignals();

// Is called first in a process that is Lockstep's own, and again in a forked child. Without it, the
// functions below do nothing. A signal that is ignored stays so, as under nohup.
void HandleEndingSignals(std::chrono::milliseconds grace = kGrace);

// For a forked child that goes on in its parent's place.
void TakeOverEnding();

// From here on, the caller looks at EndingSignal() and ends in good order.
void DeferEndingSignals();

// Gives `signals` the handler during `work`, and then what they had. One that is ignored stays so.
void CatchDuring(std::span<const int> signals, sighandler_t handler,
                 absl::FunctionRef<void()> work);

// For code that catches the signal itself. A signal handler may call it.
void NoteEndingSignal(int number);

// The first that was noted, or 0.
int EndingSignal();

// For a wait on another process. Even where ending signals are passed on to a command, one that
// comes meanwhile starts the timer. If the wait ends first, the signal takes its usual course.
void WaitUnlessEnded(absl::FunctionRef<void()> wait);

// Puts off the forced end, for work whose result is worth more than a prompt exit.
void ExtendGrace(std::chrono::nanoseconds extra);

// A shell leaves its loop at Ctrl-C only if the command dies of the signal.
[[noreturn]] void DieOf(int number);

// What a forced end writes while this lives, in place of the report that there was no time for.
class FallbackOutput {
 public:
  // An empty `path` is standard output. A file is written only if there is none yet.
  FallbackOutput(std::string path, std::string text);
  FallbackOutput(const FallbackOutput&) = delete;
  FallbackOutput& operator=(const FallbackOutput&) = delete;
  ~FallbackOutput();

  // A signal handler may call it.
  static void WriteAll();

 private:
  std::string path_;
  std::string text_;
  const FallbackOutput* earlier_;  // They end in the reverse order of their making.
};

}  // namespace lockstep::vclock

#endif  // VCLOCK_BASE_ENDING_H_
