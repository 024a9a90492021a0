// online/ decides, while a system runs, whether it conforms to a model (rtioco): after any timed
// trace that the environment's model allows, each output and each silence must be one that the
// program's model allows. The Monitor follows the states that the model can be in, the Strategy
// picks inputs, and Test() joins them to an Adapter and gives the verdict. Nothing here does I/O.
#ifndef TESTER_ONLINE_TESTER_H_
#define TESTER_ONLINE_TESTER_H_

#include <functional>
#include <memory>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "tester/online/adapter.h"
#include "tester/online/interface.h"
#include "tester/online/partition.h"
#include "tester/online/planner.h"
#include "tester/online/result.h"
#include "tester/online/settings.h"
#include "tester/online/zones/monitor.h"

namespace lockstep::online {

// Refuses times that are too long to count exactly.
absl::Status CheckSettings(const Settings& settings);

// Makes what chooses the inputs, or null for the Strategy. A script or a passive test overrides it.
using PlannerMaker = std::function<std::unique_ptr<Planner>(Monitor&)>;

// Tells `record` of each input and output as it happens, also of an output that fails. An error
// means that the model or the settings are invalid.
absl::StatusOr<Result> Test(const Interface& interface, const Partition& partition,
                            const Settings& settings, Adapter& adapter,
                            absl::FunctionRef<void(const Event&)> record,
                            const PlannerMaker& make_planner = {});

// The same with any tracker, and settings that are checked already. `settings.watch` is not called.
absl::StatusOr<Result> Test(Tracker& tracker, const Settings& settings, Adapter& adapter,
                            absl::FunctionRef<void(const Event&)> record);

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_TESTER_H_
