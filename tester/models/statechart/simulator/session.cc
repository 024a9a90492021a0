#include "tester/models/statechart/simulator/session.h"

#include <algorithm>
#include <set>
#include <utility>

namespace lockstep::statechart {

std::vector<VariableValue> ValuesOf(const Design& design, const SystemState& state) {
  std::vector<VariableValue> values;
  for (int object = kNone; object < std::ssize(design.objects); ++object) {
    const bool is_shared = object == kNone;
    if (!is_shared && state.objects[object].phase == Lifecycle::kDormant) continue;
    const int chart = is_shared ? kNone : design.objects[object].chart;
    for (int i = 0; i < std::ssize(design.variables); ++i) {
      if (design.variables[i].chart != chart) continue;
      values.push_back({object, i, (is_shared ? state.shared : state.objects[object].values)[i]});
    }
  }
  return values;
}

Turn Session::Begin(const Stimulus& stimulus) {
  Turn turn;
  Take(stimulus, turn);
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
  for (const Stimulus& stimulus : simulator_.Stimuli(state_)) {
    if (stimulus.kind == Stimulus::Kind::kInput && awaited.contains(stimulus.index)) {
      inputs.push_back(stimulus.index);
    }
  }
  return inputs;
}

void Session::Take(const Stimulus& stimulus, Turn& turn) {
  TakenStep step = simulator_.Take(state_, stimulus, choose_);
  std::vector<VariableValue> changes = ValuesOf(simulator_.design(), step.next);
  std::erase_if(changes, [&](const VariableValue& it) {
    const auto& before = it.object == kNone ? state_.shared : state_.objects[it.object].values;
    return before[it.variable] == it.value;
  });
  if (stimulus.kind != Stimulus::Kind::kInput) {
    turn.steps.push_back({state_.now, stimulus, std::move(step.occurrences), std::move(changes)});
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
    std::vector<Stimulus> stimuli = simulator_.Stimuli(state_);
    std::erase_if(stimuli, [](const Stimulus& it) { return it.kind == Stimulus::Kind::kInput; });
    if (stimuli.empty()) return;
    turn.has_too_many_steps = turn.steps.size() >= max_steps_in_turn_;
    if (turn.has_too_many_steps) return;
    Take(stimuli[stimuli.size() == 1 ? 0 : choose_(static_cast<int>(stimuli.size()))], turn);
  }
}

}  // namespace lockstep::statechart
