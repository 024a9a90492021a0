#include "tools/lockstep/subcommand.h"

#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "vclock/base/ending.h"

namespace lockstep::cli {
namespace {

int print_error = 0;  // The C library keeps only the fact.

}  // namespace

void Print(const std::string& text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) < text.size() || std::fflush(stdout) != 0) {
    print_error = errno;
  }
}

bool FinishStandardOutput() {
  Print("");
  if (std::ferror(stdout) == 0) return true;
  if (pollfd end = {STDOUT_FILENO}; poll(&end, 1, 0) > 0 && (end.revents & POLLNVAL) == 0)
    return true;
  Complain(std::string("cannot write to standard output") +
           (print_error == 0 ? "" : std::string(": ") + std::strerror(print_error)));
  return false;
}

void DieIfInterrupted() {
  if (vclock::EndingSignal() == 0) return;
  FinishStandardOutput();
  vclock::DieOf(vclock::EndingSignal());
}

void Complain(const std::string& message) {
  std::fprintf(stderr, "lockstep: %s\n", message.c_str());
}

}  // namespace lockstep::cli
