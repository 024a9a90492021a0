// One step while it is being taken.
#ifndef TESTER_MODELS_STATECHART_SIMULATOR_EXECUTION_H_
#define TESTER_MODELS_STATECHART_SIMULATOR_EXECUTION_H_

#include <algorithm>
#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "tester/models/statechart/core/expressions.h"
#include "tester/models/statechart/core/tree.h"
#include "tester/models/statechart/simulator/simulator.h"

namespace lockstep::statechart::stepping {

template <typename Item>
bool Has(const std::vector<Item>& sorted, const Item& item) {
  return std::ranges::binary_search(sorted, item);
}

template <typename Item>
void InsertSorted(std::vector<Item>& sorted, const Item& item) {
  sorted.insert(std::ranges::upper_bound(sorted, item), item);
}

// An object before it starts.
ObjectState FreshObject(const Simulator& simulator, int object);

// Reads one object of a system.
class View {
 public:
  View(const Simulator& simulator, const SystemState& system, int object)
      : simulator_(simulator), object_(object), system_(system) {}

  bool IsActive(int vertex) const {
    const int region = chart_.vertices[vertex].region;
    return region != kNone && seen_.active[region] == vertex;
  }

  bool AreSourcesActive(const Compound& compound) const {
    return std::ranges::all_of(compound.sources, [&](int source) { return IsActive(source); });
  }

  // Whether each region of `state`, or at the top, has a final state active.
  bool IsComplete(int state) const {
    const std::vector<int>& regions = state == kNone ? chart_.top : chart_.vertices[state].regions;
    return std::ranges::all_of(regions, [&](int region) {
      const int active = seen_.active[region];
      return active != kNone && chart_.vertices[active].kind == Vertex::Kind::kFinal;
    });
  }

  // Whether an active state does, of those strictly inside `state` unless that is kNone.
  bool Defers(int event, int state = kNone) const {
    return std::ranges::any_of(seen_.active, [&](int active) {
      return active != kNone && Has(hierarchy_.states[active].defers, event) &&
             (state == kNone || IsInside(chart_, active, state));
    });
  }

  bool HasFullDeferredList() const {
    return std::ssize(seen_.deferred) == design_.queues[design_.objects[object_].queue].size;
  }

  // All that a UML transition needs of an event in order to be enabled, apart from its guard.
  bool IsReady(const Compound& compound, int event) const {
    return Has(compound.events, event) && AreSourcesActive(compound) &&
           std::ranges::none_of(compound.sources,
                                [&](int source) { return Defers(event, source); });
  }

  // Whether the event would not have to wait. A guard without a value counts as true, so that the
  // reaction meets the fault.
  bool IsReleased(int event) const {
    const auto value_of = [&](const Expression& leaf) { return ValueOf(leaf); };
    return !Defers(event) || std::ranges::any_of(hierarchy_.compounds, [&](const Compound& it) {
      return !it.is_free && IsReady(it, event) && (!it.guard || Evaluate(*it.guard, value_of) != 0);
    });
  }

  // Of a kVariable or a kIn.
  int64_t ValueOf(const Expression& leaf) const {
    if (leaf.kind == Expression::Kind::kIn) {
      const View owner(simulator_, system_, leaf.object == kNone ? object_ : leaf.object);
      return owner.IsActive(static_cast<int>(leaf.number)) ? 1 : 0;
    }
    const bool is_shared = design_.variables[leaf.number].chart == kNone;
    return (is_shared ? system_.shared : seen_.values)[leaf.number];
  }

 protected:
  const Simulator& simulator_;
  const int object_;
  const Design& design_ = simulator_.design();
  const Chart& chart_ = simulator_.ChartOf(object_);
  const Hierarchy& hierarchy_ = simulator_.HierarchyOf(object_);

 private:
  const SystemState& system_;
  const ObjectState& seen_ = system_.objects[object_];
};

// What all objects that act in a step share. After a fault, nothing more happens.
struct Execution {
  void Note(const Occurrence& occurrence) {
    if (!step.fault) step.occurrences.push_back(occurrence);
  }
  int Choose(size_t count) const {
    return count < 2 || step.fault ? 0 : choose(static_cast<int>(count));
  }
  void InAnyOrder(std::vector<int> items, absl::FunctionRef<void(int)> act) const;

  // A broadcast goes to every queue. `place` is that of the send, or empty for the surroundings.
  void Post(const Entry& entry, const std::string& place);

  const Simulator& simulator;
  const Chooser& choose;
  TakenStep step;
};

// One object's part in a step.
class Actor : public View {
 public:
  Actor(Execution& execution, int object)
      : View(execution.simulator, execution.step.next, object), execution_(execution) {}

  // reactions.cc
  void Start();
  void ReactTo(int event, bool is_addressed);
  void Take(const Stimulus& stimulus);  // One that is for this object alone.
  void UpdateWatches(bool has_just_started);

 private:
  bool IsStopped() const { return step_.fault || self_.phase != Lifecycle::kRunning; }
  void Note(Occurrence::Kind kind, int index, int other = kNone) {
    execution_.Note({kind, object_, index, other});
  }

  // The message begins with the object's name.
  void Fail(FaultKind kind, const std::string& place, const auto&... parts) {
    if (step_.fault) return;
    step_.fault = {kind, place, absl::StrCat("'", design_.objects[object_].name, "' ", parts...)};
  }

  template <typename Item>
  void Run(const std::vector<Item>& plan_or_statements) {
    for (const Item& item : plan_or_statements) {
      if (!IsStopped()) Run(item);
    }
  }

  // reactions.cc
  bool Fire(absl::FunctionRef<bool(const Compound&)> is_ready);
  bool Macrostep(int event);
  bool Microstep(int event);
  std::vector<int> Select(int event);
  bool GuardHolds(const Compound& compound);
  void FinishIfFinal();

  // plans.cc
  void Run(const PlanItem& item);
  void Leave(int region);
  void Enter(int state);
  void TakeArrow(int transition);
  void ChooseBranch(const PlanItem& choice);
  void Finish();

  // statements.cc
  int64_t Value(const Expression& expression, const std::string& place);
  void Run(const Statement& statement);
  void Assign(const Statement& statement);
  void Send(const Statement& statement);
  void Delay(const Statement& statement);
  void DoDelayed(int position);
  void Create(const Statement& statement);

  Execution& execution_;
  TakenStep& step_ = execution_.step;
  ObjectState& self_ = step_.next.objects[object_];
  std::map<int64_t, bool> draws_;  // The free guards that have been asked for.
  std::vector<int> to_fire_;       // In UML.
  std::deque<int> raised_;         // In SCXML.
};

}  // namespace lockstep::statechart::stepping

#endif  // TESTER_MODELS_STATECHART_SIMULATOR_EXECUTION_H_
