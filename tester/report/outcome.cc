#include "tester/report/outcome.h"

#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "vclock/base/output_file.h"
#include "vclock/base/terminal.h"

namespace lockstep::report {
namespace {

int print_error = 0;  // The C library keeps only the fact.

// A reader that has closed its pipe, as `head` does, has lost nothing that it wanted.
bool FlushStandardOutput() {
  Print("");
  if (std::ferror(stdout) == 0) return true;
  if (pollfd end = {STDOUT_FILENO}; poll(&end, 1, 0) > 0 && (end.revents & POLLNVAL) == 0) {
    return true;
  }
  vclock::Warn(std::string("cannot write to standard output") +
               (print_error == 0 ? "" : std::string(": ") + std::strerror(print_error)));
  return false;
}

std::string LeftToPrint(const Outcome& outcome, const Sinks& sinks) {
  if (sinks.json) return outcome.json ? outcome.json() : "";
  return outcome.text ? outcome.text().substr(outcome.printed) : "";
}

absl::Status WriteFiles(const Outcome& outcome, const Sinks& sinks) {
  absl::Status status;
  if (outcome.results && !sinks.results.empty()) {
    status.Update(WriteReserved(sinks.results, outcome.results()));
  }
  if (outcome.junit && !sinks.junit.empty()) {
    status.Update(WriteReserved(sinks.junit, outcome.junit()));
  }
  if (outcome.page && !sinks.page.empty()) {
    status.Update(WriteReserved(sinks.page, outcome.page()));
  }
  return status;
}

}  // namespace

int ExitCodeOf(Verdict verdict) {
  if (verdict == Verdict::kPass) return kExitPass;
  return verdict == Verdict::kFail ? kExitFail : kExitInconclusive;
}

Outcome OutcomeOf(const absl::Status& error, int exit_code) {
  return {.exit_code = exit_code, .errors = {std::string(error.message())}};
}

int Emit(const Outcome& outcome, const Sinks& sinks) {
  // After Ctrl-C there may be no time for all of a large campaign, whose results are worth most.
  const bool files_first = outcome.results != nullptr;
  if (!files_first) Print(LeftToPrint(outcome, sinks));
  const absl::Status written = WriteFiles(outcome, sinks);
  if (files_first) Print(LeftToPrint(outcome, sinks));
  for (const std::string& error : outcome.errors) vclock::Warn(error);
  if (!written.ok()) vclock::Warn(std::string(written.message()));
  if (outcome.dies_of_signal && vclock::EndingSignal() != 0) return kExitInterrupted;
  return written.ok() ? outcome.exit_code : kExitError;
}

Fallback::Fallback(const Outcome& outcome, const Sinks& sinks) {
  if (std::string text = LeftToPrint(outcome, sinks); !text.empty()) {
    printed_.emplace("", std::move(text));
  }
  if (outcome.junit && !sinks.junit.empty()) {
    junit_.emplace(sinks.junit, junit::AsXml(outcome.junit()));
  }
  if (outcome.page && !sinks.page.empty()) page_.emplace(sinks.page, outcome.page());
}

std::unique_ptr<Fallback> EmitEarly(Outcome& outcome, const Sinks& sinks) {
  const std::string text = sinks.json ? "" : LeftToPrint(outcome, sinks);
  outcome.printed += text.size();
  auto fallback = std::make_unique<Fallback>(outcome, sinks);
  Print(text);
  return fallback;
}

void Print(const std::string& text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) < text.size() || std::fflush(stdout) != 0) {
    print_error = errno;
  }
}

int Finish(int exit_code, int error_code) {
  const bool lost = !FlushStandardOutput() || vclock::AnyOutputLost();
  ReleaseFiles(/*in_error=*/lost || exit_code == error_code);
  if (exit_code == kExitInterrupted) vclock::DieOf(vclock::EndingSignal());
  return lost ? error_code : exit_code;
}

}  // namespace lockstep::report
