// Which of a model's processes describe the program, and which its environment.
#ifndef TESTER_ONLINE_PARTITION_H_
#define TESTER_ONLINE_PARTITION_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/models/timed/semantics/semantics.h"
#include "tester/online/interface.h"
#include "tester/online/signal_flow.h"

namespace lockstep::online {

struct Partition {
  semantics::ProcessSet environment;  // A flag for each process.
  std::vector<std::string> warnings;

  bool HasEnvironment() const;
};

// Senders of inputs and receivers of outputs are the environment, and so is whatever shares
// internal channels with them. A process that plainly belongs to the program stays there. TRON also
// follows shared data.
absl::StatusOr<Partition> InferPartition(
    const Interface& interface, SignalFlow::Carriers carriers = SignalFlow::Carriers::kChannels);

// The environment is the processes with these names, or of these templates. Errors name `place`.
absl::StatusOr<Partition> NamePartition(const Interface& interface,
                                        const std::vector<std::string>& names,
                                        const std::string& place);

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_PARTITION_H_
