// The system under test is one unmodified program. See system.h for the form of these functions.
#ifndef TESTER_ADAPTER_PROCESS_START_H_
#define TESTER_ADAPTER_PROCESS_START_H_

#include <memory>

#include "absl/status/statusor.h"
#include "tester/adapter/system.h"
#include "tester/online/settings.h"
#include "tester/spec/spec.h"
#include "vclock/world/world.h"

namespace lockstep::adapter {

// Refuses a bad pattern, placeholder or address.
absl::Status CheckProgram(const spec::Spec& spec);

// Returns when the program is ready, connected and still. If it crashes before that, the crash is
// the first observation.
absl::StatusOr<std::unique_ptr<System>> StartProgram(const spec::Spec& spec,
                                                     online::Settings& settings,
                                                     const vclock::WorldOptions& world);

// A program that does nothing, for when an FMU is under test. It keeps to the options' clock and
// speed, and reports Ctrl-C as an obstacle.
std::unique_ptr<System> StartNoProgram(vclock::WorldOptions options);

}  // namespace lockstep::adapter

#endif  // TESTER_ADAPTER_PROCESS_START_H_
