#include "tester/models/statechart/core/hierarchy.h"

#include <algorithm>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "tester/models/statechart/core/expressions.h"
#include "tester/models/statechart/core/names.h"
#include "tester/models/statechart/core/plan_builder.h"
#include "tester/models/statechart/core/tree.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/errors.h"

namespace lockstep::statechart {
namespace {

constexpr int kMaxConflicts = 2'000'000;

bool Meet(const std::vector<int>& one, const std::vector<int>& other) {
  return std::ranges::any_of(one,
                             [&](int item) { return std::ranges::binary_search(other, item); });
}

class HierarchyBuilder {
 public:
  explicit HierarchyBuilder(const Chart& chart) : chart_(chart) {}

  absl::StatusOr<Hierarchy> Build() && {
    AddAutomata();
    BuildPlans(chart_, hierarchy_, flaws_, [&](Compound compound) { Add(std::move(compound)); });
    AddConflicts();
    RETURN_IF_ERROR(flaws_.status());
    for (int i = 0; i < std::ssize(hierarchy_.compounds); ++i) {
      Compound& compound = hierarchy_.compounds[i];
      compound.is_free = compound.guard && Mentions(*compound.guard, Expression::Kind::kFree);
      AddDrops(i, compound.plan, /*follows_choice=*/false);
      for (const int source : compound.sources) {
        hierarchy_.states[source].compounds.push_back(i);
        hierarchy_.states[source].awaits_completion |= is_uml_ && compound.is_triggerless;
      }
      // An eventless transition can act in the step that starts an SCXML object.
      hierarchy_.start_acts |= !is_uml_ && compound.is_triggerless;
    }
    return std::move(hierarchy_);
  }

 private:
  void AddAutomata() {
    hierarchy_.automata.resize(chart_.regions.size());
    hierarchy_.states.resize(chart_.vertices.size());
    for (int i = 0; i < std::ssize(chart_.vertices); ++i) {
      const Vertex& vertex = chart_.vertices[i];
      if (!IsState(vertex)) continue;
      hierarchy_.automata[vertex.region].states.push_back(i);
      for (int above = i; !vertex.exit.statements.empty() && above != kNone;
           above = chart_.vertices[above].parent) {
        hierarchy_.automata[chart_.vertices[above].region].exit_acts = true;
      }
      std::vector<int>& defers = hierarchy_.states[i].defers;
      for (const Trigger& it : vertex.deferred) Extend(defers, it.events);
      SortUnique(defers);
    }
  }

  // Gives it its triggers.
  void Add(Compound compound) {
    const auto triggers = [](Compound& it) { return std::tie(it.events, it.timers, it.watches); };
    compound.is_triggerless = true;
    std::vector<Compound> guarded;  // Just one trigger each, and its own guard.
    for (const int segment : compound.segments) {
      const Transition& transition = chart_.transitions[segment];
      if (transition.triggers.empty()) continue;
      const bool is_from_state = IsState(chart_.vertices[transition.source]);
      const int state = is_from_state ? transition.source : compound.sources[0];
      Compound own = TriggersOf(transition.triggers, state);
      for (const Trigger& trigger : transition.triggers) {
        if (!trigger.guard) continue;
        guarded.push_back(TriggersOf({&trigger, 1}, state));
        guarded.back().guard = trigger.guard;
      }
      if (!std::exchange(compound.is_triggerless, false) && triggers(own) != triggers(compound)) {
        flaws_.Refuse(transition.place, DescribeTransition(chart_, segment),
                      " has another trigger than ",
                      DescribeTransition(chart_, compound.segments.front()),
                      ", although both are taken in one step");
      }
      triggers(compound) = triggers(own);
    }
    std::vector<Compound>& all = hierarchy_.compounds;
    if (guarded.empty()) return all.push_back(std::move(compound));
    for (const auto kind : {&Compound::events, &Compound::timers, &Compound::watches}) {
      for (const int one : compound.*kind) all.push_back(Narrowed(compound, kind, one, guarded));
    }
  }

  // The same for one trigger only, with the guards that it has in `guarded`.
  static Compound Narrowed(Compound compound, std::vector<int> Compound::* kind, int trigger,
                           const std::vector<Compound>& guarded) {
    compound.events = compound.timers = compound.watches = {};
    compound.*kind = {trigger};
    for (const Compound& one : guarded) {
      if (!Meet(compound.*kind, one.*kind)) continue;
      compound.guard =
          compound.guard ? Apply(Expression::Kind::kAnd, *compound.guard, *one.guard) : one.guard;
    }
    return compound;
  }

