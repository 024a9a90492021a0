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

// The spec, and all that was read to make the model.
std::vector<std::string> FilesOf(const Setup& setup);

// An error if the model is SpaceEx's. `feature` is such as "--guide".
absl::Status NeedsTimedAutomata(const Setup& setup, const std::string& feature);

// Only where reruns are quick, and the user has not chosen the inputs.
bool ShrinksByDefault(const spec::Spec& spec, const Options& options);

}  // namespace lockstep::run

#endif  // TESTER_RUN_USAGE_H_
