// Deprecated: include tester/adapter/log/recorder.h and tester/adapter/process/start.h.
#ifndef TESTER_RUN_WITNESS_H_
#define TESTER_RUN_WITNESS_H_

#include "tester/adapter/log/recorder.h"
#include "tester/adapter/process/start.h"

namespace lockstep::run {
using Witness = adapter::LogEndingRecorder;
}

namespace lockstep::adapter {

inline absl::Status CheckWiring(const spec::Spec& spec) { return CheckProgram(spec); }

inline absl::StatusOr<std::unique_ptr<System>> StartSystem(const spec::Spec& spec, uint64_t seed,
                                                           const vclock::WorldOptions& world) {
  online::Settings settings = {.seed = seed};
  return StartProgram(spec, settings, world);
}

}  // namespace lockstep::adapter

#endif  // TESTER_RUN_WITNESS_H_