  // Equal times, or equal conditions, on the arrows from one state are one event.
  Compound TriggersOf(std::span<const Trigger> alternatives, int state) {
    Compound triggers;
    for (const Trigger& trigger : alternatives) {
      Extend(triggers.events, trigger.events);
      const bool is_absolute = trigger.kind == Trigger::Kind::kAt;
      if (is_absolute || trigger.kind == Trigger::Kind::kAfter) {
        triggers.timers.push_back(
            Intern(hierarchy_.timers, {state, is_absolute, trigger.time, TimerText(trigger)}));
        hierarchy_.states[state].timers.push_back(triggers.timers.back());
        SortUnique(hierarchy_.states[state].timers);
      } else if (trigger.kind == Trigger::Kind::kChange) {
        triggers.watches.push_back(
            Intern(hierarchy_.watches, {state, *trigger.condition, TriggerText(trigger)}));
      }
    }
    SortUnique(triggers.events);
    SortUnique(triggers.timers);
    SortUnique(triggers.watches);
    return triggers;
  }

  template <typename Item>
  static int Intern(std::vector<Item>& items, Item item) {
    for (int i = 0; i < std::ssize(items); ++i) {
      if (items[i].state == item.state && items[i].text == item.text) return i;
    }
    return Append(items, std::move(item));
  }

  // Whether some source of `one` and some source of `other` pass `test`.
  template <typename Test>
  static bool AnyPair(const Compound& one, const Compound& other, const Test& test) {
    return absl::c_any_of(one.sources, [&](int source) {
      return absl::c_any_of(other.sources, [&](int second) { return test(source, second); });
    });
  }

  bool IsDeeper(const Compound& one, const Compound& other) const {
    return AnyPair(one, other, [&](int a, int b) { return IsInside(chart_, a, b); });
  }

  bool CanBothBeEnabled(const Compound& one, const Compound& other) const {
    if (is_uml_) {
      const bool share_completion =
          one.is_triggerless && other.is_triggerless && AnyPair(one, other, std::equal_to<>());
      if (!share_completion && !Meet(one.events, other.events) && !Meet(one.timers, other.timers) &&
          !Meet(one.watches, other.watches)) {
        return false;
      }
    }
    return CanBeActiveTogether(chart_, one.sources, other.sources);
  }

  bool HasSourceIn(const Compound& compound, int region) const {
    return region != kNone && std::ranges::any_of(compound.sources, [&](int source) {
             return IsInRegion(chart_, source, region);
           });
  }

  bool Conflict(const Compound& one, const Compound& other) const {
    if (is_uml_) {
      return AnyPair(one, other, std::equal_to<>()) || IsDeeper(one, other) ||
             IsDeeper(other, one) || HasSourceIn(one, other.scope) || HasSourceIn(other, one.scope);
    }
    if (one.scope == kNone || other.scope == kNone) return false;
    return IsWithin(chart_, one.scope, other.scope) || IsWithin(chart_, other.scope, one.scope);
  }

  void AddConflicts() {
    std::vector<Compound>& compounds = hierarchy_.compounds;
    int count = 0;
    for (int i = 0; i < std::ssize(compounds) && flaws_.ok(); ++i) {
      for (int j = 0; j < i; ++j) {
        Compound& one = compounds[i];
        Compound& other = compounds[j];
        if (!CanBothBeEnabled(one, other) || !Conflict(one, other)) continue;
        one.conflicts.push_back(j);
        other.conflicts.push_back(i);
        if (IsDeeper(one, other) && !IsDeeper(other, one)) other.beaten_by.push_back(i);
        if (IsDeeper(other, one) && !IsDeeper(one, other)) one.beaten_by.push_back(j);
        if (++count != kMaxConflicts) continue;
        flaws_.Refuse(chart_.place, "more than ", kMaxConflicts,
                      " pairs of transitions conflict in '", chart_.name, "'");
      }
    }
  }

  // A branch of a choice can leave the sources of transitions that did not conflict before it.
  void AddDrops(int owner, TransitionPlan& plan, bool follows_choice) {
    const Compound& compound = hierarchy_.compounds[owner];
    for (PlanItem& item : plan) {
      for (Branch& branch : item.branches) {
        AddDrops(owner, branch.plan, follows_choice || item.kind == PlanItem::Kind::kChoose);
      }
      if (item.kind != PlanItem::Kind::kLeave || !follows_choice) continue;
      for (int i = 0; i < std::ssize(hierarchy_.compounds); ++i) {
        const Compound& other = hierarchy_.compounds[i];
        if (i != owner && HasSourceIn(other, item.index) && CanBothBeEnabled(compound, other) &&
            !Conflict(compound, other)) {
          item.drops.push_back(i);
        }
      }
    }
  }

  const Chart& chart_;
  const bool is_uml_ = !chart_.is_scxml();
  Hierarchy hierarchy_;
  Flaws flaws_{hierarchy_.warnings};
};

}  // namespace

std::string TimerText(const Trigger& trigger) {
  return absl::StrCat(
      trigger.kind == Trigger::Kind::kAt ? "at(" : "after(",
      trigger.variable == kNone ? vclock::FormatDuration(trigger.time) : trigger.text.text, ")");
}

absl::StatusOr<std::vector<Hierarchy>> BuildHierarchies(const Design& design) {
  std::vector<Hierarchy> hierarchies;
  for (const Chart& chart : design.charts) {
    ASSIGN_OR_RETURN(hierarchies.emplace_back(), HierarchyBuilder(chart).Build());
  }
  return hierarchies;
}

}  // namespace lockstep::statechart
