// `lockstep generate`: from what a user asks to have covered to the cheapest suite, in its folder.
#ifndef TESTER_RUN_SUITE_GENERATION_H_
#define TESTER_RUN_SUITE_GENERATION_H_

#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/generate/generate.h"
#include "tester/run/suite/test.h"

namespace lockstep::suite {

struct Request {
  std::string spec;
  std::string folder;
  std::vector<std::string> purposes;
  std::set<std::string> criteria;
  std::string observer;  // A file, in place of `criteria`.
  generate::Bindings bindings;
  generate::Options search;
  std::string reset_cost = "0";  // Steps or a duration, as the search's measure has it.
  bool google_test = false;
  bool test_code = false;
};

struct Generated {
  generate::Control control;
  std::vector<std::vector<std::string>> traces;  // The lines of each breach's run.
  generate::Suite suite;
  std::vector<Test> tests;
  std::optional<vclock::Duration> time;  // The cost, if that is time.
  double real_seconds = 0;

  // A fail if there is no test, or a purpose cannot be reached.
  Verdict verdict() const;
};

// Leaves the folder as it was if there is no test to write.
absl::StatusOr<Generated> GenerateFolder(const Request& request);

}  // namespace lockstep::suite

#endif  // TESTER_RUN_SUITE_GENERATION_H_
