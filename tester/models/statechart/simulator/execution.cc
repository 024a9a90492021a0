#include "tester/models/statechart/simulator/execution.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "tester/models/statechart/core/expressions.h"
#include "tester/models/statechart/core/tree.h"

namespace lockstep::statechart::stepping {

ObjectState FreshObject(const Simulator& simulator, int object) {
  const Object& declared = simulator.design().objects[object];
  ObjectState state = {.queue = declared.queue};
  state.active.assign(simulator.ChartOf(object).regions.size(), kNone);
  state.memories.assign(simulator.HierarchyOf(object).memories.size(), kNone);
  for (const Variable& variable : simulator.design().variables) {
    state.values.push_back(variable.chart == declared.chart ? variable.initial : 0);
  }
  return state;
}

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

Execution::Execution(const Simulator& simulator, const SystemState& state, const Chooser& choose)
    : simulator_(simulator), choose_(choose), step_{.next = state} {}

Step Execution::Take(const Stimulus& stimulus) && {
  if (stimulus.kind == Stimulus::Kind::kStart) {
    StartAll();
  } else if (stimulus.kind == Stimulus::Kind::kQueue) {
    GiveOut(stimulus.queue, stimulus.index);
  } else if (stimulus.kind == Stimulus::Kind::kInput) {
    for (int queue = 0; queue < std::ssize(state().queues); ++queue)
      Post(queue, {stimulus.index}, "");
  } else {
    ActAlone(stimulus);
  }
  for (int object = 0; object < std::ssize(state().objects); ++object) {
    if (simulator_.HierarchyOf(object).watches.empty()) continue;
    Actor(*this, object).UpdateWatches(Has(started_, object));
  }
  return std::move(step_);
}

void Execution::StartAll() {
  std::vector<int> acting;
  for (int object = 0; object < std::ssize(state().objects); ++object) {
    if (!simulator_.design().objects[object].runs_at_start) continue;
    state().objects[object].phase = Lifecycle::kRunning;
    started_.push_back(object);
  }
  for (const int object : started_) {
    if (simulator_.HierarchyOf(object).start_acts) {
      acting.push_back(object);
    } else {
      Actor(*this, object).Start();
    }
  }
  InAnyOrder(std::move(acting), [&](int object) { Actor(*this, object).Start(); });
}

void Execution::GiveOut(int queue, int position) {
  std::vector<Entry>& entries = state().queues[queue];
  const Entry entry = entries[position];
  entries.erase(entries.begin() + position);
  const bool is_addressed = entry.addressee != kNone;
  std::vector<int> receivers;
  for (int object = 0; object < std::ssize(state().objects); ++object) {
    const ObjectState& it = state().objects[object];
    if (it.phase != Lifecycle::kRunning) continue;
    if (is_addressed ? object == entry.addressee : it.queue == queue) receivers.push_back(object);
  }
  if (is_addressed && receivers.empty()) {
    Note({Occurrence::Kind::kIgnored, entry.addressee, entry.event});
  }
  InAnyOrder(std::move(receivers),
             [&](int object) { Actor(*this, object).ReactTo(entry.event, is_addressed); });
}

void Execution::ActAlone(const Stimulus& stimulus) {
  ObjectState& self = state().objects[stimulus.object];
  Actor actor(*this, stimulus.object);
  switch (stimulus.kind) {
    case Stimulus::Kind::kCreated:
      self.phase = Lifecycle::kRunning;
      started_.push_back(stimulus.object);
      return actor.Start();
    case Stimulus::Kind::kCompletion:
      std::erase(self.completed, stimulus.index);
      return actor.ReactToCompletion(stimulus.index);
    case Stimulus::Kind::kChange:
      std::erase(self.changed, stimulus.index);
      return actor.ReactToChange(stimulus.index);
    case Stimulus::Kind::kReleased: {
      const int event = self.deferred[stimulus.index];
      self.deferred.erase(self.deferred.begin() + stimulus.index);
      return actor.ReactTo(event, /*is_addressed=*/true);
    }
    case Stimulus::Kind::kTimer:
      std::erase_if(self.timers, [&](const Countdown& it) { return it.index == stimulus.index; });
      return actor.ReactToTimer(stimulus.index);
    default:
      return actor.DoDelayed(stimulus.index);
  }
}

void Execution::Fail(FaultKind kind, const std::string& place, const std::string& message) {
  if (!has_failed()) step_.fault = {kind, place, message};
}

int Execution::Choose(size_t count) {
  return count < 2 || has_failed() ? 0 : choose_(static_cast<int>(count));
}

void Execution::InAnyOrder(std::vector<int> items, absl::FunctionRef<void(int)> act) {
  while (!items.empty() && !has_failed()) {
    const auto next = items.begin() + Choose(items.size());
    const int item = *next;
    items.erase(next);
    act(item);
  }
}

void Execution::Post(int queue, const Entry& entry, const std::string& place) {
  const Queue& declared = simulator_.design().queues[queue];
  std::vector<Entry>& entries = state().queues[queue];
  const bool is_set = declared.policy == Queue::Policy::kSet;
  if (has_failed() || (is_set && Has(entries, entry))) return;
  if (std::ssize(entries) == declared.size) {
    return Fail(
        FaultKind::kQueueOverflow, place.empty() ? declared.place : place,
        absl::StrCat("'", simulator_.design().events[entry.event].name, "' overflows the queue '",
                     declared.name, "', whose size is ", declared.size));
  }
  entries.insert(is_set ? std::ranges::upper_bound(entries, entry) : entries.end(), entry);
}

Actor::Actor(Execution& execution, int object)
    : View(execution.simulator(), execution.state(), object),
      execution_(execution),
      self_(execution.state().objects[object]) {}

void Actor::Note(Occurrence::Kind kind, int index, int other) {
  if (!execution_.has_failed()) execution_.Note({kind, object_, index, other});
}

}  // namespace lockstep::statechart::stepping
