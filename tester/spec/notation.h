// The small notations inside a spec's strings.
#ifndef TESTER_SPEC_NOTATION_H_
#define TESTER_SPEC_NOTATION_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/online/action.h"
#include "tester/online/time_unit.h"

namespace lockstep::spec {

// Reads "10ms" or "1/32768s".
absl::StatusOr<online::TimeUnit> ParseUnit(const std::string& text);

// Reads "grasp", "appr[2]" or "appr[{i}]". Indices that `values` does not list come before it.
absl::StatusOr<online::ActionDeclaration> ParseChannel(const std::string& text,
                                                       const std::vector<std::string>& values);

}  // namespace lockstep::spec

#endif  // TESTER_SPEC_NOTATION_H_
