// Which transitions fire, in UML and in SCXML.
#include <algorithm>
#include <ranges>

#include "tester/models/statechart/simulator/execution.h"

namespace lockstep::statechart::stepping {

void Actor::Start() {
  Run(hierarchy_.start);
  FinishIfFinal();
  if (chart_.semantics == Chart::Semantics::kScxml) Macrostep(kNone);
}

void Actor::FinishIfFinal() {
  if (!IsStopped() && IsComplete(kNone)) Finish();
}

bool Actor::GuardHolds(const Compound& compound) {
  const std::string& place = chart_.transitions[compound.segments.front()].place;
  return !compound.guard || Value(*compound.guard, place) != 0;
}

void Actor::ReactTo(int event, bool is_addressed) {
  const auto is_ready = [&](const Compound& compound) { return IsReady(compound, event); };
  if (chart_.semantics == Chart::Semantics::kScxml ? Macrostep(event) : Fire(is_ready)) return;
  if (IsStopped()) return;
  if (!Defers(event)) {
    if (is_addressed) Note(Occurrence::Kind::kIgnored, event);
  } else if (HasFullDeferredList()) {
    Fail(FaultKind::kDeferredOverflow, chart_.place, "cannot defer '", design_.events[event].name,
         "', since its deferred events fill a queue of size ", self_.deferred.size());
  } else {
    self_.deferred.push_back(event);
    Note(Occurrence::Kind::kDeferred, event);
  }
}

void Actor::Take(const Stimulus& stimulus) {
  const int index = stimulus.index;
  switch (stimulus.kind) {
    case Stimulus::Kind::kCreated:
      self_.phase = Lifecycle::kRunning;
      return Start();
    case Stimulus::Kind::kCompletion:
      std::erase(self_.completed, index);
      Fire([&](const Compound& it) {
        return it.is_triggerless && std::ranges::count(it.sources, index) > 0 &&
               AreSourcesActive(it) &&
               std::ranges::all_of(it.sources, [&](int source) { return IsComplete(source); });
      });
      return;
    case Stimulus::Kind::kChange:
      std::erase(self_.changed, index);
      Fire([&](const Compound& it) { return Has(it.watches, index) && AreSourcesActive(it); });
      return;
    case Stimulus::Kind::kTimer:
      std::erase_if(self_.timers, [&](const Countdown& it) { return it.index == index; });
      Fire([&](const Compound& it) { return Has(it.timers, index) && AreSourcesActive(it); });
      return;
    case Stimulus::Kind::kReleased:
      self_.deferred.erase(self_.deferred.begin() + index);
      return ReactTo(stimulus.event, /*is_addressed=*/true);
    default:
      return DoDelayed(index);
  }
}

// A UML reaction. Returns whether any transition was enabled.
bool Actor::Fire(absl::FunctionRef<bool(const Compound&)> is_ready) {
  std::vector<int> enabled;
  for (int i = 0; i < std::ssize(hierarchy_.compounds); ++i) {
    const Compound& compound = hierarchy_.compounds[i];
    if (is_ready(compound) && GuardHolds(compound)) enabled.push_back(i);
  }
  const auto is_enabled = [&](int other) { return Has(enabled, other); };
  for (const int i : enabled) {
    if (std::ranges::none_of(hierarchy_.compounds[i].beaten_by, is_enabled)) to_fire_.push_back(i);
  }
  while (!to_fire_.empty() && !IsStopped()) {
    const int picked = to_fire_[execution_.Choose(to_fire_.size())];
    const Compound& compound = hierarchy_.compounds[picked];
    std::erase_if(to_fire_, [&](int i) { return i == picked || Has(compound.conflicts, i); });
    Run(compound.plan);
  }
  FinishIfFinal();
  return !enabled.empty();
}

// `event` is kNone at the start. Returns whether any transition fired.
bool Actor::Macrostep(int event) {
  bool has_fired = false;
  for (int count = 0; !IsStopped();) {
    const bool fires = Microstep(event);
    has_fired |= fires;
    if (fires || event != kNone) {
      event = kNone;
      if (++count <= kMaxMicrosteps) continue;
      Fail(FaultKind::kEndlessStep, chart_.place, "has not settled after ", kMaxMicrosteps,
           " microsteps");
    }
    if (raised_.empty()) break;
    event = raised_.front();
    raised_.pop_front();
  }
  return has_fired;
}

std::vector<int> Actor::Select(int event) {
  const auto is_enabled = [&](int index) {
    const Compound& compound = hierarchy_.compounds[index];
    return (event == kNone ? compound.is_triggerless : Has(compound.events, event)) &&
           GuardHolds(compound);
  };
  std::vector<int> selected;
  for (const int leaf : simulator_.ActiveLeaves(step_.next, object_)) {
    for (int state = leaf; state != kNone; state = chart_.vertices[state].parent) {
      const std::vector<int>& own = hierarchy_.states[state].compounds;
      const auto first = std::ranges::find_if(own, is_enabled);
      if (first == own.end()) continue;
      if (std::ranges::count(selected, *first) == 0) selected.push_back(*first);
      break;
    }
  }
  return selected;
}

bool Actor::Microstep(int event) {
  const std::vector<Compound>& compounds = hierarchy_.compounds;
  draws_.clear();
  std::vector<int> kept;
  for (const int newcomer : Select(event)) {
    const auto conflicts = [&](int other) { return Has(compounds[newcomer].conflicts, other); };
    const auto wins = [&](int other) {
      return conflicts(other) && !Has(compounds[other].beaten_by, newcomer);
    };
    if (std::ranges::any_of(kept, wins)) continue;
    std::erase_if(kept, conflicts);
    kept.push_back(newcomer);
  }
  for (const int i : std::views::reverse(kept)) {
    if (compounds[i].scope != kNone) Leave(compounds[i].scope);
  }
  for (const int i : kept) TakeArrow(compounds[i].segments.front());
  for (const int i : kept) Run(compounds[i].plan);
  FinishIfFinal();
  return !kept.empty();
}

void Actor::UpdateWatches(bool has_just_started) {
  if (IsStopped()) return;
  std::vector<int> holding;
  for (int i = 0; i < std::ssize(hierarchy_.watches); ++i) {
    const Watch& watch = hierarchy_.watches[i];
    if (Value(watch.condition, chart_.vertices[watch.state].place) == 0) continue;
    holding.push_back(i);
    if (has_just_started || Has(self_.holding, i) || Has(self_.changed, i)) continue;
    if (IsActive(watch.state)) InsertSorted(self_.changed, i);
  }
  self_.holding = std::move(holding);
}

}  // namespace lockstep::statechart::stepping
