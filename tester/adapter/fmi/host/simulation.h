// Keeps all the FMUs of a spec in one order of time, and answers the tester's requests. None is
// taken past a time at which another's event, or the tester, could still set its inputs.
#ifndef TESTER_ADAPTER_FMI_HOST_SIMULATION_H_
#define TESTER_ADAPTER_FMI_HOST_SIMULATION_H_

#include <deque>
#include <set>
#include <vector>

#include "tester/adapter/fmi/host/runner.h"
#include "tester/adapter/fmi/protocol.h"

namespace lockstep::fmi {

// A variable that an action sets.
struct Target {
  size_t fmu = 0;
  Variable variable;
};

class Simulation {
 public:
  // The runners have started. `targets` is by action, and then in the order of its `sets`.
  Simulation(std::deque<Runner> runners, std::vector<std::vector<Target>> targets, Pulse& pulse);

  // After a failure it must not be asked again.
  Reply Serve(const Request& request);

 private:
  // Makes the FMU the one that is blamed for whatever happens next.
  Runner& Enter(size_t fmu);

  Duration NextPoint() const;
  absl::Status Prepare(const Request& request, Reply& reply);
  absl::Status LookAhead(Duration limit);
  absl::Status Advance(Duration limit, Reply& reply);
  absl::Status FindComing(Duration now, Reply& reply);

  std::deque<Runner> runners_;
  std::vector<std::vector<Target>> targets_;
  Pulse& pulse_;
  std::vector<size_t> scouts_;  // The FMUs that can stop at an event, in the order that they go.
  std::set<const Target*> skipping_;  // Those that have had a value replaced unseen.
};

}  // namespace lockstep::fmi

#endif  // TESTER_ADAPTER_FMI_HOST_SIMULATION_H_
