// Whether the purposes of a test held in the run that was made of it.
#ifndef TESTER_RUN_SUITE_PURPOSES_H_
#define TESTER_RUN_SUITE_PURPOSES_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/run/run.h"

namespace lockstep::suite {

// The first purpose among `covers` that held on no run of the model with these events, up to `end`.
// It is an error if a purpose cannot be read.
absl::StatusOr<std::optional<std::string>> MissedPurpose(const run::Setup& setup,
                                                         const online::Timing& timing,
                                                         const std::vector<std::string>& covers,
                                                         const std::vector<online::Event>& events,
                                                         vclock::Duration end);

}  // namespace lockstep::suite

#endif  // TESTER_RUN_SUITE_PURPOSES_H_
