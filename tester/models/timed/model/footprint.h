// Finds what a term may touch, without running it.
#ifndef TESTER_MODELS_TIMED_MODEL_FOOTPRINT_H_
#define TESTER_MODELS_TIMED_MODEL_FOOTPRINT_H_

#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "tester/models/timed/model/model.h"
#include "tester/models/timed/model/term.h"

namespace lockstep::model {

struct Analysis {
  Footprint footprint;
  std::vector<int> targets;           // All that the term `target` may name, ascending.
  const Term* unsupported = nullptr;  // The first such term.
  bool stops_clocks = false;
  bool mentions_deadlock = false;
  int64_t work = 0;  // The analysis is incomplete if this is above the limit.
};

struct AnalysisOptions {
  const Term* target = nullptr;  // A channel.

  // Variables that are known to keep their initial values.
  const absl::flat_hash_set<int>* unchanging = nullptr;

  int64_t work_limit = INT64_MAX;
};

// For terms that all run, one after the other. Null ones are left out.
Analysis Analyze(const Model& model, const std::vector<const Term*>& terms,
                 const AnalysisOptions& options);

}  // namespace lockstep::model

#endif  // TESTER_MODELS_TIMED_MODEL_FOOTPRINT_H_
