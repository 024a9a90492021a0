// What `lockstep check` found, as text, as JSON and as an exit code.
#ifndef TOOLS_LOCKSTEP_CHECK_REPORT_H_
#define TOOLS_LOCKSTEP_CHECK_REPORT_H_

#include <cstddef>
#include <string>
#include <vector>

#include "tester/models/timed/model/model.h"
#include "tester/models/timed/search/search.h"

namespace lockstep::cli {

struct CheckReport {
  const model::Model* model = nullptr;
  bool wanted_queries = true;
  bool traces = true;
  size_t memory_limit = 0;
  search::Result result;
  double real_seconds = 0;
  bool hybrid = false;  // `model` is the drawing of a SpaceEx model.
};

int ExitCode(const CheckReport& report);

// For standard error: wrong queries and invalid evaluations, each with the trace that reaches it.
std::vector<std::string> Errors(const CheckReport& report);

std::string AsText(const CheckReport& report);
std::string AsJson(const CheckReport& report);
std::string ErrorAsJson(const std::string& message);

std::string DescribeProgress(const search::Statistics& statistics);

}  // namespace lockstep::cli

#endif  // TOOLS_LOCKSTEP_CHECK_REPORT_H_
