#include "vclock/guardian.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <array>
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

// The caller may have other threads, so only async-signal-safe calls are made here.
[[noreturn]] void Guard(Page& page, int lifeline) {
  setpgid(0, 0);  // Outlives a kill of the daemon's whole group, which some members may have left.
  prctl(PR_SET_NAME, "world-guardian");
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, nullptr);
  dup2(lifeline, STDIN_FILENO);
  close(STDOUT_FILENO);
  closefrom(STDERR_FILENO + 1);
  if (char byte = 0; read(STDIN_FILENO, &byte, 1) == 0 && !page.ended) {
    KillEveryone(page);
    constexpr std::string_view kMessage =
        "lockstep: the clock daemon has died, so its world has been ended\n";
    _exit(write(STDERR_FILENO, kMessage.data(), kMessage.size()) < 0 ? 1 : 0);
  }
  _exit(0);
}

}  // namespace

void KillEveryone(Page& page) {
  page.ended = true;
  SignalEveryone(page, SIGSTOP);  // So that nobody reacts to another's death.
  SignalEveryone(page, SIGKILL);
}

Guardian::Guardian(Page& page) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return;
  const Descriptor read_end(ends[0]);
  lifeline_ = Descriptor(ends[1]);
  pid_ = fork();
  if (pid_ == 0) Guard(page, read_end.get());
}

Guardian::~Guardian() {
  lifeline_ = {};
  if (pid_ > 0) waitpid(pid_, nullptr, 0);
}

}  // namespace lockstep::vclock
