// The test code that a model in XML carries on its locations and edges, and in comments of its
// system section. It does not change what the model means, so it is read apart, on request.
#ifndef TESTER_MODELS_TIMED_UPPAAL_TEST_CODE_H_
#define TESTER_MODELS_TIMED_UPPAAL_TEST_CODE_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/models/timed/model/model.h"

namespace lockstep::uppaal {

struct TestCode {
  struct Snippet {
    std::string text;
    int line = 0;
  };

  // Numbered as in the model.
  struct Process {
    std::vector<Snippet> entries;
    std::vector<Snippet> exits;
    std::vector<Snippet> edges;
  };

  std::vector<Process> processes;
  std::string file_name = "testcase";
  std::string extension = ".code";
  std::string prefix;
  std::string postfix;
};

// For a model that ReadModel has made. An error if it has no test code.
absl::StatusOr<TestCode> ReadTestCode(const model::Model& model);

}  // namespace lockstep::uppaal

#endif  // TESTER_MODELS_TIMED_UPPAAL_TEST_CODE_H_
