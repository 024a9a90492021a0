// report/ tells people and programs what a command has found: as text, as JSON, as JUnit XML and as
// an HTML page. The layers below it compute results and print nothing. For each kind of result, a
// file here has an OutcomeOf() that says how it reads in each form (outcome_of.h), and every
// subcommand ends by handing that to Emit(). So the promises of docs/files.md about streams, files,
// errors, exit codes and Ctrl-C are kept in one place, and a new subcommand gets them all:
//
//   ReserveFiles(sinks, ...)          before the work starts (files.h), and
//   Emit(OutcomeOf(result), sinks)    at its end.
#ifndef TESTER_REPORT_OUTCOME_H_
#define TESTER_REPORT_OUTCOME_H_

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "tester/online/result.h"
#include "tester/report/files.h"
#include "tester/report/junit.h"
#include "vclock/base/ending.h"

namespace lockstep::report {

inline constexpr int kExitPass = 0;
inline constexpr int kExitFail = 1;
inline constexpr int kExitError = 2;  // Of usage, a model, the set-up or a write.
inline constexpr int kExitInconclusive = 3;
inline constexpr int kExitInterrupted = -1;  // Finish() then dies of the signal.

int ExitCodeOf(Verdict verdict);

struct Outcome {
  int exit_code = kExitPass;

  // Each is called only if its form is asked for, and is null if the result has no such form. They
  // refer to the result, which must outlive them. Texts end with a newline.
  std::function<std::string()> text;
  std::function<std::string()> json;
  std::function<junit::TestSuite()> junit;
  std::function<std::string()> page;
  std::function<std::string()> results;

  std::vector<std::string> errors;  // For standard error.
  bool dies_of_signal = true;       // Otherwise `exit_code` stands after Ctrl-C.
  size_t printed = 0;               // The bytes of `text` that EmitEarly() has printed.
};

// Of a command that has no result.
Outcome OutcomeOf(const absl::Status& error, int exit_code = kExitError);

// Prints the text or the JSON, writes the files and returns the code for Finish().
int Emit(const Outcome& outcome, const Sinks& sinks = {});

// While this lives, a signal that forces an end (vclock/base/ending.h) emits this outcome, but
// for its results file. It is rendered at once, since a signal handler cannot do that.
class Fallback {
 public:
  Fallback(const Outcome& outcome, const Sinks& sinks);

 private:
  std::optional<vclock::FallbackOutput> printed_;
  std::optional<vclock::FallbackOutput> junit_;
  std::optional<vclock::FallbackOutput> page_;
};

// For a result that may still be improved, as by shrinking, and whose text then grows at its end.
// Prints the text so far, and keeps the other forms as the fallback. Emit() prints the rest.
[[nodiscard]] std::unique_ptr<Fallback> EmitEarly(Outcome& outcome, const Sinks& sinks);

// Writes to standard output at once, for what comes before the outcome.
void Print(const std::string& text);

// The last thing that the program does, once its worlds and scratch folders are gone. Returns
// `error_code` in place of `exit_code` if any output was lost, and then marks the JUnit file.
int Finish(int exit_code, int error_code = kExitError);

}  // namespace lockstep::report

#endif  // TESTER_REPORT_OUTCOME_H_
