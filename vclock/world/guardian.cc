#include "vclock/world/guardian.h"

#include <sched.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>
#include <string_view>

namespace lockstep::vclock {
namespace {

void SignalEveryone(const Page& page, int signal) {
  for (size_t word = 0; word < page.taken_slots.size(); ++word) {
    for (uint64_t taken = page.taken_slots[word]; taken != 0; taken &= taken - 1) {
      const int tid = page.slots[word * 64 + std::countr_zero(taken)].tid;
      if (tid > 0) kill(tid, signal);
    }
  }
}

// The daemon may have other threads, so only async-signal-safe calls are made here.
[[noreturn]] void Guard(Page& page) {
  setpgid(0, 0);  // Outlives a kill of the daemon's whole group, which some members may have left.
  prctl(PR_SET_NAME, "world-guardian");
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, nullptr);
  prctl(PR_SET_PDEATHSIG, SIGHUP);
  while (getppid() == page.settings.daemon_pid) sigwaitinfo(&all, nullptr);
  if (page.ended) _exit(0);
  KillEveryone(page);
  constexpr std::string_view kMessage =
      "lockstep: the clock daemon has died, so its world has been ended\n";
  _exit(write(STDERR_FILENO, kMessage.data(), kMessage.size()) < 0 ? 1 : 0);
}

}  // namespace

void KillEveryone(Page& page) {
  page.ended = true;
  SignalEveryone(page, SIGSTOP);  // So that nobody reacts to another's death.
  SignalEveryone(page, SIGKILL);
}

// It shares the daemon's descriptors, so that no program sees its timerfd end before it is killed.
Guardian::Guardian(Page& page)
    : pid_(static_cast<int>(syscall(SYS_clone, CLONE_FILES | SIGCHLD, 0, 0, 0, 0))) {
  if (pid_ == 0) Guard(page);
}

Guardian::~Guardian() {
  if (pid_ > 0 && waitpid(pid_, nullptr, WNOHANG) == 0) {
    kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
  }
}

}  // namespace lockstep::vclock
