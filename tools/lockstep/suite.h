// `lockstep test --suite`: a campaign whose runs are the tests in a folder.
#ifndef TOOLS_LOCKSTEP_SUITE_H_
#define TOOLS_LOCKSTEP_SUITE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tester/run/run.h"
#include "tools/lockstep/flags.h"

namespace lockstep::cli {

struct TestOptions;

struct SuiteOptions {
  std::optional<std::string> folder;
  std::optional<uint64_t> only;
};

std::vector<Flag> SuiteFlags(SuiteOptions* options);

// Prints the result and returns the exit code. `repeat` is the command without these flags.
int RunSuite(const run::Setup& setup, TestOptions options, const std::vector<std::string>& repeat);

}  // namespace lockstep::cli

#endif  // TOOLS_LOCKSTEP_SUITE_H_
