// What a network can do in each combination of its locations, worked out when it is first met.
#ifndef TESTER_ONLINE_HYBRID_DYNAMICS_H_
#define TESTER_ONLINE_HYBRID_DYNAMICS_H_

#include <array>
#include <map>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/models/hybrid/region.h"
#include "tester/online/hybrid/system.h"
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

// Past its limits status() is ResourceExhausted, and the answers mean nothing.
class Dynamics {
 public:
  struct Origin {
    Locations locations;
    Polyhedron points;
  };

  // `system` must outlive this. `observable` has a flag for each label, or none.
  explicit Dynamics(const System& system, std::vector<bool> observable = {});

  const absl::Status& status() const { return status_; }

  // The initial states. It is an error if there are none, or too many.
  absl::StatusOr<std::vector<Origin>> Start() const;

  // The results stay valid.
  const Mode& ModeOf(const Locations& locations, Rules rules) { return Find(locations, rules); }
  const std::vector<Transition>& Transitions(const Locations& locations, int label, Rules rules);

  // Where the program's model can let time pass, and has no transition with the label.
  const std::vector<Rows>& Refusing(const Locations& locations, int label);

 private:
  bool Counts(size_t instance, Rules rules) const {
    return rules == Rules::kWhole || !system_.environment[instance];
  }

  Mode& Find(const Locations& locations, Rules rules);
  Polyhedron InvariantOf(const Locations& locations, Rules rules) const;
  Flow FlowOf(const Locations& locations, Rules rules) const;
  std::vector<Transition> Extended(const std::vector<Transition>& partial, size_t instance);
  bool FindWhereEnabled(const Locations& source, Rules rules, Transition& transition) const;
  std::vector<Rows> Without(const Polyhedron& whole, const std::vector<const Rows*>& holes);

  const System& system_;
  const Network& network_;
  std::vector<bool> observable_;
  std::vector<size_t> first_edges_;                 // By instance.
  std::array<std::map<Locations, Mode>, 2> modes_;  // By rules.
  absl::Status status_;
};

}  // namespace lockstep::hybrid

#endif  // TESTER_ONLINE_HYBRID_DYNAMICS_H_
