// Steps sets of states through a network, by delays and by transitions.
#ifndef TESTER_ONLINE_HYBRID_EXPLORER_H_
#define TESTER_ONLINE_HYBRID_EXPLORER_H_

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tester/online/hybrid/dynamics.h"
#include "tester/online/hybrid/stamps.h"

namespace lockstep::hybrid {

struct State {
  Locations locations;
  Region region;
  bool clean = true;      // Each point has a run that was never in a forbidden state.
  online::EdgeSet taken;  // The edges of a run that leads here.
  bool exact = true;      // It was never widened, so each point has a run at all.
};
using States = std::vector<State>;

inline bool Includes(const State& outer, const State& inner) {
  return outer.locations == inner.locations && outer.clean >= inner.clean &&
         outer.exact >= inner.exact && outer.region.Includes(inner.region);
}
inline bool IsClean(const State& state) { return state.clean; }

// The part of a state that is about to take a transition.
struct Firing : State {
  const Transition* transition = nullptr;
};
using Firings = std::vector<Firing>;

struct ExploreOptions {
  Duration until{};
  Rules rules = Rules::kWhole;
  std::vector<int> silent;  // Inputs and outputs that count as internal.

  // With more states than this the search gives up. Without it, crowds of states are widened.
  std::optional<size_t> budget;

  // It ends early, with a state that is last in the result, if one lasts beyond this stamp.
  std::optional<Duration> goal;
};

// Past its limits status() is ResourceExhausted, and the answers mean nothing.
class Explorer {
 public:
  // `split`, and `interface` to its drawing, must outlive this.
  Explorer(const SplitNetwork& split, const online::Interface& interface,
           const online::Timing& timing, size_t max_states);

  const absl::Status& status() const { return status_.ok() ? dynamics_.status() : status_; }
  const Stamps& stamps() const { return stamps_; }
  Dynamics& dynamics() { return dynamics_; }

  // Which of zones and polyhedra have held states, in words.
  std::string method() const;

  // Whether any state has been widened.
  bool approximate() const { return approximate_; }

  States Initial();

  // All that delays and internal steps reach, or nothing if that is too much.
  std::optional<States> Explore(const States& from, const ExploreOptions& search);

  // How many states the last search took, and if it gave up, the stamp that it had got to.
  size_t last_cost() const { return last_cost_; }
  Duration last_progress() const { return last_progress_; }

  Firings FiringsOn(std::span<const State> states, int label, Rules rules);
  static States After(Firings firings);

  // The same states or more, in a form that does not grow from one event to the next.
  States Tidied(States states);

 private:
  class Frontier;

  void Enter(State state, const ExploreOptions& search, Frontier& frontier);

  const Network& network_;
  Dynamics dynamics_;
  Stamps stamps_;
  std::optional<Stopwatches> stopwatches_;
  std::vector<int> internal_ = {kNoLabel};
  size_t max_states_;
  absl::Status status_;
  size_t last_cost_ = 0;
  Duration last_progress_{};
  bool used_zones_ = false;
  bool used_polyhedra_ = false;
  bool approximate_ = false;
};

}  // namespace lockstep::hybrid

#endif  // TESTER_ONLINE_HYBRID_EXPLORER_H_
