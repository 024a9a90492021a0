#include "tester/online/hybrid/dynamics.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "vclock/base/containers.h"
#include "vclock/base/errors.h"

namespace lockstep::hybrid {
namespace {

constexpr size_t kMostCombinations = 10'000;
constexpr size_t kMostPieces = 256;

bool Passes(const Condition::Test& test, int location) {
  return (location == test.location) == test.there;
}

Polyhedron Within(Polyhedron points, const Rows& rows) {
  points.Add(rows);
  return points;
}

}  // namespace

absl::StatusOr<std::vector<Origin>> OriginsOf(const Network& network) {
  const std::string& file = network.config.empty() ? network.drawing.file : network.config;
  std::vector<Origin> origins;
  for (const Condition& condition : network.initial) {
    std::vector<Origin> partial = {{{}, Within(Polyhedron(network.width()), condition.rows)}};
    partial[0].points.Add({Only(network.time(), network.width()), Range::Point(0)});
    for (int instance = 0; instance < std::ssize(network.instances); ++instance) {
      const std::vector<Location>& locations = network.instances[instance].locations;
      std::vector<Origin> longer;
      for (int location = 0; location < std::ssize(locations); ++location) {
        const auto bars = [&](const Condition::Test& test) {
          return test.instance == instance && !Passes(test, location);
        };
        if (std::ranges::any_of(condition.tests, bars)) continue;
        for (Origin origin : partial) {
          origin.locations.push_back(location);
          origin.points.Add(locations[location].invariant);
          if (!origin.points.empty()) longer.push_back(std::move(origin));
        }
        if (origins.size() + longer.size() <= kMostCombinations) continue;
        return Invalid(file, ": the model may start in more than ", kMostCombinations,
                       " combinations of locations; add loc(INSTANCE) == LOCATION to initially");
      }
      partial = std::move(longer);
    }
    Extend(origins, std::move(partial));
  }
  if (!origins.empty()) return origins;
  return Invalid(file + ": no state meets both initially and the invariants");
}

Polyhedron Dynamics::InvariantOf(const Locations& locations, Rules rules) const {
  Polyhedron points(network_.width());
  for (size_t instance = 0; instance < locations.size(); ++instance) {
    if (!Counts(instance, rules)) continue;
    points.Add(network_.instances[instance].locations[locations[instance]].invariant);
  }
  return points;
}

Flow Dynamics::FlowOf(const Locations& locations, Rules rules) const {
  const size_t width = network_.width();
  Polyhedron rates(width);
  rates.Add({Only(network_.time(), width), Range::Point(1)});
  for (size_t variable = 0; variable < network_.variables.size(); ++variable) {
    if (network_.variables[variable].constant) rates.Add({Only(variable, width), Range::Point(0)});
  }
  for (size_t instance = 0; instance < locations.size(); ++instance) {
    const Rows& flow = network_.instances[instance].locations[locations[instance]].flow;
    if (Counts(instance, rules) || !Within(Polyhedron(width), flow).empty()) rates.Add(flow);
  }
  return Flow(std::move(rates));
}

Mode& Dynamics::ModeOf(const Locations& locations, Rules rules) {
  std::map<Locations, Mode>& modes = modes_[static_cast<size_t>(rules)];
  if (const auto known = modes.find(locations); known != modes.end()) return known->second;
  const Polyhedron invariant = InvariantOf(locations, rules);
  Mode mode = {FlowOf(locations, rules), invariant.rows()};
  std::vector<const Rows*> holes;
  for (const Condition& condition : network_.forbidden) {
    const auto passes = [&](const Condition::Test& test) {
      return Passes(test, locations[test.instance]);
    };
    if (rules == Rules::kProgram || !std::ranges::all_of(condition.tests, passes) ||
        Within(invariant, condition.rows).empty()) {
      continue;
    }
    mode.forbidden.push_back(&condition);
    holes.push_back(&condition.rows);
  }
  if (!holes.empty()) mode.permitted = Without(invariant, holes);
  return modes.emplace(locations, std::move(mode)).first->second;
}

// Disjoint convex pieces.
std::vector<Rows> Dynamics::Without(const Polyhedron& whole,
                                    const std::vector<const Rows*>& holes) {
  std::vector<Polyhedron> pieces(whole.empty() ? 0 : 1, whole);
  for (const Rows* hole : holes) {
    std::vector<Polyhedron> left;
    for (Polyhedron& piece : pieces) {
      if (Within(piece, *hole).empty()) {
        left.push_back(std::move(piece));
        continue;
      }
      for (const Row& row : *hole) {
        for (const Row& opposite : row.Opposites()) {
          if (Polyhedron part = Within(piece, {opposite}); !part.empty()) left.push_back(part);
        }
        piece.Add(row);
      }
    }
    pieces = std::move(left);
    if (pieces.size() <= kMostPieces) continue;
    status_.Update(absl::ResourceExhaustedError(
        absl::StrCat("forbidden, or the guards of an input, cut a location into more than ",
                     kMostPieces, " pieces")));
    return {};
  }
  std::vector<Rows> described;
  for (Polyhedron& piece : pieces) {
    piece.Simplify();
    described.push_back(piece.rows());
  }
  return described;
}

// With each of the instance's edges of their label. `enabled` collects the guards.
std::vector<Transition> Dynamics::Extended(const std::vector<Transition>& partial,
                                           size_t instance) {
  const auto& [locations, edges, labels] = network_.instances[instance];
  std::vector<Transition> longer;
  for (const Transition& start : partial) {
    for (const int number : locations[start.target[instance]].edges) {
      const Edge& edge = edges[number];
      if (edge.label != start.label) continue;
      Transition& both = longer.emplace_back(start);
      both.target[instance] = edge.target;
      Extend(both.enabled, edge.guard);
      Extend(both.relation, edge.assignment);
      for (const int variable : edge.assigned) both.assigned[variable] = true;
      both.edges.push_back(first_edges_[instance] + number);
    }
    if (longer.size() <= kMostCombinations) continue;
    status_.Update(absl::ResourceExhaustedError(
        absl::StrCat("the transitions of one label combine in over ", kMostCombinations, " ways")));
    return {};
  }
  return longer;
}

// `invariant` is that of its source.
bool Dynamics::FindWhereEnabled(const Polyhedron& invariant, Rules rules,
                                Transition& transition) const {
  for (size_t variable = 0; variable < network_.variables.size(); ++variable) {
    if (network_.variables[variable].loose && !transition.edges.empty()) {
      transition.assigned[variable] = true;
    }
  }
  const Polyhedron target = InvariantOf(transition.target, rules);
  if (target.empty()) return false;
  Rows backward = transition.relation;
  for (Row& row : backward) std::ranges::rotate(row.terms, row.terms.begin() + network_.width());
  const Polyhedron enabled =
      Within(target.Jumped(backward, transition.assigned), transition.enabled);
  if (Within(enabled, invariant.rows()).empty()) return false;
  transition.enabled = enabled.rows();
  std::erase_if(transition.enabled, [&](const Row& row) { return invariant.Satisfies(row); });
  return true;
}

const std::vector<Transition>& Dynamics::Transitions(const Locations& locations, int label,
                                                     Rules rules) {
  const auto [entry, fresh] = ModeOf(locations, rules).transitions.try_emplace(label);
  std::vector<Transition>& found = entry->second;
  if (!fresh) return found;
  const std::vector<Transition> none = {
      {.label = label, .target = locations, .assigned = std::vector<bool>(network_.width())}};
  if (label != kNoLabel) found = none;
  for (size_t instance = 0; instance < locations.size(); ++instance) {
    if (label == kNoLabel) {
      Extend(found, Extended(none, instance));
    } else if (std::ranges::count(network_.instances[instance].labels, label) > 0 &&
               (Counts(instance, rules) || !interface_.DirectionOf(label))) {
      found = Extended(found, instance);
    }
  }
  const Polyhedron invariant = InvariantOf(locations, rules);
  KeepIf(found, [&](Transition& one) { return FindWhereEnabled(invariant, rules, one); });
  return found;
}

const std::vector<Rows>& Dynamics::Refusing(const Locations& locations, int label) {
  Mode& mode = ModeOf(locations, Rules::kProgram);
  const auto [entry, fresh] = mode.refusing.try_emplace(label);
  if (!fresh || mode.flow.stops_time) return entry->second;

  // No invariant names the time, so it may run forward while the variables run back.
  Polyhedron reversed(network_.width());
  for (Row row : mode.flow.rates.rows()) {
    for (size_t at = 0; at < network_.time(); ++at) row.terms[at] = -row.terms[at];
    reversed.Add(std::move(row));
  }
  const Polyhedron invariant = InvariantOf(locations, Rules::kProgram);
  const std::vector<Transition>& accepting = Transitions(locations, label, Rules::kProgram);
  const auto holes = Map(accepting, [](const Transition& one) { return &one.enabled; });
  return entry->second = Without(Within(invariant.Delayed(reversed, true), mode.invariant), holes);
}

}  // namespace lockstep::hybrid
