// Verifies designs in this process. Each call compiles a verifier, which takes most of a second, so
// a test asks all its questions at once.
#ifndef TESTS_VERIFY_VERDICTS_H_
#define TESTS_VERIFY_VERDICTS_H_

#include <set>
#include <string>

#include "absl/strings/str_replace.h"
#include "gtest/gtest.h"
#include "tester/models/statechart/testing/sketch.h"
#include "tester/models/statechart/verify/verify.h"
#include "tester/report/verify.h"
#include "tests/support/support.h"

namespace lockstep::statechart::verify {

using Names = std::set<std::string>;

struct Verified {
  explicit Verified(const Design& compiled, const Checklist& checklist = {},
                    const Options& options = {}) {
    const SpinInput input = Translate(compiled, checklist).value();
    design = input.design;
    result = Verify(input, options).value();
  }

  explicit Verified(const std::string& sketch, const Checklist& checklist = {},
                    const Options& options = {})
      : Verified(Sketch(sketch).value(), checklist, options) {}

  // The names of the checks with this verdict.
  Names With(Verdict verdict) const {
    Names names;
    for (const Check& check : result.checks) {
      if (check.verdict == verdict) names.insert(check.name);
    }
    return names;
  }

  // Whether just these fail, and all others pass.
  testing::AssertionResult Fails(const Names& names) const {
    if (With(Verdict::kFail) == names && With(Verdict::kInconclusive).empty()) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << Text();
  }

  const Check& Named(const std::string& name) const {
    return result.checks.at(std::ranges::find(result.checks, name, &Check::name) -
                            result.checks.begin());
  }

  std::string Text() const { return report::OutcomeOf(design, result, "", "").text(); }
  std::string DetailsOf(const std::string& name) const {
    return report::Details(design, Named(name));
  }

  Design design;
  Result result;
};

inline const std::set<Check::Kind> kCoverage = {Check::Kind::kStates, Check::Kind::kTransitions};

}  // namespace lockstep::statechart::verify

#endif  // TESTS_VERIFY_VERDICTS_H_
