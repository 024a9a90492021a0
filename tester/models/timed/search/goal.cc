#include "tester/models/timed/search/goal.h"

#include <algorithm>
#include <utility>

#include "vclock/base/errors.h"

namespace lockstep::search {
namespace {

using Kind = model::Formula::Kind;

template <typename Int>
void AddUnlessIncluded(zone::Zone<Int> zone, std::vector<zone::Zone<Int>>& zones) {
  if (std::ranges::any_of(zones, [&](const auto& other) { return other.Includes(zone); })) return;
  std::erase_if(zones, [&](const auto& other) { return zone.Includes(other); });
  zones.push_back(std::move(zone));
}

}  // namespace

template <typename Int>
absl::Status GoalTester<Int>::FindLiveZones(const semantics::State<Int>& state) {
  ASSIGN_OR_RETURN(Zones enabled, semantics_.EnabledZones(state));
  ASSIGN_OR_RETURN(const semantics::DelayRule rule, semantics_.DelayRuleOf(state));
  live_.clear();
  for (zone::Zone<Int>& zone : enabled) {
    if (rule.may_delay && !rule.stopped.empty()) {
      zone::Zone<Int> earlier = zone;
      earlier.Rewind(rule.stopped);
      may_have_missed_deadlocks_ |=
          earlier.Intersect(state.zone) && !zone.MovesExactlyTo(earlier, rule.stopped);
    }
    if (rule.may_delay) zone.Rewind(rule.stopped);
    const bool all_live = zone.Includes(state.zone);
    AddUnlessIncluded(std::move(zone), live_);
    if (all_live) break;
  }
  return absl::OkStatus();
}

// A quantifier makes a long chain of one connective, too long to recurse along.
template <typename Int>
std::vector<int32_t> GoalTester<Int>::Operands(int32_t handle) {
  const std::vector<model::Formula>& formulas = machine_.effects().formulas;
  const Kind kind = formulas[handle - model::kFirstFormula].kind;
  std::vector<int32_t> operands;
  while (formulas[handle - model::kFirstFormula].kind == kind) {
    const auto [rest, last] = formulas[handle - model::kFirstFormula].operands;
    operands.push_back(last);
    handle = rest;
  }
  operands.push_back(handle);
  return operands;
}

template <typename Int>
auto GoalTester<Int>::KeepAtom(const model::Formula& atom, Zones zones) -> Zones {
  Zones kept;
  if (atom.kind == Kind::kConstraint) {
    const auto [left, right, value, strict] = atom.constraint;
    const auto bound = zone::Bound<Int>::Of(static_cast<Int>(value * ticks_per_unit_), strict);
    for (zone::Zone<Int>& zone : zones) {
      if (zone.Constrain(left, right, bound)) kept.push_back(std::move(zone));
    }
    return kept;
  }
  if (atom.kind == Kind::kDeadlock) {
    for (const zone::Zone<Int>& live : live_) zone::SubtractFromAll(live, zones);
    return zones;
  }
  for (const zone::Zone<Int>& live : live_) {
    for (zone::Zone<Int> zone : zones) {
      if (zone.Intersect(live)) AddUnlessIncluded(std::move(zone), kept);
    }
  }
  return kept;
}

template <typename Int>
auto GoalTester<Int>::Filter(int32_t handle, Zones zones) -> Zones {
  const model::Formula& formula = machine_.effects().formulas[handle - model::kFirstFormula];
  if (formula.kind == Kind::kBoth) {
    for (const int32_t operand : Operands(handle)) zones = Filter(operand, std::move(zones));
    return zones;
  }
  if (formula.kind != Kind::kEither) return KeepAtom(formula, std::move(zones));
  Zones kept;
  for (const int32_t operand : Operands(handle)) {
    for (zone::Zone<Int>& zone : Filter(operand, zones)) AddUnlessIncluded(std::move(zone), kept);
  }
  return kept;
}

// Cuts the zone until each atom is true or false in all of a part. There it guards what follows
// it, as a condition on variables does.
template <typename Int>
auto GoalTester<Int>::PartByPart(const model::Query& query, const semantics::State<Int>& state)
    -> absl::StatusOr<Zones> {
  Zones kept;
  Zones waiting = {state.zone};
  zone::Zone<Int> part;
  machine_.DecideAtomsBy([&](const model::Formula& atom) {
    Zones inside = KeepAtom(atom, {part});
    if (inside.empty()) return false;
    part.Subtract(inside[0], waiting);
    part = std::move(inside[0]);
    return true;
  });
  bool valid = true;
  while (valid && !waiting.empty()) {
    part = std::move(waiting.back());
    waiting.pop_back();
    valid = machine_.Evaluate(query.goal, state.discrete.data());
    if (valid && machine_.result() != 0) kept.push_back(part);
  }
  machine_.DecideAtomsBy(nullptr);
  if (valid) return kept;
  return semantics_.model().EvaluationError(machine_.failure().place, machine_.failure().message);
}

template <typename Int>
auto GoalTester<Int>::Satisfying(const model::Query& query, const semantics::State<Int>& state)
    -> absl::StatusOr<Zones> {
  machine_.effects().formulas.clear();
  model_failed_ = false;
  const bool valid = machine_.Evaluate(query.goal, state.discrete.data());
  const int32_t handle = machine_.result();
  if (valid && handle < model::kFirstFormula) return handle == 0 ? Zones() : Zones{state.zone};
  if (query.footprint.mentions_deadlock) {
    const absl::Status status = FindLiveZones(state);
    model_failed_ = !status.ok();
    if (model_failed_) return status;
  }
  if (!valid) return PartByPart(query, state);
  return Filter(handle, {state.zone});
}

template class GoalTester<int32_t>;
template class GoalTester<int64_t>;

}  // namespace lockstep::search
