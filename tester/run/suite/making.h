// Between a spec and generate/, and from its runs to the files of a suite.
#ifndef TESTER_RUN_SUITE_MAKING_H_
#define TESTER_RUN_SUITE_MAKING_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/generate/generate.h"
#include "tester/run/suite/folder.h"

namespace lockstep::suite {

// Refuses what the search cannot do exactly. `setup` must outlive the result.
absl::StatusOr<generate::System> SystemOf(const run::Setup& setup);

// Nanoseconds in `ticks`, to the nearest.
absl::StatusOr<vclock::Duration> TimeOf(int64_t ticks, int64_t ticks_per_unit,
                                        online::TimeUnit unit);

absl::StatusOr<Test> TestOf(const run::Setup& setup, const generate::Run& run,
                            generate::Races races = generate::Races::kAvoided);

// "007" for test 7. The numbers of a suite are all as wide.
std::string NumberOf(size_t index, size_t count);

// The source of a program that runs the tests through the C++ library.
std::string AsGoogleTest(const run::Setup& setup, const std::vector<Test>& tests);

// A file for each case, of the test code that the model carries.
absl::StatusOr<Files> AsTestCode(const model::Model& model, const generate::Suite& suite);

}  // namespace lockstep::suite

#endif  // TESTER_RUN_SUITE_MAKING_H_
