// host/ is lockstep-fmu, the program that runs a spec's FMUs. It is apart from the tester because
// an FMU is foreign code, which may crash, hang or bring its own C++ runtime. loader.cc unpacks
// each FMU and chooses its Stepping, an Instance hides the version of FMI, and an FmuStepper takes
// one FMU through time.
//
// The Master keeps all of them in one order of time, and answers the tester's requests. None is
// taken past a time at which another's event, or the tester, could still set its inputs.
#ifndef TESTER_ADAPTER_FMI_HOST_MASTER_H_
#define TESTER_ADAPTER_FMI_HOST_MASTER_H_

#include <deque>
#include <set>
#include <vector>

#include "tester/adapter/fmi/host/stepper.h"

namespace lockstep::fmi {

// A variable that an action sets.
struct Target {
  size_t fmu = 0;
  Variable variable;
};

class Master {
 public:
  // The steppers have started. `targets` is by action, and then in the order of its `sets`.
  Master(std::deque<FmuStepper> steppers, std::vector<std::vector<Target>> targets,
         Heartbeat& heartbeat);

  // After a failure it must not be asked again.
  Reply Serve(const Request& request);

 private:
  // Makes the FMU the one that is blamed for whatever happens next.
  FmuStepper& Enter(size_t fmu);

  Duration NextPoint() const;
  absl::Status Prepare(const Request& request, Reply& reply);
  absl::Status LookAhead(Duration limit);
  absl::Status Advance(Duration limit, Reply& reply);
  absl::Status FindComing(Duration now, Reply& reply);

  std::deque<FmuStepper> steppers_;
  std::vector<std::vector<Target>> targets_;
  Heartbeat& heartbeat_;
  std::vector<size_t> event_finders_;  // The FMUs that can stop at an event, in their order.
  std::set<const Target*> skipping_;   // Those that have had a value replaced unseen.
};

// From a spec's FMUs to a simulation at time 0. All that can be checked in an FMU's description is
// checked before any of its code runs. It unpacks into `folder`, and fills `fmus`, which must
// outlive the result, as must `heartbeat`. An error starts with its place.
absl::StatusOr<std::unique_ptr<Master>> Load(const HostSetup& setup,
                                             const std::filesystem::path& folder,
                                             Heartbeat& heartbeat, std::vector<Unpacked>& fmus);

}  // namespace lockstep::fmi

#endif  // TESTER_ADAPTER_FMI_HOST_MASTER_H_
