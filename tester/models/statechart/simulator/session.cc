#include "tester/models/statechart/simulator/session.h"

#include <algorithm>
#include <set>
#include <utility>

namespace lockstep::statechart {

std::vector<Value> ValuesOf(const Design& design, const SystemState& state) {
  std::vector<Value> values;
  for (int object = kNone; object < std::ssize(design.objects); ++object) {
    const bool is_shared = object == kNone;
    if (!is_shared && state.objects[object].phase == Phase::kDormant) continue;
    const int chart = is_shared ? kNone : design.objects[object].chart;
    for (int i = 0; i < std::ssize(design.variables); ++i) {
      if (design.variables[i].chart != chart) continue;
      values.push_back({object, i, (is_shared ? state.shared : state.objects[object].values)[i]});
    }
  }
  return values;
}

Session::Session(const Simulator& simulator, Chooser choose, uint64_t max_steps_in_turn)
    : simulator_(simulator),
      choose_(std::move(choose)),
      max_steps_in_turn_(max_steps_in_turn),
      state_(simulator.Unstarted()) {}

Turn Session::Start() {
  Turn turn;
  Take({}, turn);
  Settle(turn);
  return turn;
}

Turn Session::Send(int event) {
  Turn turn;
  Take({.kind = Cause::Kind::kInput, .index = event}, turn);
  Settle(turn);
  return turn;
}

Turn Session::Wait(vclock::Duration time) {
  Turn turn;
  while (time > vclock::Duration::zero() && !turn.ends_run()) {
    const vclock::Duration part = std::min(time, Simulator::NextDue(state_).value_or(time));
    Simulator::Pass(part, state_);
    time -= part;
    Settle(turn);
  }
  return turn;
}

std::vector<int> Session::AwaitedInputs() const {
  std::set<int> awaited;
  for (int object = 0; object < std::ssize(state_.objects); ++object) {
    const Hierarchy& hierarchy = simulator_.HierarchyOf(object);
    for (const int state : state_.objects[object].active) {
      if (state == kNone) continue;
      const StateFacts& facts = hierarchy.states[state];
      awaited.insert(facts.defers.begin(), facts.defers.end());
      for (const int compound : facts.compounds) {
        const std::vector<int>& events = hierarchy.compounds[compound].events;
        awaited.insert(events.begin(), events.end());
      }
    }
  }
  std::vector<int> inputs;
  for (const Cause& cause : simulator_.Causes(state_)) {
    if (cause.kind == Cause::Kind::kInput && awaited.contains(cause.index)) {
      inputs.push_back(cause.index);
    }
  }
  return inputs;
}

int Session::EventOf(const Cause& cause) const {
  if (cause.kind == Cause::Kind::kQueue) return state_.queues[cause.queue][cause.index].event;
  if (cause.object == kNone) return kNone;
  const ObjectState& self = state_.objects[cause.object];
  if (cause.kind == Cause::Kind::kReleased) return self.deferred[cause.index];
  if (cause.kind != Cause::Kind::kDelayed) return kNone;
  return simulator_.ChartOf(cause.object).delayed_sends[self.delayed[cause.index].index].event;
}

void Session::Take(const Cause& cause, Turn& turn) {
  Step step = simulator_.Take(state_, cause, choose_);
  std::vector<Value> changes = ValuesOf(simulator_.design(), step.next);
  std::erase_if(changes, [&](const Value& it) {
    const auto& before = it.object == kNone ? state_.shared : state_.objects[it.object].values;
    return before[it.variable] == it.value;
  });
  if (cause.kind != Cause::Kind::kInput) {
    turn.steps.push_back(
        {state_.now, cause, EventOf(cause), std::move(step.happenings), std::move(changes)});
  }
  turn.fault = std::move(step.fault);
  state_ = std::move(step.next);
  turn.has_too_many_sends =
      !turn.fault && std::ranges::any_of(state_.objects, [](const ObjectState& it) {
        return it.delayed.size() > kMaxPendingSends;
      });
}

void Session::Settle(Turn& turn) {
  while (!turn.ends_run()) {
    std::vector<Cause> causes = simulator_.Causes(state_);
    std::erase_if(causes, [](const Cause& it) { return it.kind == Cause::Kind::kInput; });
    if (causes.empty()) return;
    turn.has_too_many_steps = turn.steps.size() >= max_steps_in_turn_;
    if (turn.has_too_many_steps) return;
    Take(causes[causes.size() == 1 ? 0 : choose_(static_cast<int>(causes.size()))], turn);
  }
}

}  // namespace lockstep::statechart
