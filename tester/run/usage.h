// What the command line and the C++ library must do alike.
#ifndef TESTER_RUN_USAGE_H_
#define TESTER_RUN_USAGE_H_

#include <string>
#include <vector>

#include "tester/run/run.h"

namespace lockstep::run {

// Unless it is empty, `command` replaces the spec's. Fails if that leaves nothing to test.
absl::Status SetCommand(spec::Spec& spec, const std::vector<std::string>& command);

// About the model, ready to print.
std::vector<std::string> Warnings(const Setup& setup);

// Only where reruns are quick, and the user has not chosen the inputs.
bool ShrinksByDefault(const spec::Spec& spec, const Options& options);

}  // namespace lockstep::run

#endif  // TESTER_RUN_USAGE_H_
