#include "tester/models/statechart/simulator/simulator.h"

#include <algorithm>

#include "tester/models/statechart/simulator/execution.h"
#include "vclock/base/errors.h"

namespace lockstep::statechart {
namespace {

using stepping::Has;
using stepping::View;
using Kind = Stimulus::Kind;

// Of the first kind that it has.
std::vector<Stimulus> OwnWork(const Simulator& simulator, const SystemState& state, int object) {
  const ObjectState& self = state.objects[object];
  if (self.phase == Lifecycle::kCreated) return {{Kind::kCreated, object}};
  std::vector<Stimulus> stimuli;
  for (const int vertex : self.completed) stimuli.push_back({Kind::kCompletion, object, vertex});
  if (!stimuli.empty()) return stimuli;
  for (const int watch : self.changed) stimuli.push_back({Kind::kChange, object, watch});
  for (int i = 0; i < std::ssize(self.deferred) && stimuli.empty(); ++i) {
    if (!View(simulator, state, object).IsReleased(self.deferred[i])) continue;
    stimuli.push_back({Kind::kReleased, object, i, self.deferred[i]});
  }
  return stimuli;
}

void AddDue(const Chart& chart, const ObjectState& self, int object,
            std::vector<Stimulus>& stimuli) {
  for (const Countdown& timer : self.timers) {
    if (timer.left.count() == 0) stimuli.push_back({Kind::kTimer, object, timer.index});
  }
  for (int i = 0; i < std::ssize(self.delayed); ++i) {
    const Countdown& send = self.delayed[i];
    if (send.left.count() > 0 || (i > 0 && send == self.delayed[i - 1])) continue;
    stimuli.push_back({Kind::kDelayed, object, i, chart.delayed_sends[send.index].event});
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

absl::StatusOr<Simulator> Simulator::Create(const Design& design, SimulatorOptions options) {
  Simulator simulator(design, options);
  ASSIGN_OR_RETURN(simulator.hierarchies_, BuildHierarchies(design));
  return simulator;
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
  std::vector<Stimulus> stimuli;
  std::vector<bool> is_busy;  // Whether each object has own work.
  std::vector<bool> is_held(state.queues.size());
  for (int object = 0; object < std::ssize(state.objects); ++object) {
    const std::vector<Stimulus> own = OwnWork(*this, state, object);
    stimuli.insert(stimuli.end(), own.begin(), own.end());
    is_busy.push_back(!own.empty());
    if (!own.empty()) is_held[state.objects[object].queue] = true;
  }
  for (int queue = 0; queue < std::ssize(state.queues); ++queue) {
    const bool is_set = design_->queues[queue].policy == Queue::Policy::kSet;
    for (int i = 0; i < std::ssize(state.queues[queue]) && (i == 0 || is_set); ++i) {
      const auto [event, addressee] = state.queues[queue][i];
      if (is_held[queue] || (addressee != kNone && is_busy[addressee])) continue;
      stimuli.push_back({Kind::kQueue, kNone, i, event, queue});
    }
  }
  if (!stimuli.empty() && !options_.eager) return stimuli;
  for (int object = 0; object < std::ssize(state.objects); ++object) {
    if (!is_busy[object]) AddDue(ChartOf(object), state.objects[object], object, stimuli);
  }
  for (int event = 0; event < std::ssize(design_->events); ++event) {
    if (!design_->events[event].from_outside || !HasRoomFor(*this, state, event)) continue;
    stimuli.push_back({.kind = Kind::kInput, .index = event});
  }
  return stimuli;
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
