// Verdicts as the JUnit XML that CI systems and Bazel read.
#ifndef TESTER_REPORT_JUNIT_H_
#define TESTER_REPORT_JUNIT_H_

#include <string>
#include <vector>

#include "tester/online/result.h"
#include "vclock/page/instant.h"

namespace lockstep::report::junit {

struct TestCase {
  std::string name;
  Verdict verdict = Verdict::kPass;

  // These three are not written for a pass.
  std::string kind;
  std::string reason;
  std::string text;

  vclock::Duration time{};
  bool skipped = false;  // It is inconclusive, and has no bearing on the verdict of the whole.
};

struct TestSuite {
  std::string name;
  vclock::Duration time{};
  std::vector<TestCase> cases;
};

// Any other inconclusive case is an <error>, since a skipped one looks like a pass. A byte that XML
// cannot hold is written as \xNN.
std::string AsXml(const TestSuite& suite);

}  // namespace lockstep::report::junit

#endif  // TESTER_REPORT_JUNIT_H_
