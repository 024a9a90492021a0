#include "vclock/base/relay.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <utility>
#include <vector>

#include "vclock/base/ending.h"
#include "vclock/base/real_time.h"

namespace lockstep::vclock {
namespace {

constexpr std::array kStopSignals = {SIGTSTP, SIGTTIN, SIGTTOU};

// How long after the init the stand-in may report a signal that both have got.
constexpr std::chrono::seconds kSameSignalWithin(1);

// Closes all but the lines, and returns a descriptor that is ready while a signal is pending.
int KeepOnly(std::vector<int> lines) {
  std::ranges::sort(lines);
  int first = 0;
  for (const int line : lines) {
    if (line > first) close_range(first, line - 1, 0);
    first = line + 1;
  }
  close_range(first, ~0U, 0);
  sigset_t all;
  sigfillset(&all);
  return signalfd(-1, &all, 0);
}

sigset_t SetOf(int number) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, number);
  return set;
}

// One of the set that is pending, or -1.
int TakeSignal(const sigset_t& set) {
  constexpr timespec kAtOnce{};
  return sigtimedwait(&set, nullptr, &kAtOnce);
}

void PassOnSignals(int line) {
  sigset_t pending;
  sigpending(&pending);
  for (int number = 1; number < NSIG; ++number) {
    if (sigismember(&pending, number) != 1) continue;
    if (number != SIGCHLD) SendNumber(line, number);
    const sigset_t only = SetOf(number);
    if (std::ranges::count(kStopSignals, number) == 0) {
      TakeSignal(only);
    } else {
      // It stays pending until it acts, so that a SIGCONT can still cancel it.
      sigprocmask(SIG_UNBLOCK, &only, nullptr);
      sigprocmask(SIG_BLOCK, &only, nullptr);
    }
  }
}

// A signal to the process group reaches the child by itself, and must not be passed on as well. The
// init is in that group, and gets it before the stand-in does, which tells the two kinds apart.
class GroupSignals {
 public:
  void TakePending() {
    sigset_t all;
    sigfillset(&all);
    for (int number = 0; (number = TakeSignal(all)) > 0;) {
      until_[number] = RealClock::now() + kSameSignalWithin;
    }
  }

  bool Explain(int number) { return RealClock::now() < std::exchange(until_[number], {}); }

 private:
  std::array<RealInstant, NSIG> until_{};
};

// All that is left dies with the init. But if the child was killed, its helpers tidy up first.
[[noreturn]] void EndNamespace() {
  const RealInstant limit = RealClock::now() + kGrace;
  const sigset_t children = SetOf(SIGCHLD);
  for (int ended = 0; (ended = waitpid(-1, nullptr, WNOHANG | __WALL)) >= 0;) {
    const timespec left = ToTimespec(limit - RealClock::now());
    if (ended == 0 && sigtimedwait(&children, nullptr, &left) < 0) break;
  }
  _exit(0);
}

}  // namespace

bool SendNumber(int line, int number) {
  return TEMP_FAILURE_RETRY(send(line, &number, sizeof number, MSG_NOSIGNAL)) > 0;
}

// A peer that has left a message unread gives one ECONNRESET, ahead of what it has sent.
std::optional<int> ReceiveNumber(int line) {
  for (int number = 0;;) {
    const ssize_t size = recv(line, &number, sizeof number, 0);
    if (size > 0) return number;
    if (size == 0 || (errno != EINTR && errno != ECONNRESET)) return std::nullopt;
  }
}

void StandIn(int init, int line_to_init) {
  std::array<pollfd, 2> watched = {{{line_to_init, POLLIN}, {KeepOnly({line_to_init}), POLLIN}}};
  while (watched[0].revents == 0) {
    poll(watched.data(), watched.size(), -1);
    PassOnSignals(line_to_init);
  }
  const int status = ReceiveNumber(line_to_init).value_or(W_EXITCODE(0, SIGKILL));
  waitpid(init, nullptr, 0);
  if (WIFEXITED(status)) _exit(WEXITSTATUS(status));
  prctl(PR_SET_DUMPABLE, 0);  // Our core file would replace the child's.
  DieOf(WTERMSIG(status));
}

void BeInit(int child, int line_to_stand_in, int line_to_child,
            absl::FunctionRef<bool(int)> serve) {
  prctl(PR_SET_PDEATHSIG, SIGCONT);  // The whole group may have been stopped.
  std::array<pollfd, 3> watched = {{{line_to_stand_in, POLLIN},
                                    {line_to_child, POLLIN},
                                    {KeepOnly({line_to_stand_in, line_to_child}), POLLIN}}};
  GroupSignals().TakePending();  // These may be older than the child.
  GroupSignals group_signals;
  int status = 0;
  for (int ended = 0; (ended = waitpid(-1, &status, WNOHANG | __WALL)) != child;) {
    if (ended > 0) continue;  // An orphan.
    poll(watched.data(), watched.size(), -1);
    group_signals.TakePending();
    if (watched[0].revents != 0) {
      const std::optional<int> number = ReceiveNumber(line_to_stand_in);
      if (!number) watched[0].fd = -1;
      if (!number || !group_signals.Explain(*number)) kill(child, number.value_or(SIGKILL));
    }
    if (watched[1].revents != 0) {
      const std::optional<int> number = ReceiveNumber(line_to_child);
      if (!number || !SendNumber(line_to_child, serve(*number) ? 1 : 0)) watched[1].fd = -1;
    }
  }
  SendNumber(line_to_stand_in, status);
  EndNamespace();
}

}  // namespace lockstep::vclock
