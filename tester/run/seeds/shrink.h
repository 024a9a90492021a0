// Takes away the switches that a failure does not need.
#ifndef TESTER_RUN_SEEDS_SHRINK_H_
#define TESTER_RUN_SEEDS_SHRINK_H_

#include <optional>

#include "absl/functional/function_ref.h"
#include "tester/run/seeds/trial.h"
#include "tester/run/shrink.h"

namespace lockstep::seeds {

// `fails_with` makes a run, and gives it if it has failed as the first did. Returns the one with
// the fewest switches, or nothing if no shorter list fails. Unless the budget or an ending signal
// stops it, no single switch can then be left out.
std::optional<Tried> ShrinkSwitches(
    Switches switches, const run::ShrinkBudget& budget,
    absl::FunctionRef<std::optional<Tried>(const Switches&)> fails_with);

}  // namespace lockstep::seeds

#endif  // TESTER_RUN_SEEDS_SHRINK_H_
