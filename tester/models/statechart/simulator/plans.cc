// What a transition does once it fires.
#include <algorithm>
#include <numeric>
#include <ranges>

#include "tester/models/statechart/core/tree.h"
#include "tester/models/statechart/simulator/execution.h"

namespace lockstep::statechart::stepping {

void Actor::Run(const PlanItem& item) {
  const std::vector<Branch>& branches = item.branches;
  switch (item.kind) {
    case PlanItem::Kind::kLeave:
      std::erase_if(to_fire_, [&](int compound) { return Has(item.drops, compound); });
      return Leave(item.index);
    case PlanItem::Kind::kEffect:
      return TakeArrow(item.index);
    case PlanItem::Kind::kEnter:
      return Enter(item.index);
    case PlanItem::Kind::kAnyOrder: {
      std::vector<int> all(branches.size());
      std::iota(all.begin(), all.end(), 0);
      return execution_.InAnyOrder(std::move(all), [&](int i) { Run(branches[i].plan); });
    }
    case PlanItem::Kind::kChoose:
      return ChooseBranch(item);
    case PlanItem::Kind::kRecall:
      return Run(std::ranges::find(branches, self_.memories[item.index], &Branch::state)->plan);
    case PlanItem::Kind::kTerminate:
      std::ranges::fill(self_.active, kNone);
      return Finish();
  }
}

void Actor::Leave(int region) {
  const int state = self_.active[region];
  if (state == kNone || IsStopped()) return;
  const Vertex& vertex = chart_.vertices[state];
  const std::vector<Memory>& memories = hierarchy_.memories;
  for (size_t i = 0; i < memories.size(); ++i) {
    if (memories[i].saved_by == state) self_.memories[i] = self_.active[memories[i].region];
  }
  if (chart_.semantics == Chart::Semantics::kScxml) {
    for (const int inner : std::views::reverse(vertex.regions)) Leave(inner);
  } else {
    std::vector<int> acting;
    for (const int inner : vertex.regions) {
      hierarchy_.automata[inner].exit_acts ? acting.push_back(inner) : Leave(inner);
    }
    execution_.InAnyOrder(std::move(acting), [&](int inner) { Leave(inner); });
  }
  Run(vertex.exit.statements);
  if (IsStopped()) return;
  Note(Occurrence::Kind::kLeft, state);
  self_.active[region] = kNone;
  std::erase_if(self_.timers,
                [&](const Countdown& it) { return hierarchy_.timers[it.index].state == state; });
  std::erase(self_.completed, state);
  std::erase_if(self_.changed, [&](int watch) { return hierarchy_.watches[watch].state == state; });
  for (size_t i = 0; i < memories.size(); ++i) {
    if (memories[i].region != region || memories[i].saved_by != kNone) continue;
    self_.memories[i] = vertex.kind == Vertex::Kind::kFinal ? kNone : state;
  }
}

void Actor::Enter(int state) {
  const Vertex& vertex = chart_.vertices[state];
  self_.active[vertex.region] = state;
  Note(Occurrence::Kind::kEntered, state);
  for (const int index : hierarchy_.states[state].timers) {
    const StateTimer& timer = hierarchy_.timers[index];
    vclock::Duration left{};
    if (simulator_.options().timed) {
      left = timer.is_absolute ? timer.time - step_.next.now : timer.time;
      if (timer.is_absolute && left <= vclock::Duration::zero()) continue;
    }
    InsertSorted(self_.timers, {index, left});
  }
  Run(vertex.entry.statements);
  Run(vertex.activity.statements);
  const int done = vertex.kind == Vertex::Kind::kFinal ? vertex.parent : state;
  if (done != kNone && hierarchy_.states[done].awaits_completion && IsComplete(done) &&
      !Has(self_.completed, done)) {
    InsertSorted(self_.completed, done);
  }
}

void Actor::TakeArrow(int transition) {
  Note(Occurrence::Kind::kTook, transition);
  Run(chart_.transitions[transition].effect.statements);
}

void Actor::ChooseBranch(const PlanItem& choice) {
  const std::string& place = chart_.vertices[choice.index].place;
  draws_.clear();
  std::vector<const Branch*> open;
  for (const Branch& branch : choice.branches) {
    if (!branch.guard || Value(*branch.guard, place) != 0) open.push_back(&branch);
  }
  if (!open.empty()) return Run(open[execution_.Choose(open.size())]->plan);
  Fail(FaultKind::kNoBranch, place, "is at ", DescribeVertex(chart_, choice.index),
       ", and no guard after it is true");
}

void Actor::Finish() {
  ObjectState finished = FreshObject(simulator_, object_);
  finished.phase = Lifecycle::kFinished;
  finished.queue = self_.queue;
  finished.active = std::move(self_.active);
  finished.values = std::move(self_.values);
  self_ = std::move(finished);
  Note(Occurrence::Kind::kFinished, kNone);
}

}  // namespace lockstep::statechart::stepping
