// search/ answers a model's E<> and A[] queries, all in one breadth-first search of its zone graph.
// The graph is that of semantics/. This folder adds widening, so that the search ends; packed
// storage, since memory is its limit; and traces, whose exact times are found afterwards by a
// replay, so that a stored state needs only a link to its parent.
#ifndef TESTER_MODELS_TIMED_SEARCH_SEARCH_H_
#define TESTER_MODELS_TIMED_SEARCH_SEARCH_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "tester/models/timed/model/model.h"
#include "tester/models/timed/search/trace.h"

namespace lockstep::search {

struct Statistics {
  int64_t discrete_states = 0;  // Combinations of locations and values.
  int64_t zones = 0;            // Stored, of which none includes another.
  int64_t visited = 0;
  int64_t waiting = 0;  // At most.
  size_t bytes = 0;
};

struct Options {
  size_t memory_limit = SIZE_MAX;  // For stored states.

  // Called often. The search stops if it returns false.
  std::function<bool(const Statistics&)> keep_going;
};

struct Answer {
  std::optional<bool> holds;  // Unknown if the search stopped first, or after an error.

  // Stopwatches have made zones too large, so there is no answer.
  bool approximate = false;

  std::string doubt;  // Or the answer would hang on what statecharts have that cannot be read.

  absl::Status error;          // The query's own, or an invalid evaluation of it.
  std::optional<Trace> trace;  // To the witness, the counterexample or the invalid evaluation.
};

struct Result {
  enum class StopReason : uint8_t { kExhausted, kAllAnswered, kMemoryLimit, kStopped, kModelError };

  StopReason stop_reason = StopReason::kExhausted;
  std::vector<Answer> answers;  // One for each of the model's queries.
  Statistics statistics;

  // For kModelError: the invalid evaluation, and the run to the state where it happens, unless
  // there is no initial state.
  absl::Status error;
  std::optional<Trace> error_trace;
  bool error_is_approximate = false;  // Likewise, no real run may come to it.
};

Result Search(const model::Model& model, const Options& options = {});

}  // namespace lockstep::search

#endif  // TESTER_MODELS_TIMED_SEARCH_SEARCH_H_
