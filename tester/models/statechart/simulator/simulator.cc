#include "tester/models/statechart/simulator/simulator.h"

#include <algorithm>
#include <utility>

#include "tester/models/statechart/simulator/execution.h"
#include "vclock/base/status_macros.h"

namespace lockstep::statechart {
namespace {

using stepping::Has;
using stepping::View;

std::vector<Stimulus> OwnWork(const Simulator& simulator, const SystemState& state, int object) {
  const ObjectState& self = state.objects[object];
  if (self.phase == Lifecycle::kCreated) return {{Stimulus::Kind::kCreated, object}};
  std::vector<Stimulus> stimuli;
  for (const int vertex : self.completed) {
    stimuli.push_back({Stimulus::Kind::kCompletion, object, kNone, vertex});
  }
  if (!stimuli.empty()) return stimuli;
  for (const int watch : self.changed)
    stimuli.push_back({Stimulus::Kind::kChange, object, kNone, watch});
  if (!stimuli.empty()) return stimuli;
  const int released = View(simulator, state, object).FirstReleased();
  if (released != kNone) stimuli.push_back({Stimulus::Kind::kReleased, object, kNone, released});
  return stimuli;
}

// The steps that keep a system from being idle.
struct Work {
  std::vector<Stimulus> stimuli;
  std::vector<bool> is_busy;  // Whether each object has own work.
};

Work WorkOf(const Simulator& simulator, const SystemState& state) {
  Work work;
  std::vector<bool> is_held(state.queues.size());
  for (int object = 0; object < std::ssize(state.objects); ++object) {
    const std::vector<Stimulus> own = OwnWork(simulator, state, object);
    work.stimuli.insert(work.stimuli.end(), own.begin(), own.end());
    work.is_busy.push_back(!own.empty());
    if (!own.empty()) is_held[state.objects[object].queue] = true;
  }
  for (int queue = 0; queue < std::ssize(state.queues); ++queue) {
    const bool is_set = simulator.design().queues[queue].policy == Queue::Policy::kSet;
    for (int i = 0; i < std::ssize(state.queues[queue]) && (i == 0 || is_set); ++i) {
      const int addressee = state.queues[queue][i].addressee;
      if (is_held[queue] || (addressee != kNone && work.is_busy[addressee])) continue;
      work.stimuli.push_back({Stimulus::Kind::kQueue, kNone, queue, i});
    }
  }
  return work;
}

void AddDue(const ObjectState& self, int object, std::vector<Stimulus>& stimuli) {
  for (const Countdown& timer : self.timers) {
    if (timer.left.count() == 0)
      stimuli.push_back({Stimulus::Kind::kTimer, object, kNone, timer.index});
  }
  for (int i = 0; i < std::ssize(self.delayed); ++i) {
    const Countdown& send = self.delayed[i];
    if (send.left.count() > 0 || (i > 0 && send == self.delayed[i - 1])) continue;
    stimuli.push_back({Stimulus::Kind::kDelayed, object, kNone, i});
  }
}

bool HasRoomFor(const Simulator& simulator, const SystemState& state, int event) {
  for (size_t i = 0; i < state.queues.size(); ++i) {
    const Queue& queue = simulator.design().queues[i];
    const bool holds_it = queue.policy == Queue::Policy::kSet && Has(state.queues[i], {event});
    if (std::ssize(state.queues[i]) == queue.size && !holds_it) return false;
  }
  for (int object = 0; object < std::ssize(state.objects); ++object) {
    const View view(simulator, state, object);
    if (view.HasFullDeferredList() && !view.IsReleased(event)) return false;
  }
  return true;
}

}  // namespace

Simulator::Simulator(const Design& design, SimulatorOptions options,
                     std::vector<Hierarchy> hierarchies)
    : design_(&design), options_(options), hierarchies_(std::move(hierarchies)) {}

absl::StatusOr<Simulator> Simulator::Create(const Design& design, SimulatorOptions options) {
  ASSIGN_OR_RETURN(std::vector<Hierarchy> hierarchies, BuildHierarchies(design));
  return Simulator(design, options, std::move(hierarchies));
}

const Hierarchy& Simulator::HierarchyOf(int object) const {
  return hierarchies_[design_->objects[object].chart];
}

SystemState Simulator::Unstarted() const {
  SystemState state;
  for (int object = 0; object < std::ssize(design_->objects); ++object) {
    state.objects.push_back(stepping::FreshObject(*this, object));
  }
  for (const Variable& variable : design_->variables) {
    state.shared.push_back(variable.chart == kNone ? variable.initial : 0);
  }
  state.queues.resize(design_->queues.size());
  return state;
}

std::vector<Stimulus> Simulator::Stimuli(const SystemState& state) const {
  auto [stimuli, is_busy] = WorkOf(*this, state);
  if (!stimuli.empty() && !options_.eager) return stimuli;
  for (int object = 0; object < std::ssize(state.objects); ++object) {
    if (!is_busy[object]) AddDue(state.objects[object], object, stimuli);
  }
  for (int event = 0; event < std::ssize(design_->events); ++event) {
    if (!design_->events[event].from_outside || !HasRoomFor(*this, state, event)) continue;
    stimuli.push_back({.kind = Stimulus::Kind::kInput, .index = event});
  }
  return stimuli;
}

bool Simulator::IsIdle(const SystemState& state) const {
  return WorkOf(*this, state).stimuli.empty();
}

Step Simulator::Take(const SystemState& state, const Stimulus& stimulus,
                     const Chooser& choose) const {
  return stepping::Execution(*this, state, choose).Take(stimulus);
}

std::optional<vclock::Duration> Simulator::NextDue(const SystemState& state) {
  std::optional<vclock::Duration> next;
  for (const ObjectState& object : state.objects) {
    for (const auto* countdowns : {&object.timers, &object.delayed}) {
      for (const Countdown& it : *countdowns) next = std::min(next.value_or(it.left), it.left);
    }
  }
  return next;
}

void Simulator::Pass(vclock::Duration time, SystemState& state) {
  state.now += time;
  for (ObjectState& object : state.objects) {
    for (Countdown& timer : object.timers) timer.left -= time;
    for (Countdown& send : object.delayed) send.left -= time;
  }
}

std::vector<int> Simulator::ActiveLeaves(const SystemState& state, int object) const {
  const std::vector<int>& active = state.objects[object].active;
  const auto is_inactive = [&](int region) { return active[region] == kNone; };
  std::vector<int> leaves;
  for (const int vertex : active) {
    if (vertex == kNone) continue;
    if (std::ranges::all_of(ChartOf(object).vertices[vertex].regions, is_inactive)) {
      stepping::InsertSorted(leaves, vertex);
    }
  }
  return leaves;
}

}  // namespace lockstep::statechart
