// Turns a path through widened zones into one run with exact times.
#ifndef TESTER_MODELS_TIMED_SEARCH_TRACE_H_
#define TESTER_MODELS_TIMED_SEARCH_TRACE_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "tester/models/timed/model/model.h"
#include "tester/models/timed/semantics/state.h"

namespace lockstep::search {

// A search keeps only this much of a transition; replaying finds the rest again.
uint32_t Fingerprint(const semantics::Transition& transition);

struct PathStep {
  uint32_t transition = 0;
  semantics::Discrete target;
};

using Path = std::vector<PathStep>;

struct Trace {
  struct Step {
    int64_t time = 0;
    semantics::Transition transition;
    semantics::Discrete target;
  };

  // False if no times were found, which only stopwatches cause: the path may then be impossible.
  bool timed = false;

  int64_t ticks_per_unit = 1;  // Times and clock values are in ticks.
  semantics::Discrete initial;
  std::vector<Step> steps;
  int64_t end_time = 0;
  std::vector<int64_t> end_clocks;  // Numbered as in the model.
};

// An early run along `path` that ends where the goal of `query` holds, or anywhere in the last
// state if that is null. Its times are whole units if they can be.
Trace MakeTrace(const model::Model& model, const Path& path, const model::Query* query);

// "n=2 done=true": the variables that step `index` changes.
std::string DescribeChanges(const model::Model& model, const Trace& trace, size_t index);

// The locations, variables and clocks at the end.
std::string DescribeEnd(const model::Model& model, const Trace& trace);

}  // namespace lockstep::search

#endif  // TESTER_MODELS_TIMED_SEARCH_TRACE_H_
