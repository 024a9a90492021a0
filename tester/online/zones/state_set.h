// A set of symbolic states in which none includes another.
#ifndef TESTER_ONLINE_ZONES_STATE_SET_H_
#define TESTER_ONLINE_ZONES_STATE_SET_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "absl/numeric/int128.h"
#include "tester/models/timed/model/model.h"
#include "tester/models/timed/semantics/state.h"
#include "tester/online/edge_set.h"

namespace lockstep::online {

struct Shape;  // See stopwatches.h.

struct State : semantics::State<int64_t> {
  EdgeSet taken;  // The edges of a run that leads here.

  // Null unless stopwatches have made the state less than its zone.
  std::shared_ptr<const Shape> shape;

  bool approximate = false;  // A shape was given up on the way here, so no run may lead here.
  bool met_purpose = false;  // See Purpose in stepper.h.
};
using States = std::vector<State>;

// Whether `outer` leaves nothing for `inner` to add.
bool Includes(const State& outer, const State& inner);

// Timed automata forbid no state.
inline bool IsClean(const State& /*state*/) { return true; }

// It is also the queue of a search, since it hands out each state once, in the order of adding.
class StateSet {
 public:
  // Does nothing if a member includes `state`, and drops the members that `state` includes.
  void Add(State&& state);

  // The next member that has not been handed out, or null. It is valid until the next change.
  const State* Next();

  // Counts dropped members too.
  size_t added() const { return entries_.size(); }

  // The most zones that one discrete state has had at once. Adding takes time in proportion.
  size_t most_zones() const { return most_zones_; }

  // Moves the members out, in the order of adding, and leaves the set empty.
  States Take();

 private:
  struct Entry {
    State state;
    bool dropped = false;
  };

  // A zone can include another only if both halves of its matrix sum to at least as much. That
  // tells most zones apart without a look at them.
  struct Sums {
    absl::int128 upper;
    absl::int128 lower;

    bool Cover(const Sums& other) const { return upper >= other.upper && lower >= other.lower; }
  };

  struct Member {
    Sums sums;
    size_t entry = 0;
  };

  static Sums SumsOf(const zone::Zone<int64_t>& zone);

  std::vector<Entry> entries_;
  absl::flat_hash_map<size_t, absl::InlinedVector<Member, 1>> by_hash_;  // Of the discrete part.
  size_t handed_out_ = 0;
  size_t most_zones_ = 0;
};

// Whether a process, of those in `among` or of all, is in a committed location.
bool IsCommitted(const model::Model& model, const State& state,
                 const std::vector<bool>* among = nullptr);

// What the states differ in most, such as "n (5000 values), Gate (3 locations)".
std::string DescribeVariety(const model::Model& model, const States& states);

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_ZONES_STATE_SET_H_
