#include "tester/generate/graph.h"

#include <algorithm>

namespace lockstep::generate {
namespace {

constexpr size_t kMostStepsOfAnArc = 256;  // A chart may be busy for ever.

}  // namespace

Graph::Graph(Stepper& stepper, ObserverRunner& runner, Measure measure)
    : stepper_(stepper),
      runner_(runner),
      measure_(measure),
      // Avoiding a race depends on what a valuation cannot do.
      bounds_(*stepper.system().model, /*symmetric=*/true, stepper.system().model->queries),
      abstraction_(bounds_, stepper.clock() + 1) {
  abstraction_.SetBounds(stepper.clock(), zone::kNeverCompared,
                         measure == Measure::kTime ? Zone::Bound::kMaxValue : zone::kNeverCompared);
  nodes_.NumberOf({keys_.NumberOf({0}), Zone()});
}

State Graph::StateOf(int node) const {
  const std::vector<int32_t>& key = keys_[KeyOf(node)];
  return {{key.begin(), key.end() - 1}, nodes_[node].second};
}

Path Graph::StepsOf(const Route& route) const {
  Path path;
  for (const Arc& arc : route) std::ranges::copy(steps_[arc.steps], std::back_inserter(path));
  return path;
}

bool Graph::TakeForcedStep(Successor& successor) {
  if (!stepper_.system().model->outline || stepper_.MayDelay(successor.state)) return false;
  AddWork(1);
  std::vector<Successor> next = stepper_.Successors(successor.state, /*in_detail=*/false);
  if (next.size() != 1 || !next[0].step.by_program()) return false;
  successor = std::move(next[0]);
  return true;
}

void Graph::AddArcs(Successor& successor, semantics::Discrete before, int marks,
                    std::vector<Arc>& arcs) {
  State& state = successor.state;
  Path path;
  std::vector<int> items;
  do {
    if (!stepper_.Delay(state)) return;
    const ObserverRunner::Effect seen = runner_.Observe(
        marks, successor.step, {before, stepper_.ValuesOf(successor.step), state.discrete});
    before = state.discrete;
    marks = seen.marks;
    items.insert(items.end(), seen.items.begin(), seen.items.end());
    path.push_back(std::move(successor.step));
  } while (path.size() < kMostStepsOfAnArc && TakeForcedStep(successor));
  SortUnique(items);
  std::vector<int32_t> values = state.discrete;
  values.push_back(marks);
  const int key = keys_.NumberOf(std::move(values));
  Arc arc = {.items = item_lists_.NumberOf(std::move(items)),
             .cost = std::ranges::count_if(path, &Step::visible) * kUnitCost};
  arc.steps = steps_.NumberOf(std::move(path));
  abstraction_.Widen(state, [&](Zone zone) {
    if (measure_ == Measure::kTime) {
      const int64_t elapsed = -zone.NegatedLower(stepper_.clock()).value();
      zone.Shift(stepper_.clock(), -elapsed);
      arc.cost = elapsed * kUnitCost;
    }
    AddWork(2 + ((std::ssize(zone.bounds()) + std::ssize(state.discrete)) / 32));
    arc.target = nodes_.NumberOf({key, std::move(zone)});
    arcs.push_back(arc);
    return true;
  });
}

const std::vector<Graph::Arc>& Graph::ArcsOf(int node) {
  arcs_.resize(size());
  std::optional<std::vector<Arc>>& known = arcs_[node];
  if (known) return *known;
  std::vector<Arc>& arcs = known.emplace();
  if (!stepper_.status().ok() || !runner_.status().ok()) return arcs;
  const State state = StateOf(node);
  std::vector<Successor> successors =
      node == kRoot ? stepper_.Start() : stepper_.Successors(state, /*in_detail=*/false);
  for (Successor& successor : successors) {
    AddArcs(successor, state.discrete, keys_[KeyOf(node)].back(), arcs);
  }
  return arcs;
}

bool Graph::Dominates(int node, int other, int64_t lead) const {
  if (lead < 0 || node == other) return lead >= 0;
  const Zone& own = nodes_[node].second;
  const Zone& theirs = nodes_[other].second;
  if (measure_ == Measure::kSteps) return own.Includes(theirs);
  const zone::Clock time = stepper_.clock();
  const Zone::Bound later = Zone::Bound::AtMost(-lead / kUnitCost);
  for (zone::Clock x = 0; x < time; ++x) {
    for (zone::Clock y = 0; y < time; ++y) {
      if (theirs.at(x, y) > own.at(x, y)) return false;
    }
    if (theirs.at(x, time) + later > own.at(x, time)) return false;
  }
  return true;
}

bool Walk::Run(int64_t budget, absl::FunctionRef<bool(int node)> visit) {
  const int64_t limit = graph_.work() + budget;
  std::vector<std::vector<int>> kept;  // By key.
  std::vector<bool> dominated(1);
  for (std::deque<int> waiting = {Graph::kRoot}; !waiting.empty(); waiting.pop_front()) {
    const int node = waiting.front();
    if (dominated[node]) continue;
    if (graph_.work() > limit || !visit(node)) return false;
    const std::vector<Graph::Arc>& arcs = graph_.ArcsOf(node);
    kept.resize(graph_.size());
    dominated.resize(graph_.size());
    origins_.resize(graph_.size());
    for (const Graph::Arc& arc : arcs) {
      std::vector<int>& peers = kept[graph_.KeyOf(arc.target)];
      graph_.AddComparisons(4 * std::ssize(peers));
      const auto better = [&](int peer) { return graph_.Dominates(peer, arc.target, 0); };
      if (std::ranges::any_of(peers, better)) continue;
      std::erase_if(peers, [&](int peer) -> bool {
        return dominated[peer] = graph_.Dominates(arc.target, peer, 0);
      });
      peers.push_back(arc.target);
      origins_[arc.target] = {node, arc};
      waiting.push_back(arc.target);
    }
  }
  return true;
}

Route Walk::RouteTo(int node) const {
  Route route;
  for (; node != Graph::kRoot; node = origins_[node].first) route.push_back(origins_[node].second);
  std::ranges::reverse(route);
  return route;
}

}  // namespace lockstep::generate
