// Joins a chart's arrows into compound transitions, and spells out what each does as a plan.
//
// In UML each arrow leaves and enters only what it must: a state is left if the arrow starts in it
// and ends outside it. Where a fork or a join is drawn does not matter. Regions that get no target
// are entered last, by default.
#ifndef TESTER_MODELS_STATECHART_CORE_PLAN_BUILDER_H_
#define TESTER_MODELS_STATECHART_CORE_PLAN_BUILDER_H_

#include "absl/functional/function_ref.h"
#include "tester/models/statechart/core/hierarchy.h"
#include "tester/models/statechart/core/names.h"
#include "tester/models/statechart/design.h"

namespace lockstep::statechart {

// Gives `hierarchy`, whose automata are complete, its start and its memories. Calls `found` with
// each compound transition, which has its sources, segments, scope, guard and plan.
void BuildPlans(const Chart& chart, Hierarchy& hierarchy, Flaws& flaws,
                absl::FunctionRef<void(Compound)> found);

}  // namespace lockstep::statechart

#endif  // TESTER_MODELS_STATECHART_CORE_PLAN_BUILDER_H_
