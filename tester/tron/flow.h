// The partition as TRON shows it.
#ifndef TESTER_TRON_FLOW_H_
#define TESTER_TRON_FLOW_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/online/partition.h"

namespace lockstep::tron {

class Flow {
 public:
  // `interface` must outlive this.
  explicit Flow(const online::Interface& interface);

  // Why each process, channel, variable or clock that is on both sides is so.
  const std::vector<std::string>& inconsistencies() const { return inconsistencies_; }

  // A sentence for each process that is on neither side.
  std::vector<std::string> Gaps() const;

  // A sentence for each side that was given.
  std::vector<std::string> Rules() const;

  // It puts up with inconsistencies, as TRON does. Its warnings are of other things.
  absl::StatusOr<online::Partition> MakePartition() const;

  // For Graphviz.
  std::string Dot(bool partitioned) const;

 private:
  const online::Interface& interface_;
  online::SignalFlow flow_;
  std::vector<online::SignalFlow::Side> sides_;  // By node.
  std::vector<std::string> inconsistencies_;
};

}  // namespace lockstep::tron

#endif  // TESTER_TRON_FLOW_H_
