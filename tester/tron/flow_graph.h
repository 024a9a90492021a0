// The partition as TRON shows it.
#ifndef TESTER_TRON_FLOW_GRAPH_H_
#define TESTER_TRON_FLOW_GRAPH_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/online/partition.h"

namespace lockstep::tron {

class FlowGraph {
 public:
  // `interface` must outlive this.
  explicit FlowGraph(const online::Interface& interface);

  // Why each process, channel, variable or clock that is on both sides is so.
  const std::vector<std::string>& inconsistencies() const { return inconsistencies_; }

  // Says why each node has its side, from a `verbosity` of 3, and from 2 which processes have none.
  void Explain(int verbosity) const;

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

#endif  // TESTER_TRON_FLOW_GRAPH_H_
