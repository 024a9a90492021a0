// How likely each of the states is that the model may be in, given the trace so far.
//
// Only the weights at branchpoints, and what the caller says of an event, tell states apart. The
// states that the model leaves open without a weight stay together, as one set. So in a model with
// no weights a belief is usually the tracker's set, with weight 1.
#ifndef TESTER_RUN_PROFILE_BELIEF_H_
#define TESTER_RUN_PROFILE_BELIEF_H_

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "tester/models/timed/model/machine.h"
#include "tester/online/zones/space.h"

namespace lockstep::profile {

// Weights that add up to more than this have counted both sides of a choice with no weights.
inline constexpr double kWhole = 1 + 1e-9;

// For each process, the branches that it has taken, in order.
using Branches = std::map<int, std::vector<int>>;

// One way in which the branchpoints may go from the last event on.
struct Scenario {
  double weight = 0;
  online::States states;  // Up to the tracker's horizon.
  int environment = 0;    // Is equal in scenarios that differ only in the program.
  size_t origin = 0;      // Is equal in those that were one set of states at the last event.
  double origin_weight = 0;
};

// An observable transition.
struct Firing {
  online::EnabledAction enabled;
  std::string label;
  Branches branches;
  double chance = 1;  // Of those branches.
};
using FiringsByLabel = std::map<std::string, std::map<Branches, Firing>>;

class Belief {
 public:
  // What an event says of one state that could have made it.
  struct Likelihood {
    double value = 1;
    int group = 0;  // States of different groups part company.
  };
  using LikelihoodIn = absl::FunctionRef<Likelihood(size_t scenario, const online::State&)>;

  // `tracker` must outlive this.
  explicit Belief(online::ZoneTracker& tracker);

  const std::vector<Scenario>& scenarios() const { return scenarios_; }

  // False once more has been left out than could be ignored.
  bool exact() const { return lost_ < 1e-6; }

  // Whether the weights of the origins rest on a choice that the model gives no weights for. Then
  // any other weights are just as right.
  bool arbitrary() const { return arbitrary_; }

  // Says that the weights of the present scenarios do, which matters once they part company.
  void NoteOpenChoice() { open_choice_ = true; }

  // An error is about a weight in the model.
  const absl::Status& status() const { return status_; }

  // `values` are for the free variables that the channel carries.
  std::vector<Firing> Firings(const online::State& state, int channel,
                              std::span<const semantics::Assignment> values = {});

  // Keeps up with the tracker, which has seen nothing until `now`.
  void Wait(vclock::Duration now);

  // The tester plays the environment, so it knows which Scenario::environment it has drawn for.
  void NoteDrawn(int environment) { drawn_ = environment; }

  // Each conditions on an event that the tracker has taken. The tester's own choice of an input
  // says nothing about the program.
  void Observe(const online::Event& event, LikelihoodIn likelihood_in);
  void ObserveInput(const online::Event& input);

  // The free variables that an input carries, as it sets them.
  std::vector<semantics::Assignment> FreeValuesOf(const online::Action& action) const;

 private:
  struct Hypothesis {
    double weight = 0;
    online::States states;
  };

  double WeightOf(const semantics::Discrete& state, semantics::Move move);
  double ChanceOf(const semantics::Discrete& state, const semantics::Transition& transition,
                  Branches& taken);
  std::set<semantics::Discrete> EnvironmentIn(const online::States& states) const;
  void Adopt(std::vector<Hypothesis> hypotheses, vclock::Duration now);
  void Unfold(const Hypothesis& hypothesis, size_t number);

  online::ZoneTracker& tracker_;
  const online::Interface& interface_;
  const model::Model& model_;
  const semantics::ProcessSet& environment_;
  std::vector<size_t> environment_cells_;  // What only it changes in a discrete state.
  semantics::Semantics<int64_t> semantics_;
  model::Machine machine_;
  std::vector<Scenario> scenarios_;
  std::map<std::pair<std::set<semantics::Discrete>, Branches>, int> environments_;  // Of those.
  std::optional<int> drawn_;
  vclock::Duration horizon_{};
  double lost_ = 0;
  bool arbitrary_ = false;
  bool open_choice_ = false;
  absl::Status status_;
};

}  // namespace lockstep::profile

#endif  // TESTER_RUN_PROFILE_BELIEF_H_
