// check/ is `lockstep check`: it reads a model of any format by itself, with no spec and no
// program, and answers its queries within a limit on memory. Ctrl-C ends the search with what it
// has found.
#ifndef TESTER_RUN_CHECK_CHECK_H_
#define TESTER_RUN_CHECK_CHECK_H_

#include <cstddef>
#include <functional>
#include <string>

#include "absl/status/statusor.h"
#include "tester/models/timed/model/model.h"
#include "tester/models/timed/search/search.h"
#include "tester/models/timed/uppaal/reader.h"

namespace lockstep::check {

struct Request {
  std::string model;
  std::string config;  // Of a SpaceEx model.
  uppaal::ReadOptions reading;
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
