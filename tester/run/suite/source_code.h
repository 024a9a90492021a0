// A suite as source code.
#ifndef TESTER_RUN_SUITE_SOURCE_CODE_H_
#define TESTER_RUN_SUITE_SOURCE_CODE_H_

#include "tester/generate/generate.h"
#include "tester/run/suite/folder.h"

namespace lockstep::suite {

// "007" for test 7. The numbers of a suite are all as wide.
std::string NumberOf(size_t index, size_t count);

// A program that runs the tests through the C++ library.
std::string AsGoogleTest(const run::Setup& setup, const std::vector<Test>& tests);

// A file for each case, of the test code that the model carries.
absl::StatusOr<Files> AsTestCode(const model::Model& model, const generate::Suite& suite);

}  // namespace lockstep::suite

#endif  // TESTER_RUN_SUITE_SOURCE_CODE_H_
