#include "tester/models/statechart/simulator/simulator.h"

#include <algorithm>
#include <iterator>
#include <set>
#include <utility>

#include "tester/models/statechart/simulator/execution.h"
#include "vclock/base/status_macros.h"

namespace lockstep::statechart {
namespace {

using stepping::Has;
using stepping::View;

std::vector<Cause> OwnWork(const Simulator& simulator, const SystemState& state, int object) {
  const ObjectState& self = state.objects[object];
  if (self.phase == Phase::kCreated) return {{Cause::Kind::kCreated, object}};
  std::vector<Cause> causes;
  for (const int vertex : self.completed) {
    causes.push_back({Cause::Kind::kCompletion, object, kNone, vertex});
  }
  if (!causes.empty()) return causes;
  for (const int watch : self.changed)
    causes.push_back({Cause::Kind::kChange, object, kNone, watch});
  if (!causes.empty()) return causes;
  const int released = View(simulator, state, object).FirstReleased();
  if (released != kNone) causes.push_back({Cause::Kind::kReleased, object, kNone, released});
  return causes;
}

// The steps that keep a system from being idle.
struct Work {
  std::vector<Cause> causes;
  std::vector<bool> is_busy;  // Whether each object has own work.
};

Work WorkOf(const Simulator& simulator, const SystemState& state) {
  Work work;
  std::vector<bool> is_held(state.queues.size());
  for (int object = 0; object < std::ssize(state.objects); ++object) {
    const std::vector<Cause> own = OwnWork(simulator, state, object);
    work.causes.insert(work.causes.end(), own.begin(), own.end());
    work.is_busy.push_back(!own.empty());
    if (!own.empty()) is_held[state.objects[object].queue] = true;
  }
  for (int queue = 0; queue < std::ssize(state.queues); ++queue) {
    const bool is_set = simulator.design().queues[queue].policy == Queue::Policy::kSet;
    for (int i = 0; i < std::ssize(state.queues[queue]) && (i == 0 || is_set); ++i) {
      const int addressee = state.queues[queue][i].addressee;
      if (is_held[queue] || (addressee != kNone && work.is_busy[addressee])) continue;
      work.causes.push_back({Cause::Kind::kQueue, kNone, queue, i});
    }
  }
  return work;
}

void AddDue(const ObjectState& self, int object, std::vector<Cause>& causes) {
  for (const Countdown& timer : self.timers) {
    if (timer.left.count() == 0)
      causes.push_back({Cause::Kind::kTimer, object, kNone, timer.index});
  }
  for (int i = 0; i < std::ssize(self.delayed); ++i) {
    const Countdown& send = self.delayed[i];
    if (send.left.count() > 0 || (i > 0 && send == self.delayed[i - 1])) continue;
    causes.push_back({Cause::Kind::kDelayed, object, kNone, i});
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

// Counts through the choices like an odometer.
void ForEveryChoice(const std::function<void(const Chooser&)>& run) {
  struct Choice {
    int picked = 0;
    int count = 0;
  };
  std::vector<Choice> choices;
  size_t made = 0;
  const Chooser replay = [&](int count) {
    if (made == choices.size()) choices.push_back({0, count});
    return choices[made++].picked;
  };
  do {
    made = 0;
    run(replay);
    while (!choices.empty() && ++choices.back().picked == choices.back().count) choices.pop_back();
  } while (!choices.empty());
}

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

const Chart& Simulator::ChartOf(int object) const {
  return design_->charts[design_->objects[object].chart];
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

std::vector<Cause> Simulator::Causes(const SystemState& state) const {
  auto [causes, is_busy] = WorkOf(*this, state);
  if (!causes.empty() && !options_.eager) return causes;
  for (int object = 0; object < std::ssize(state.objects); ++object) {
    if (!is_busy[object]) AddDue(state.objects[object], object, causes);
  }
  for (int event = 0; event < std::ssize(design_->events); ++event) {
    if (!design_->events[event].from_outside || !HasRoomFor(*this, state, event)) continue;
    causes.push_back({.kind = Cause::Kind::kInput, .index = event});
  }
  return causes;
}

bool Simulator::IsIdle(const SystemState& state) const {
  return WorkOf(*this, state).causes.empty();
}

Step Simulator::Take(const SystemState& state, const Cause& cause, const Chooser& choose) const {
  return stepping::Execution(*this, state, choose).Take(cause);
}

std::vector<Step> Simulator::Outcomes(const SystemState& state, const Cause& cause) const {
  std::vector<Step> steps;
  ForEveryChoice([&](const Chooser& choose) { steps.push_back(Take(state, cause, choose)); });
  return steps;
}

std::vector<Step> Simulator::Successors(const SystemState& state) const {
  std::vector<Step> steps;
  for (const Cause& cause : Causes(state)) {
    std::ranges::move(Outcomes(state, cause), std::back_inserter(steps));
  }
  return steps;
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

Exploration Explore(const Simulator& simulator, size_t max_states) {
  Exploration found;
  const auto is_before = [&](size_t a, size_t b) { return found.states[a] < found.states[b]; };
  std::set<size_t, decltype(is_before)> seen(is_before);
  const auto add = [&](std::vector<Step> steps) {
    for (Step& step : steps) {
      if (step.fault) {
        if (std::ranges::count(found.faults, step.fault->kind, &Fault::kind) > 0) continue;
        found.faults.push_back(*step.fault);
        continue;
      }
      const size_t index = found.states.size();
      found.states.push_back(std::move(step.next));
      if (index < max_states && seen.insert(index).second) continue;
      if (index >= max_states && !seen.contains(index)) found.is_complete = false;
      found.states.pop_back();
    }
  };
  add(simulator.Starts());
  for (size_t i = 0; i < found.states.size() && found.is_complete; ++i) {
    add(simulator.Successors(found.states[i]));
  }
  return found;
}

}  // namespace lockstep::statechart
