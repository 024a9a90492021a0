// Follows stopwatches exactly. While a clock stands still, a delay can leave bounds on sums of
// clocks, which no zone holds. The state then has a polyhedron too, its shape, and its zone is the
// least one round that. A state goes back to a zone alone as soon as that says as much.
#ifndef TESTER_ONLINE_ZONES_STOPWATCHES_H_
#define TESTER_ONLINE_ZONES_STOPWATCHES_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "tester/models/timed/zone/zone.h"
#include "tester/online/zones/state_set.h"

namespace lockstep::online {

// Polyhedra are slow to compare, so states that differ only in clocks may have this many.
inline constexpr size_t kMostShapesOfOneState = 64;

// Call this after narrowing a state's zone. Returns false if nothing is left.
[[nodiscard]] bool FitShape(State& state);

// `state` still has the shape from before a delay, which has made its zone out of `before`. The
// `spent` clocks can no longer matter. Returns false if nothing is left.
[[nodiscard]] bool DelayShape(State& state, const zone::Zone<int64_t>& before,
                              std::span<const zone::Clock> stopped,
                              std::span<const zone::Clock> spent);

// Likewise after an action that starts from `source` and sets the `reset` clocks.
[[nodiscard]] bool ResetShape(State& state, const zone::Zone<int64_t>& source,
                              std::span<const zone::Clock> reset);

// Leaves the zone alone, which makes the state approximate if it had a shape.
void GiveUpShape(State& state);

// Requires a state within the shape's own zone.
bool LiesIn(const State& state, const Shape& shape);

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_ZONES_STOPWATCHES_H_
