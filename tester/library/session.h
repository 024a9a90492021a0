// library/ is the tester for C++ programs. lockstep/tester.h is all that they see: program.cc runs
// a test in a child process, object.cc runs one on a simulated clock, and this is what both share.
#ifndef TESTER_LIBRARY_SESSION_H_
#define TESTER_LIBRARY_SESSION_H_

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "tester/library/lockstep/tester.h"
#include "tester/run/run.h"

namespace lockstep::library {

TestResult ErrorResult(const absl::Status& error);

// Runs the test, and shrinks a failure. `options` is laid over `base`. `repeat` may be empty.
TestResult RunSession(const run::Setup& setup, const TestOptions& options, run::Options base,
                      const std::vector<std::string>& repeat);

}  // namespace lockstep::library

#endif  // TESTER_LIBRARY_SESSION_H_
