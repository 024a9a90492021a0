#include <algorithm>

#include "tester/models/statechart/core/expressions.h"
#include "tester/models/statechart/core/tree.h"
#include "tester/models/statechart/simulator/execution.h"

namespace lockstep::statechart::stepping {

View::View(const Simulator& simulator, const SystemState& system, int object)
    : simulator_(simulator),
      design_(simulator.design()),
      object_(object),
      chart_(simulator.ChartOf(object)),
      hierarchy_(simulator.HierarchyOf(object)),
      system_(system),
      seen_(system.objects[object]) {}

bool View::IsActive(int vertex) const {
  const int region = chart_.vertices[vertex].region;
  return region != kNone && seen_.active[region] == vertex;
}

bool View::Defers(int event, int state) const {
  return std::ranges::any_of(seen_.active, [&](int active) {
    return active != kNone && Has(hierarchy_.states[active].defers, event) &&
           (state == kNone || IsInside(chart_, active, state));
  });
}

bool View::HasFullDeferredList() const {
  return std::ssize(seen_.deferred) == design_.queues[design_.objects[object_].queue].size;
}

bool View::IsComplete(int state) const {
  const std::vector<int>& regions = state == kNone ? chart_.top : chart_.vertices[state].regions;
  return std::ranges::all_of(regions, [&](int region) {
    const int active = seen_.active[region];
    return active != kNone && chart_.vertices[active].kind == Vertex::Kind::kFinal;
  });
}

bool View::AreSourcesActive(const Compound& compound) const {
  return std::ranges::all_of(compound.sources, [&](int source) { return IsActive(source); });
}

bool View::IsReady(const Compound& compound, int event) const {
  return Has(compound.events, event) && AreSourcesActive(compound) &&
         std::ranges::none_of(compound.sources, [&](int source) { return Defers(event, source); });
}

bool View::IsReleased(int event) const {
  const auto value_of = [&](const Expression& leaf) { return ValueOf(leaf); };

  // A guard without a value counts as true, so that the reaction meets the fault.
  const auto is_enabled = [&](const Compound& compound) {
    return !compound.is_free && IsReady(compound, event) &&
           (!compound.guard || Evaluate(*compound.guard, value_of) != 0);
  };
  return !Defers(event) || std::ranges::any_of(hierarchy_.compounds, is_enabled);
}

int View::FirstReleased() const {
  for (int i = 0; i < std::ssize(seen_.deferred); ++i) {
    if (IsReleased(seen_.deferred[i])) return i;
  }
  return kNone;
}

int64_t View::ValueOf(const Expression& leaf) const {
  if (leaf.kind == Expression::Kind::kIn) {
    const View owner(simulator_, system_, leaf.object == kNone ? object_ : leaf.object);
    return owner.IsActive(static_cast<int>(leaf.number)) ? 1 : 0;
  }
  const bool is_shared = design_.variables[leaf.number].chart == kNone;
  return (is_shared ? system_.shared : seen_.values)[leaf.number];
}

}  // namespace lockstep::statechart::stepping
