// check/ is `lockstep check`, with which the author of a model debugs it before any program exists.
// So it needs no spec: the format's row (formats.h) reads the model alone, in surroundings that may
// give any input, and one search answers all its queries. The search itself (models/timed/search)
// knows nothing of the process that it runs in. What makes it safe to start on a model of unknown
// size is here: a mistyped query is refused first, memory is capped below what the kernel would
// kill for, and Ctrl-C keeps the answers found so far.
#ifndef TESTER_RUN_CHECK_CHECK_H_
#define TESTER_RUN_CHECK_CHECK_H_

#include <cstddef>
#include <functional>

#include "absl/status/statusor.h"
#include "tester/models/timed/model/model.h"
#include "tester/models/timed/search/search.h"
#include "tester/run/formats.h"

namespace lockstep::check {

struct Request {
  run::ModelFile model;
  bool no_queries = false;
  size_t memory_limit = 0;                                  // 0 for the default.
  std::function<void(const search::Statistics&)> progress;  // Is called often. May be null.
};

struct Checked {
  model::Model model;
  bool hybrid = false;  // `model` is the drawing of a SpaceEx model.
  bool wanted_queries = true;
  size_t memory_limit = 0;
  search::Result result;
  double real_seconds = 0;
};

// Prints the warnings about the model on standard error, before it searches.
absl::StatusOr<Checked> Check(Request request);

}  // namespace lockstep::check

#endif  // TESTER_RUN_CHECK_CHECK_H_
