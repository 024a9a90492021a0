// Decides how an FMU is driven, from what it can do and what the spec asks of it.
#ifndef TESTER_ADAPTER_FMI_HOST_STEPPING_H_
#define TESTER_ADAPTER_FMI_HOST_STEPPING_H_

#include <vector>

#include "absl/status/statusor.h"
#include "tester/adapter/fmi/host/description.h"
#include "tester/adapter/fmi/host/runner.h"
#include "tester/adapter/fmi/protocol.h"

namespace lockstep::fmi {

// `alone` means that no other FMU may return early: of two, one would pass the other's event. An
// error starts with its place.
absl::StatusOr<Stepping> ChooseStepping(const spec::Fmu& fmu, const Description& description,
                                        const std::vector<EventSource>& sources, bool alone,
                                        const HostSetup& setup);

// Whether a step that is taken again after a rollback comes out the same. If so, the instance is
// back at time 0, and otherwise it is of no more use.
bool RollbackWorks(Instance& instance, const Description& description, Duration step);

}  // namespace lockstep::fmi

#endif  // TESTER_ADAPTER_FMI_HOST_STEPPING_H_
