#include "tester/models/statechart/simulator/execution.h"

#include <utility>

namespace lockstep::statechart {
namespace stepping {
namespace {

void StartAll(Execution& execution) {
  std::vector<int> quiet;
  std::vector<int> acting;
  for (int object = 0; object < std::ssize(execution.step.next.objects); ++object) {
    if (!execution.simulator.design().objects[object].runs_at_start) continue;
    execution.step.next.objects[object].phase = Lifecycle::kRunning;
    (execution.simulator.HierarchyOf(object).start_acts ? acting : quiet).push_back(object);
  }
  for (const int object : quiet) Actor(execution, object).Start();
  execution.InAnyOrder(std::move(acting), [&](int object) { Actor(execution, object).Start(); });
}

void GiveOut(Execution& execution, int queue, int position) {
  SystemState& state = execution.step.next;
  const Entry entry = state.queues[queue][position];
  state.queues[queue].erase(state.queues[queue].begin() + position);
  const bool is_addressed = entry.addressee != kNone;
  std::vector<int> receivers;
  for (int object = 0; object < std::ssize(state.objects); ++object) {
    const ObjectState& it = state.objects[object];
    if (it.phase != Lifecycle::kRunning) continue;
    if (is_addressed ? object == entry.addressee : it.queue == queue) receivers.push_back(object);
  }
  if (is_addressed && receivers.empty()) {
    execution.Note({Occurrence::Kind::kIgnored, entry.addressee, entry.event});
  }
  execution.InAnyOrder(std::move(receivers), [&](int object) {
    Actor(execution, object).ReactTo(entry.event, is_addressed);
  });
}

}  // namespace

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

void Execution::InAnyOrder(std::vector<int> items, absl::FunctionRef<void(int)> act) const {
  while (!items.empty() && !step.fault) {
    const auto next = items.begin() + Choose(items.size());
    const int item = *next;
    items.erase(next);
    act(item);
  }
}

void Execution::Post(const Entry& entry, const std::string& place) {
  for (int queue = 0; queue < std::ssize(step.next.queues) && !step.fault; ++queue) {
    if (entry.addressee != kNone && step.next.objects[entry.addressee].queue != queue) continue;
    const Queue& declared = simulator.design().queues[queue];
    std::vector<Entry>& entries = step.next.queues[queue];
    const bool is_set = declared.policy == Queue::Policy::kSet;
    if (is_set && Has(entries, entry)) continue;
    if (std::ssize(entries) < declared.size) {
      entries.insert(is_set ? std::ranges::upper_bound(entries, entry) : entries.end(), entry);
    } else {
      step.fault = {
          FaultKind::kQueueOverflow, place.empty() ? declared.place : place,
          absl::StrCat("'", simulator.design().events[entry.event].name, "' overflows the queue '",
                       declared.name, "', whose size is ", declared.size)};
    }
  }
}

}  // namespace stepping

TakenStep Simulator::Take(const SystemState& state, const Stimulus& stimulus,
                          const Chooser& choose) const {
  stepping::Execution execution = {*this, choose, {.next = state}};
  if (stimulus.kind == Stimulus::Kind::kStart) {
    stepping::StartAll(execution);
  } else if (stimulus.kind == Stimulus::Kind::kQueue) {
    stepping::GiveOut(execution, stimulus.queue, stimulus.index);
  } else if (stimulus.kind == Stimulus::Kind::kInput) {
    execution.Post({stimulus.index}, "");
  } else {
    stepping::Actor(execution, stimulus.object).Take(stimulus);
  }
  for (int object = 0; object < std::ssize(state.objects); ++object) {
    if (HierarchyOf(object).watches.empty()) continue;
    const bool has_just_started = state.objects[object].phase != Lifecycle::kRunning;
    stepping::Actor(execution, object).UpdateWatches(has_just_started);
  }
  return std::move(execution.step);
}

}  // namespace lockstep::statechart
