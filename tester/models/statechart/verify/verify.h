// verify/ checks a design with SPIN, for `lockstep verify`. The design is lowered to a program
// (steps/), which gets surroundings and a never claim for each check (closed_program.h), and is
// written as Promela (promela.h). Compiling SPIN's verifier takes longer than most searches, so all
// claims go into one, and its list of unreached code answers most of them in one search (spin.h).
//
// SPIN is trusted only to search. Its counterexamples are long and in Promela's terms, so each is
// run again on the program, which also checks the translation, and is then shortened (trail.h) and
// told in the designer's names (trace.h). SPIN has no time either, so what it finds is confirmed
// with a clock for each timer (timing.h). A finding that cannot be confirmed is inconclusive.
#ifndef TESTER_MODELS_STATECHART_VERIFY_VERIFY_H_
#define TESTER_MODELS_STATECHART_VERIFY_VERIFY_H_

#include "absl/status/statusor.h"
#include "tester/models/statechart/design.h"
#include "tester/models/statechart/verify/closed_program.h"
#include "tester/models/statechart/verify/promela.h"
#include "tester/models/statechart/verify/result.h"
#include "tester/models/statechart/verify/spin.h"

namespace lockstep::statechart::verify {

struct SpinInput {
  Design design;  // With its listeners apart (core/compile.h). A result refers to this one.
  ClosedProgram closed;
  Promela promela;
  double seconds = 0;
};

// This needs no other program.
absl::StatusOr<SpinInput> Translate(const Design& compiled, const Checklist& checklist = {});

struct Options {
  Limits limits;
  bool traces = true;
};

// It is an error if SPIN or the C compiler is missing, and the message says what to install.
absl::StatusOr<Result> Verify(const SpinInput& input, const Options& options = {});

}  // namespace lockstep::statechart::verify

#endif  // TESTER_MODELS_STATECHART_VERIFY_VERIFY_H_
