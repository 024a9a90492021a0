// Seeded random designs, for comparing the simulator with the translations.
#ifndef TESTER_MODELS_STATECHART_TESTING_RANDOM_DESIGN_H_
#define TESTER_MODELS_STATECHART_TESTING_RANDOM_DESIGN_H_

#include <cstdint>
#include <string>

#include "tester/models/statechart/design.h"

namespace lockstep::statechart {

// What a design may have. All else is always there: nesting, orthogonal regions, history,
// pseudostates, completion, change events, and sends. The inputs are "a", "b" and "c", and the
// outputs "x" and "y".
struct RandomOptions {
  Chart::Semantics semantics = Chart::Semantics::kUml;
  int charts = 1;    // With several: queues of both policies, addressees, creation and moves.
  int states = 7;    // In each chart, roughly.
  bool data = true;  // Variables of 0 to 2, guards, and in-state tests.
  bool deferral = true;
  bool time = true;  // Timers of 1 to 3 s, or in SCXML delayed sends and their cancelling.
  bool free_guards = true;
  bool faults = false;  // Values out of range, and choices without `else`. Any queue can overflow.
};

// A compiled design. The same arguments give the same design on every platform.
Design RandomDesign(uint64_t seed, const RandomOptions& options = {});

// The whole design as text, to print when a test fails.
std::string DumpDesign(const Design& design);

}  // namespace lockstep::statechart

#endif  // TESTER_MODELS_STATECHART_TESTING_RANDOM_DESIGN_H_
