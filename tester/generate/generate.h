// generate/ finds the cheapest runs of a model that cover given items: the model's queries, which
// are test purposes, and whatever an observer (observer.h) accepts. Every built-in criterion is an
// observer too, so one search serves them all. A walk of the zone graph (graph.h) finds which items
// can be reached, a tour (cheapest.cc) covers those, and its paths get exact times (steps.h).
// control.cc tells whether a program has to follow such runs. Budgets count work and not time, so a
// suite is the same on every machine. All of it is in the model's terms: run/suite/ makes tests of
// the runs.
#ifndef TESTER_GENERATE_GENERATE_H_
#define TESTER_GENERATE_GENERATE_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/generate/graph.h"
#include "tester/generate/observer.h"
#include "tester/generate/steps.h"

namespace lockstep::generate {

struct Options {
  Measure measure = Measure::kSteps;
  int64_t reset_cost = 0;      // See kUnitCost.
  int64_t budget = 2'000'000;  // For each search, in Graph::work().
};

struct Case {
  TimedPath run;
  std::vector<std::string> covers;
  Races races = Races::kAvoided;
};

// Items that only a race can reach have cases of their own, after the others.
struct Suite {
  std::vector<Case> cases;
  int64_t cost = 0;    // With a reset between each two cases.
  bool exact = false;  // The cases without races are the cheapest, and so are those with.

  std::vector<std::string> covered;
  std::vector<std::string> unreachable;
  std::vector<std::string> given_up;

  bool searched_all = true;
  std::string gap;  // Otherwise why not, as a clause.
  bool sampled_values = false;
  bool knows_all_items = true;  // Otherwise the last two lists have only purposes.
};

// The model must have no stopwatches. An error is an invalid evaluation.
absl::StatusOr<Suite> Generate(const SplitModel& system, const Observer& observer,
                               const Options& options);

struct Breach {
  enum class Condition : uint8_t {
    kInputEnabled,
    kDeterministic,
    kUrgentOutputs,
    kIsolatedOutputs
  };

  Condition condition = Condition::kInputEnabled;
  std::string what;  // A clause about the end of the run.
  TimedPath run;
};

struct Control {
  std::vector<Breach> breaches;  // The first that was found of each condition, in their order.
  bool complete = true;          // Otherwise the budget ran out, and more conditions may break.
};

// Finds whether a model is controllable: whether the inputs and their times decide all that it
// does. It looks at the states that the environment can lead the program to.
absl::StatusOr<Control> CheckControl(const SplitModel& system, int64_t budget);

}  // namespace lockstep::generate

#endif  // TESTER_GENERATE_GENERATE_H_
