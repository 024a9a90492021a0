// Estimates a spec's profile from logs, by replaying each.
#ifndef TESTER_RUN_LEARN_H_
#define TESTER_RUN_LEARN_H_

#include <string>
#include <vector>

#include "tester/run/setup.h"

namespace lockstep::run {

// The profile's tables, as text for the spec. It warns of a log that counts only in part.
absl::StatusOr<std::string> LearnProfile(const Setup& setup, const std::vector<std::string>& logs);

}  // namespace lockstep::run

#endif  // TESTER_RUN_LEARN_H_
