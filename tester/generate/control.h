// Whether a model is controllable: whether the inputs and their times decide all that it does.
#ifndef TESTER_GENERATE_CONTROL_H_
#define TESTER_GENERATE_CONTROL_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/generate/steps.h"

namespace lockstep::generate {

enum class Condition : uint8_t { kInputEnabled, kDeterministic, kUrgentOutputs, kIsolatedOutputs };

struct Breach {
  Condition condition = Condition::kInputEnabled;
  std::string what;  // A clause about the end of the run.
  Run run;
};

struct Control {
  std::vector<Breach> breaches;  // The first that was found of each condition, in their order.
  bool complete = true;          // Otherwise the budget ran out, and more conditions may break.
};

// Looks at the states that the environment can lead the program to.
absl::StatusOr<Control> CheckControl(const System& system, int64_t budget);

}  // namespace lockstep::generate

#endif  // TESTER_GENERATE_CONTROL_H_
