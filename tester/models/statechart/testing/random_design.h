// Seeded random designs, for comparing the simulator with the translations.
#ifndef TESTER_MODELS_STATECHART_TESTING_RANDOM_DESIGN_H_
#define TESTER_MODELS_STATECHART_TESTING_RANDOM_DESIGN_H_

#include <cstdint>
#include <string>

#include "tester/models/statechart/design.h"

namespace lockstep::statechart {

// What a design may have. Nesting, inter-level transitions and conflicts are always there.
struct RandomOptions {
  Chart::Semantics semantics = Chart::Semantics::kUml;
  int charts = 1;  // With several: queues of both policies, and sends to named objects.
  int states = 7;  // In each chart, roughly.
  bool concurrency = true;
  bool history = true;
  bool pseudostates = true;  // Choice, junction, fork, join, entry and exit points, terminate.
  bool completion = true;    // And final states, and SCXML's eventless transitions.
  bool data = true;          // Variables of 0 to 2, guards, and in-state tests.
  bool sends = true;         // Events among the charts, and SCXML's raise.
  bool outputs = true;       // The events "x" and "y". The inputs are "a", "b" and "c".
  bool deferral = true;
  bool time = true;  // Timers of 1 to 3 s, or in SCXML delayed sends and their cancelling.
  bool changes = true;
  bool free_guards = true;
  bool creation = true;  // And moves. Only with several charts.
  bool faults =
      false;  // Values out of range, and choices without `else`. Queues can overflow anyway.
};

// A compiled design. The same arguments give the same design on every platform.
Design RandomDesign(uint64_t seed, const RandomOptions& options = {});

// The whole design as text, to print when a test fails.
std::string DumpDesign(const Design& design);

}  // namespace lockstep::statechart

#endif  // TESTER_MODELS_STATECHART_TESTING_RANDOM_DESIGN_H_
