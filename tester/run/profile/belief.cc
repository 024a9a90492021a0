#include "tester/run/profile/belief.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "absl/strings/numbers.h"
#include "tester/run/profile/profile.h"
#include "tester/text/source.h"

namespace lockstep::profile {
namespace {

using online::State;
using online::States;
using semantics::ActionFilter;
using semantics::Transition;
using Successor = semantics::State<int64_t>;

constexpr size_t kMostHypotheses = 64;
constexpr size_t kMostScenarios = 256;  // Of one hypothesis.
constexpr size_t kMostStates = 100'000;
constexpr double kNegligible = 1e-15;

// The reader makes an edge of each branch, one after the other, and gives each a weight.
bool AreSiblings(const model::Edge& a, const model::Edge& b) {
  const auto entry = [](const model::Edge& edge) {
    return std::tie(edge.source, edge.select_text, edge.guard_text, edge.sync_text);
  };
  return !a.weight_text.empty() && !b.weight_text.empty() && entry(a) == entry(b);
}

bool SameStates(const States& a, const States& b) {
  return std::ranges::is_permutation(a, b, std::equal_to<Successor>());
}

}  // namespace

Belief::Belief(online::ZoneTracker& tracker)
    : tracker_(tracker),
      interface_(tracker.interface()),
      model_(interface_.model()),
      environment_(tracker.space().environment()),
      semantics_(model_, online::OptionsFor(interface_, tracker.timing().unit,
                                            !tracker.space().has_environment())),
      machine_(model_) {
  std::set<size_t> ours;
  std::set<size_t> theirs;
  for (size_t process = 0; process < environment_.size(); ++process) {
    std::set<size_t>& cells = environment_[process] ? ours : theirs;
    cells.insert(model_.variables.size() + process);
    for (const model::Edge& edge : model_.processes[process].edges) {
      cells.insert(edge.footprint.writes.begin(), edge.footprint.writes.end());
    }
  }
  std::ranges::set_difference(ours, theirs, std::back_inserter(environment_cells_));
  Adopt({{1, tracker.space().Initial()}}, {});
}

double Belief::WeightOf(const semantics::Discrete& state, semantics::Move move) {
  const model::Edge& edge = semantics::Select(model_, move, machine_);
  double weight = 0;
  std::string fault;
  if (edge.weight.empty()) {
    if (!absl::SimpleAtod(edge.weight_text, &weight) || !std::isfinite(weight)) {
      fault = "must be an integer expression or a plain number";
    }
  } else if (machine_.Evaluate(edge.weight, state.data())) {
    weight = machine_.result();
  } else {
    fault = "is invalid: " + machine_.failure().message;
  }
  if (weight < 0) fault = "is negative";
  if (fault.empty()) return weight;
  status_.Update(text::InvalidAt(text::FileLine(model_.file, edge.line),
                                 "the weight '" + edge.weight_text + "' " + fault));
  return 0;
}

double Belief::ChanceOf(const semantics::Discrete& state, const Transition& transition,
                        Branches& taken) {
  double chance = 1;
  for (const semantics::Move move : transition.moves) {
    const std::vector<model::Edge>& edges = model_.processes[move.process].edges;
    const model::Edge& edge = edges[move.edge];
    if (edge.weight_text.empty()) continue;
    int first = move.edge;
    while (first > 0 && AreSiblings(edges[first - 1], edge)) --first;
    double total = 0;
    for (int i = first; i < std::ssize(edges) && AreSiblings(edges[i], edge); ++i) {
      total += WeightOf(state, {move.process, i, move.selection});
    }
    chance *= total > 0 ? WeightOf(state, move) / total : 0;
    taken[move.process].push_back(move.edge);
  }
  return chance;
}

// Invalid evaluations are left to the tracker, which makes the same ones.
std::vector<Firing> Belief::Firings(const State& state, int channel,
                                    std::span<const semantics::Assignment> values) {
  const online::Stamps& stamps = tracker_.space().stamps();
  std::vector<Firing> firings;
  const auto add = [&](const Transition& transition, Successor& after) {
    const online::Window window =
        stamps.Of(after.zone, stamps.spread(*interface_.DirectionOf(channel)));
    if (window.empty()) return;
    Branches branches;
    const double chance = ChanceOf(state.discrete, transition, branches);
    interface_.ForEachAction(channel, after.discrete, [&](const online::Action& action) {
      firings.push_back({{action, window}, LabelOf(interface_, action), branches, chance});
    });
  };
  semantics_.ForEachAction(state, {ActionFilter::Kind::kChannel, channel, values}, add)
      .IgnoreError();
  return firings;
}

std::vector<semantics::Assignment> Belief::FreeValuesOf(const online::Action& action) const {
  std::vector<semantics::Assignment> values;
  const auto give = [&](int variable, double value) {
    if (!std::ranges::binary_search(tracker_.free_variables(), variable)) return;
    const auto [lower, upper] = model_.variables[variable].range;
    values.push_back({variable, static_cast<int32_t>(std::clamp<double>(value, lower, upper))});
  };
  if (!interface_.IsInput(action)) return values;
  for (size_t i = 0; i < action.values.size(); ++i) {
    give(interface_.variables(action)[i], static_cast<double>(action.values[i]));
  }
  for (size_t i = 0; i < action.signals.size(); ++i) {
    give(interface_.bounds(action)[i].low, online::RoundedOut(action.signals[i]).low);
    give(interface_.bounds(action)[i].high, online::RoundedOut(action.signals[i]).high);
  }
  return values;
}

void Belief::Wait(Duration now) {
  if (horizon_ == tracker_.horizon()) return;
  std::vector<Hypothesis> silent;
  for (const Scenario& scenario : scenarios_) {
    States states = tracker_.space().At(scenario.states, std::min(now, horizon_));
    if (!states.empty()) silent.push_back({scenario.weight, std::move(states)});
  }
  Adopt(std::move(silent), now);
}

void Belief::Observe(const online::Event& event, LikelihoodIn likelihood_in) {
  const online::Stamps& stamps = tracker_.space().stamps();
  const int channel = interface_.ChannelOf(event.action).value_or(0);
  const auto spread = stamps.spread(interface_.declarations()[event.action.declaration].direction);
  const std::vector<semantics::Assignment> values = FreeValuesOf(event.action);
  std::map<std::tuple<size_t, int, Branches>, std::pair<double, online::StateSet>> found;
  for (size_t scenario = 0; scenario < scenarios_.size(); ++scenario) {
    for (State state : scenarios_[scenario].states) {
      if (!stamps.KeepAt(state.zone, event.time, spread)) continue;
      const auto keep = [&](const Transition& transition, Successor& after) {
        if (!interface_.Carries(after.discrete, event.action)) return;
        interface_.Narrow(after.discrete, event.action);
        semantics_.Normalize(after);
        Branches branches;
        const double chance = ChanceOf(state.discrete, transition, branches);
        const Likelihood likelihood = likelihood_in(scenario, state);
        auto& [weight, states] = found[{scenario, likelihood.group, branches}];
        weight = std::max(weight, scenarios_[scenario].weight * likelihood.value * chance);
        states.Add({std::move(after)});
      };
      semantics_.ForEachAction(state, {ActionFilter::Kind::kChannel, channel, values}, keep)
          .IgnoreError();
    }
  }
  std::vector<Hypothesis> hypotheses;
  for (auto& [origin, one] : found) hypotheses.push_back({one.first, one.second.Take()});
  Adopt(std::move(hypotheses), event.time);
}

void Belief::ObserveInput(const online::Event& input) {
  Observe(input, [&](size_t scenario, const State&) {
    return Likelihood{!drawn_ || drawn_ == scenarios_[scenario].environment ? 1.0 : 0};
  });
}

void Belief::Adopt(std::vector<Hypothesis> hypotheses, Duration now) {
  std::vector<Hypothesis> merged;
  double total = 0;
  for (Hypothesis& one : hypotheses) {
    if (one.weight == 0) continue;
    total += one.weight;
    const auto same = std::ranges::find_if(
        merged, [&](const Hypothesis& other) { return SameStates(one.states, other.states); });
    if (same != merged.end()) {
      same->weight += one.weight;
    } else {
      merged.push_back(std::move(one));
    }
  }
  if (merged.empty()) {
    // What was thought impossible has happened. The tracker still knows what may be.
    merged = {{total = 1, tracker_.StatesAt(now)}};
    if (merged.front().states.size() > 1) lost_ = 1;
  }
  const bool open = std::exchange(open_choice_, false) || total > kWhole;
  arbitrary_ = merged.size() > 1 && (arbitrary_ || open);
  std::ranges::stable_sort(merged, std::greater(), &Hypothesis::weight);
  horizon_ = tracker_.horizon();
  scenarios_.clear();
  environments_.clear();
  for (size_t i = 0; i < merged.size(); ++i) {
    merged[i].weight /= total;
    if (i < kMostHypotheses) {
      Unfold(merged[i], i);
    } else {
      lost_ += merged[i].weight;
    }
  }
}

std::set<semantics::Discrete> Belief::EnvironmentIn(const States& states) const {
  std::set<semantics::Discrete> parts;
  for (const State& state : states) {
    semantics::Discrete part;
    for (const size_t cell : environment_cells_) part.push_back(state.discrete[cell]);
    parts.insert(std::move(part));
  }
  return parts;
}

// A step with a branch leads into another scenario. They are taken in order of their number of
// branches, so each has all its first states by its turn.
void Belief::Unfold(const Hypothesis& hypothesis, size_t number) {
  struct Pending {
    double weight = 0;
    online::StateSet states;
  };
  std::map<std::pair<size_t, Branches>, Pending> pending;
  const auto wait_in = [&](const Branches& branches, double weight, State state) {
    semantics_.Normalize(state);
    if (!semantics_.Delay(state).value_or(false) ||
        !tracker_.space().stamps().KeepUntil(state.zone, horizon_ + Duration(1))) {
      return;
    }
    size_t depth = 0;
    for (const auto& [process, taken] : branches) depth += taken.size();
    Pending& into = pending[{depth, branches}];
    into.weight = std::max(into.weight, weight);
    into.states.Add(std::move(state));
  };
  for (const State& state : hypothesis.states) wait_in({}, hypothesis.weight, state);

  const std::set<semantics::Discrete> origin = EnvironmentIn(hypothesis.states);
  for (size_t count = 0; !pending.empty(); ++count, pending.erase(pending.begin())) {
    const Branches& branches = pending.begin()->first.second;
    Pending& current = pending.begin()->second;
    if (count >= kMostScenarios) {
      lost_ += current.weight;
      continue;
    }
    while (const State* next = current.states.Next()) {
      const State state = *next;
      const auto step = [&](const Transition& transition, Successor& after) {
        Branches taken = branches;
        const double chance = ChanceOf(state.discrete, transition, taken);
        if (current.weight < kNegligible && taken != branches) return;
        wait_in(taken, current.weight * chance, {std::move(after)});
      };
      semantics_.ForEachAction(state, {ActionFilter::Kind::kInternal}, step).IgnoreError();
      if (current.states.added() <= kMostStates) continue;
      lost_ += current.weight;
      break;
    }
    Branches own = branches;
    std::erase_if(own, [&](const auto& taken) { return !environment_[taken.first]; });
    const auto known = environments_.emplace(std::pair(origin, own), environments_.size()).first;
    scenarios_.push_back(
        {current.weight, current.states.Take(), known->second, number, hypothesis.weight});
  }
}

}  // namespace lockstep::profile
