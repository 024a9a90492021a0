// What a network can do in each combination of its locations, worked out when it is first met.
#ifndef TESTER_ONLINE_HYBRID_DYNAMICS_H_
#define TESTER_ONLINE_HYBRID_DYNAMICS_H_

#include <array>
#include <map>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/models/hybrid/region.h"
#include "tester/online/hybrid/split_network.h"
#include "tester/online/state_space.h"

namespace lockstep::hybrid {

// One for each instance.
using Locations = std::vector<int>;

// Under the program's rules the environment's flows go on, but it never stops time.
using online::Rules;

// The edges that some instances take together.
struct Transition {
  int label = kNoLabel;
  Locations target;
  Rows enabled;  // Within the invariant: where the guards hold and the target can be entered.
  Rows relation;
  std::vector<bool> assigned;
  std::vector<size_t> edges;  // Numbered through all instances.
};

struct Mode {
  Flow flow;
  Rows invariant;
  std::vector<const Condition*> forbidden;  // Those that can hold here.
  std::vector<Rows> permitted;              // Convex pieces of the rest of the invariant.

  // On demand, by label.
  std::map<int, std::vector<Transition>> transitions;
  std::map<int, std::vector<Rows>> refusing;
};

struct Origin {
  Locations locations;
  Polyhedron points;
};

// The initial states. It is an error if there are none, or too many.
absl::StatusOr<std::vector<Origin>> OriginsOf(const Network& network);

// Past its limits status() is ResourceExhausted, and the answers mean nothing.
class Dynamics {
 public:
  // Both must outlive this.
  Dynamics(const SplitNetwork& split, const online::Interface& interface)
      : split_(split), network_(split.network), interface_(interface) {}

  const absl::Status& status() const { return status_; }

  // The results stay valid.
  Mode& ModeOf(const Locations& locations, Rules rules);
  const std::vector<Transition>& Transitions(const Locations& locations, int label, Rules rules);

  // Where the program's model can let time pass, and has no transition with the label.
  const std::vector<Rows>& Refusing(const Locations& locations, int label);

 private:
  bool Counts(size_t instance, Rules rules) const {
    return rules == Rules::kWhole || !split_.environment[instance];
  }

  Polyhedron InvariantOf(const Locations& locations, Rules rules) const;
  Flow FlowOf(const Locations& locations, Rules rules) const;
  std::vector<Transition> Extended(const std::vector<Transition>& partial, size_t instance);
  bool FindWhereEnabled(const Polyhedron& invariant, Rules rules, Transition& transition) const;
  std::vector<Rows> Without(const Polyhedron& whole, const std::vector<const Rows*>& holes);

  const SplitNetwork& split_;
  const Network& network_;
  const online::Interface& interface_;
  std::vector<size_t> first_edges_ = online::FirstEdges(network_.drawing);
  std::array<std::map<Locations, Mode>, 2> modes_;  // By rules.
  absl::Status status_;
};

}  // namespace lockstep::hybrid

#endif  // TESTER_ONLINE_HYBRID_DYNAMICS_H_
