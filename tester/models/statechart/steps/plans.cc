// The half of Actions that is about leaving and entering states.
#include <ranges>
#include <utility>

#include "tester/models/statechart/core/tree.h"
#include "tester/models/statechart/steps/actions.h"

namespace lockstep::statechart::steps {
namespace {

bool CanTerminate(const PlanItem& item) {
  return AnyItem({&item, 1},
                 [](const PlanItem& it) { return it.kind == PlanItem::Kind::kTerminate; });
}

}  // namespace

Term Actions::AreSourcesActive(int compound) const {
  return All(Map(hierarchy_.compounds[compound].sources,
                 [&](int source) { return layout_.IsActive(object_, source); }));
}

std::string Actions::WordsFor(int compound) const {
  const Compound& facts = hierarchy_.compounds[compound];
  const std::vector<int>& targets = chart_.transitions[facts.segments.back()].targets;
  return chart_.vertices[facts.sources[0]].label +
         (targets.empty() ? " internal" : " to " + chart_.vertices[targets[0]].label);
}

int Actions::PendingCell(int compound) {
  const auto [known, is_new] = pending_cells_.try_emplace(compound);
  if (is_new) known->second = Scratch("enabled", WordsFor(compound));
  return known->second;
}

Block Actions::UnlessTerminated(Block block) const {
  return can_terminate_ ? If(layout_.IsIn(object_, Lifecycle::kRunning), std::move(block)) : block;
}

Block Actions::Run(const TransitionPlan& plan, std::vector<int> active) {
  Block block;
  bool may_have_terminated = false;
  for (const PlanItem& item : plan) {
    Block code = Run(item, active);
    block += may_have_terminated ? UnlessTerminated(std::move(code)) : std::move(code);
    may_have_terminated = may_have_terminated || CanTerminate(item);
  }
  return block;
}

Block Actions::Run(const PlanItem& item, std::vector<int>& active) {
  const int index = item.index;
  Block block;
  std::vector<Option> options;
  switch (item.kind) {
    case PlanItem::Kind::kLeave:
      block = Leave(index, active);
      for (int& state : active) {
        if (IsInRegion(chart_, state, index)) state = chart_.regions[index].state;
      }
      std::erase(active, kNone);
      for (const int dropped : item.drops) block += Set(PendingCell(dropped), 0);
      return block;
    case PlanItem::Kind::kEffect:
      return Effect(index);
    case PlanItem::Kind::kEnter:
      return Enter(index);
    case PlanItem::Kind::kAnyOrder:
      active.clear();
      for (const Branch& branch : item.branches) {
        Block code = Run(branch.plan);
        options.push_back(
            {Number(1), CanTerminate(item) ? UnlessTerminated(std::move(code)) : code});
      }
      return builder_.InAnyOrder(std::move(options));
    case PlanItem::Kind::kChoose:
      return Choice(item, std::exchange(active, {}));
    case PlanItem::Kind::kRecall:
      for (const Branch& branch : item.branches) {
        options.push_back({Is(cells_.memories[index], layout_.Code(object_, branch.state)),
                           Run(branch.plan, active)});
      }
      active.clear();
      return Switch(std::move(options));
    case PlanItem::Kind::kTerminate:
      for (const int region : cells_.regions) block += Set(region, 0);
      return std::move(block) + Finish();
  }
  return block;
}

Block Actions::Choice(const PlanItem& item, const std::vector<int>& active) {
  const Vertex& choice = chart_.vertices[item.index];
  Needs needs;
  for (const Branch& branch : item.branches) {
    for (const int free_guard : FreeGuardsOf(branch.guard)) needs[free_guard] = {Number(1)};
  }
  Block block = Draw(needs, Draws::kChoices);
  std::vector<Option> options;
  for (const Branch& branch : item.branches) {
    const CheckedTerm guard = Guard(branch.guard, Draws::kChoices);
    block += Check(guard, choice.place);
    options.push_back({guard.term, Forget(needs, Draws::kChoices) + Run(branch.plan, active)});
  }
  return std::move(block) + Choose(std::move(options), Fail(FaultSite::Kind::kStuckStep,
                                                            choice.place, "finds no true guard at ",
                                                            DescribeVertex(chart_, item.index)));
}

Block Actions::Effect(int transition) {
  return Tell(Note::Kind::kTransition, transition) +
         Run(chart_.transitions[transition].effect.statements);
}

Block Actions::Enter(int state) {
  if (entries_.contains(state)) return entries_[state];
  const Vertex& vertex = chart_.vertices[state];
  Block block = Set(cells_.regions[vertex.region], layout_.Code(object_, state)) +
                Tell(Note::Kind::kEnter, state);
  for (const int timer : hierarchy_.states[state].timers) {
    block += Do(Operation::Kind::kStartTimer, cells_.timers[timer]);
  }
  block += Run(vertex.entry.statements);
  block += Run(vertex.activity.statements);
  if (vertex.regions.empty() && cells_.completed.contains(state)) {
    block += Set(cells_.completed.at(state), 1);
  }
  if (vertex.kind == Vertex::Kind::kFinal && cells_.completed.contains(vertex.parent)) {
    std::vector<int> others = chart_.vertices[vertex.parent].regions;
    std::erase(others, vertex.region);
    block += If(layout_.IsFinal(object_, others), Set(cells_.completed.at(vertex.parent), 1));
  }
  return entries_[state] = Wrap("enter", vertex.label, std::move(block));
}

// All of leaving a state but what changes its own region.
Block Actions::Exit(int state) {
  if (exits_.contains(state)) return exits_[state];
  const Vertex& vertex = chart_.vertices[state];
  Block block;
  for (size_t i = 0; i < hierarchy_.memories.size(); ++i) {
    const Memory& memory = hierarchy_.memories[i];
    if (memory.saved_by != state) continue;
    block += Set(cells_.memories[i], Read(cells_.regions[memory.region]));
  }
  std::vector<Option> acting;
  for (const int region : std::views::reverse(vertex.regions)) {
    if (chart_.semantics == Chart::Semantics::kUml && hierarchy_.automata[region].exit_acts) {
      acting.push_back({Number(1), Leave(region, {})});
    } else {
      block += Leave(region, {});
    }
  }
  block += builder_.InAnyOrder(std::move(acting));
  block += Run(vertex.exit.statements);
  for (const int timer : hierarchy_.states[state].timers) {
    block += Do(Operation::Kind::kStopTimer, cells_.timers[timer]);
  }
  if (cells_.completed.contains(state)) block += Set(cells_.completed.at(state), 0);
  for (size_t i = 0; i < hierarchy_.watches.size(); ++i) {
    if (hierarchy_.watches[i].state == state) block += Set(cells_.changed[i], 0);
  }
  return exits_[state] = Wrap("exit", vertex.label, std::move(block));
}

Block Actions::Leave(int region, const std::vector<int>& active) {
  const auto leave_state = [&](int state) {
    Block block = Exit(state);
    for (size_t i = 0; i < hierarchy_.memories.size(); ++i) {
      const Memory& memory = hierarchy_.memories[i];
      if (memory.region != region || memory.saved_by != kNone) continue;
      const bool is_final = chart_.vertices[state].kind == Vertex::Kind::kFinal;
      block += Set(cells_.memories[i], is_final ? 0 : layout_.Code(object_, state));
    }
    return block;
  };
  const int cell = cells_.regions[region];
  for (const int inner : active) {
    const int state = AncestorIn(chart_, inner, region);
    if (state != kNone) return leave_state(state) + Set(cell, 0);
  }
  if (leavings_.contains(region)) return leavings_[region];
  std::vector<Option> options = Map(hierarchy_.automata[region].states, [&](int state) {
    return Option{layout_.IsActive(object_, state), leave_state(state)};
  });
  return leavings_[region] = builder_.Wrap("leave", builder_.program.cells[cell].name,
                                           Switch(std::move(options)) + Set(cell, 0));
}

Block Actions::Finish() {
  if (finish_) return *finish_;
  Block block = Tell(Note::Kind::kStop) + Set(cells_.phase, static_cast<int>(Lifecycle::kFinished));
  for (const auto* list : {&cells_.memories, &cells_.holding, &cells_.changed}) {
    for (const int cell : *list) block += Set(cell, 0);
  }
  for (const auto* map : {&cells_.completed, &cells_.deferred_counts}) {
    for (const auto& [key, cell] : *map) block += Set(cell, 0);
  }
  for (const int timer : cells_.timers) block += Do(Operation::Kind::kStopTimer, timer);
  for (const std::vector<int>& copies : cells_.delayed) block += Cancel(copies);
  for (const int fifo : {cells_.raised, cells_.deferred}) {
    if (fifo == kNone) continue;
    block += While(Less(Number(0), Length(fifo)), Pop(fifo, cells_.event)) + Set(cells_.event, 0);
  }
  return *(finish_ = Wrap("do", "finish", std::move(block)));
}

Block Actions::FinishIfFinal() {
  Term is_final = layout_.IsFinal(object_, chart_.top);
  return IsFalse(is_final) ? Block() : If(std::move(is_final), Finish());
}

}  // namespace lockstep::statechart::steps
