// library/ is the tester for C++ programs, such as a GoogleTest. lockstep/tester.h is all that they
// see, and it names only standard types, so a user needs none of Lockstep's own dependencies and no
// install. It is a second front end over run/, beside tools/lockstep, and so gives the same verdict
// and the same text for a seed. A world takes over its process, so program.cc tests a program in a
// child process. object.cc tests an object in the caller's own thread, on a simulated clock. Each
// hands its subject to RunSession().
#ifndef TESTER_LIBRARY_SESSION_H_
#define TESTER_LIBRARY_SESSION_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/library/lockstep/tester.h"
#include "tester/run/run.h"

namespace lockstep::library {

// An error becomes a result with the verdict kError.
TestResult OrError(absl::StatusOr<TestResult> result);

// Runs the test, and shrinks a failure. `options` is laid over `base`. `repeat` may be empty.
absl::StatusOr<TestResult> RunSession(const std::string& spec_path, run::Subject subject,
                                      const TestOptions& options, run::Options base = {},
                                      const std::vector<std::string>& repeat = {});

}  // namespace lockstep::library

#endif  // TESTER_LIBRARY_SESSION_H_
