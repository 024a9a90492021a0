// verify/ checks a design with SPIN. The design is lowered to a program (steps/), which gets
// surroundings and claims (model.h) and is written as Promela (promela.h). SPIN's counterexamples
// are run again on the program (trail.h), and told in the designer's names (trace.h).
#ifndef TESTER_MODELS_STATECHART_VERIFY_VERIFY_H_
#define TESTER_MODELS_STATECHART_VERIFY_VERIFY_H_

#include "absl/status/statusor.h"
#include "tester/models/statechart/design.h"
#include "tester/models/statechart/verify/model.h"
#include "tester/models/statechart/verify/promela.h"
#include "tester/models/statechart/verify/result.h"
#include "tester/models/statechart/verify/spin.h"

namespace lockstep::statechart::verify {

struct Translation {
  Questions questions;
  Model model;
  Promela promela;
  double seconds = 0;
};

// `design` is compiled. This needs no other program.
absl::StatusOr<Translation> Translate(const Design& design, const Questions& questions = {});

struct Options {
  Limits limits;
  bool traces = true;
};

// It is an error if SPIN or the C compiler is missing, and the message says what to install.
absl::StatusOr<Result> Verify(const Design& design, const Translation& translation,
                              const Options& options = {});

}  // namespace lockstep::statechart::verify

#endif  // TESTER_MODELS_STATECHART_VERIFY_VERIFY_H_
