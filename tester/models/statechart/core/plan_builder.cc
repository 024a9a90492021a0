#include "tester/models/statechart/core/plan_builder.h"

#include <algorithm>
#include <iterator>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "tester/models/statechart/core/expressions.h"
#include "tester/models/statechart/core/names.h"
#include "tester/models/statechart/core/tree.h"

namespace lockstep::statechart {
namespace {

using Do = PlanItem::Kind;

bool AreAllOrthogonal(const Chart& chart, const std::vector<int>& vertices) {
  for (size_t i = 0; i < vertices.size(); ++i) {
    for (size_t j = 0; j < i; ++j) {
      if (!AreOrthogonal(chart, vertices[i], vertices[j])) return false;
    }
  }
  return true;
}

void Append(TransitionPlan& tail, TransitionPlan& plan) {
  std::ranges::move(tail, std::back_inserter(plan));
}

}  // namespace

PlanBuilder::PlanBuilder(const Chart& chart, const Arrows& arrows, Hierarchy& hierarchy)
    : chart_(chart),
      arrows_(arrows),
      hierarchy_(hierarchy),
      is_uml_(chart.semantics == Chart::Semantics::kUml) {}

void PlanBuilder::Fail(const std::string& place, const std::string& message) {
  status_.Update(ErrorAt(place, message));
}

void PlanBuilder::FailAt(int transition, const std::string& flaw) {
  Fail(chart_.transitions[transition].place, DescribeTransition(chart_, transition) + " " + flaw);
}

void PlanBuilder::WarnOnce(const std::string& place, const std::string& message) {
  const std::string warning = WarningAt(place, message);
  if (warned_.insert(warning).second) hierarchy_.warnings.push_back(warning);
}

PlanItem PlanBuilder::Make(Do kind, int index) {
  if (++items_ == kMaxPlanItems) {
    Fail(chart_.place, absl::StrCat("the transitions of '", chart_.name, "' unfold into more than ",
                                    kMaxPlanItems, " exits, effects and entries"));
  }
  return {.kind = kind, .index = index};
}

bool PlanBuilder::Joins(int vertex) const {
  const Vertex::Kind kind = chart_.vertices[vertex].kind;
  if (kind != Vertex::Kind::kExitPoint) return kind == Vertex::Kind::kJoin;
  std::vector<int> sources;
  for (const int arrow : arrows_.to[vertex]) {
    const Transition& transition = chart_.transitions[arrow];
    if (!transition.triggers.empty() || !IsState(chart_.vertices[transition.source])) return false;
    sources.push_back(transition.source);
  }
  return sources.size() > 1 && AreAllOrthogonal(chart_, sources);
}

bool PlanBuilder::Forks(int vertex) const {
  const Vertex::Kind kind = chart_.vertices[vertex].kind;
  if (kind != Vertex::Kind::kEntryPoint) return kind == Vertex::Kind::kFork;
  return arrows_.from[vertex].size() > 1 && AreAllOrthogonal(chart_, TargetsBeyond(vertex));
}

std::vector<int> PlanBuilder::TargetsBeyond(int vertex) const {
  std::vector<int> targets;
  for (const int arrow : arrows_.from[vertex]) targets.push_back(TargetOf(arrow));
  return targets;
}

std::vector<Way> PlanBuilder::WaysAlong(int transition) {
  if (!status_.ok()) return {};
  const Transition& it = chart_.transitions[transition];
  const int target = it.targets.empty() ? it.source : it.targets.front();
  const Vertex::Kind kind = chart_.vertices[target].kind;
  if (Joins(target)) FailAt(transition, "must start at a state, since it ends at a join");
  const bool passes = kind == Vertex::Kind::kJunction || kind == Vertex::Kind::kEntryPoint ||
                      kind == Vertex::Kind::kExitPoint;
  if (!passes || Forks(target) || arrows_.from[target].empty()) {
    if (++ways_ == kMaxWays) {
      Fail(chart_.place, absl::StrCat("there are more than ", kMaxWays,
                                      " ways through the pseudostates of '", chart_.name, "'"));
    }
    return {{transition}};
  }
  std::vector<Way> ways;
  for (const int next : arrows_.from[target]) {
    for (Way& way : WaysAlong(next)) {
      way.insert(way.begin(), transition);
      ways.push_back(std::move(way));
    }
  }
  return ways;
}

std::optional<Expression> PlanBuilder::GuardOf(const std::vector<int>& transitions) const {
  std::vector<Expression> parts;
  for (const int transition : transitions) {
    const std::optional<Expression>& condition = chart_.transitions[transition].guard.condition;
    if (condition) parts.push_back(*condition);
  }
  if (parts.empty()) return std::nullopt;
  return Join(Expression::Kind::kAnd, std::move(parts));
}

bool PlanBuilder::Acts(const TransitionPlan& plan) const {
  return std::ranges::any_of(plan, [&](const PlanItem& item) {
    switch (item.kind) {
      case Do::kLeave:
        return hierarchy_.automata[item.index].exit_acts;
      case Do::kEffect:
        return !chart_.transitions[item.index].effect.statements.empty();
      case Do::kEnter:
        return !chart_.vertices[item.index].entry.statements.empty() ||
               !chart_.vertices[item.index].activity.statements.empty();
      case Do::kRecall:
        return std::ranges::any_of(item.branches,
                                   [&](const Branch& branch) { return Acts(branch.plan); });
      default:
        return true;
    }
  });
}

// Parts that do nothing visible go first, which saves orders that nobody could tell apart.
void PlanBuilder::AnyOrder(std::vector<TransitionPlan> parts, TransitionPlan& plan) {
  std::vector<Branch> acting;
  for (TransitionPlan& part : parts) {
    if (is_uml_ && parts.size() > 1 && Acts(part)) {
      acting.push_back({.plan = std::move(part)});
    } else {
      Append(part, plan);
    }
  }
  if (acting.size() == 1) Append(acting.front().plan, plan);
  if (acting.size() <= 1) return;
  plan.push_back(Make(Do::kAnyOrder, kNone));
  plan.back().branches = std::move(acting);
}

void PlanBuilder::Effects(const std::vector<int>& transitions, TransitionPlan& plan) {
  std::vector<TransitionPlan> parts;
  for (const int transition : transitions) parts.push_back({Make(Do::kEffect, transition)});
  AnyOrder(std::move(parts), plan);
}

// The innermost region with all of them in it, or kNone.
int PlanBuilder::CommonRegion(const std::vector<int>& vertices) const {
  for (int above = vertices.front(); above != kNone; above = chart_.vertices[above].parent) {
    const int region = chart_.vertices[above].region;
    if (region != kNone &&
        std::ranges::all_of(vertices, [&](int it) { return IsInRegion(chart_, it, region); })) {
      return region;
    }
  }
  return kNone;
}

// The region whose state a UML arrow leaves, or kNone if it leaves none.
int PlanBuilder::ScopeOf(int transition, const std::vector<int>& sources) {
  const Transition& it = chart_.transitions[transition];
  if (it.targets.empty()) return kNone;
  const int source = sources.front();
  const Vertex& from = chart_.vertices[source];
  const Vertex& to = chart_.vertices[it.targets.front()];
  std::vector<int> ends =
      to.kind == Vertex::Kind::kFork ? TargetsBeyond(it.targets.front()) : it.targets;
  const auto all_inside = [&](const std::vector<int>& vertices, int state) {
    return std::ranges::all_of(vertices, [&](int end) { return IsInside(chart_, end, state); });
  };
  if (to.kind == Vertex::Kind::kExitPoint) {
    if (source == to.parent ||
        (from.kind == Vertex::Kind::kEntryPoint && from.parent == to.parent)) {
      return kNone;
    }
    if (!all_inside(sources, to.parent)) FailAt(transition, "reaches an exit point from outside");
    for (const int region : chart_.vertices[to.parent].regions) {
      if (sources.size() == 1 && IsInRegion(chart_, source, region)) return region;
    }
    return chart_.vertices[to.parent].region;
  }
  if (from.kind == Vertex::Kind::kEntryPoint && all_inside(ends, from.parent)) return kNone;
  if (it.kind == Transition::Kind::kLocal && sources.size() == 1 &&
      from.kind == Vertex::Kind::kState) {
    if (ends == sources) return kNone;
    const int common = CommonRegion(ends);
    for (const int region : from.regions) {
      const int owner = common == kNone ? kNone : chart_.regions[common].vertices.front();
      if (owner != kNone && IsInRegion(chart_, owner, region)) return region;
    }
  }
  if (sources.size() == 1 && ends.size() == 1 && AreOrthogonal(chart_, source, ends.front())) {
    FailAt(transition, "goes from one region of a state to another, which UML does not allow");
  }
  ends.insert(ends.end(), sources.begin(), sources.end());
  const int region = CommonRegion(ends);
  if (region == kNone) FailAt(transition, "crosses between the regions at the top of the chart");
  return region;
}

void PlanBuilder::Vacate(int region, int transition, Progress& progress, TransitionPlan& plan) {
  if (region == kNone) return;
  const int inhabitant = chart_.regions[region].vertices.front();
  if (progress.vacated == kNone || !IsInRegion(chart_, inhabitant, progress.vacated)) {
    if (progress.is_confined) FailAt(transition, "leaves the region that is being entered");
    progress = {.vacated = region};
    return plan.push_back(Make(Do::kLeave, region));
  }
  const auto occupant = std::ranges::find(progress.entered, region,
                                          [&](int state) { return chart_.vertices[state].region; });
  if (occupant == progress.entered.end()) return;
  progress.entered.erase(occupant, progress.entered.end());
  plan.push_back(Make(Do::kLeave, region));
}

void PlanBuilder::EnterDownTo(int state, Progress& progress, TransitionPlan& plan) {
  if (state == kNone || !IsInRegion(chart_, state, progress.vacated) ||
      absl::c_linear_search(progress.entered, state)) {
    return;
  }
  EnterDownTo(chart_.vertices[state].parent, progress, plan);
  progress.entered.push_back(state);
  plan.push_back(Make(Do::kEnter, state));
}

void PlanBuilder::Follow(std::vector<int> sources, std::vector<int> joined, const Way& way,
                         Progress& progress, TransitionPlan& plan) {
  int end = kNone;
  for (const int transition : way) {
    Vacate(ScopeOf(transition, sources), transition, progress, plan);
    if (!status_.ok()) return;
    Effects(std::exchange(joined, {}), plan);
    plan.push_back(Make(Do::kEffect, transition));
    if (chart_.transitions[transition].targets.empty()) return;
    end = TargetOf(transition);
    const Vertex& vertex = chart_.vertices[end];
    if (vertex.kind == Vertex::Kind::kTerminate) return plan.push_back(Make(Do::kTerminate, end));
    const bool is_on_the_way =
        !IsState(vertex) && !IsHistory(vertex) && vertex.kind != Vertex::Kind::kFork;
    const bool is_way_out = vertex.kind == Vertex::Kind::kExitPoint;
    if (is_on_the_way && !is_way_out) EnterDownTo(vertex.parent, progress, plan);
    sources = {end};
  }
  if (progress.vacated == kNone) return;
  const Vertex& vertex = chart_.vertices[end];
  if (vertex.kind == Vertex::Kind::kChoice) return Branches(end, progress, plan);
  std::vector<int> targets = {vertex.kind == Vertex::Kind::kEntryPoint ? vertex.parent : end};
  if (Forks(end)) {
    targets = TargetsBeyond(end);
    if (!AreAllOrthogonal(chart_, targets)) {
      Fail(vertex.place, DescribeVertex(chart_, end) + " has two targets in one region");
    }
    for (const int arrow : arrows_.from[end]) {
      const Transition& it = chart_.transitions[arrow];
      const Vertex& target = chart_.vertices[TargetOf(arrow)];
      if (!it.triggers.empty() || it.guard.condition || !(IsState(target) || IsHistory(target))) {
        FailAt(arrow, "leaves a fork, so it must end at a state and have no trigger or guard");
      }
    }
    Effects(arrows_.from[end], plan);
  }
  EnterRegion(progress.vacated, targets, progress.entered, plan);
}

// All ways on from a choice, an initial state or a history.
void PlanBuilder::Branches(int vertex, const Progress& progress, TransitionPlan& plan) {
  PlanItem choice = Make(Do::kChoose, vertex);
  for (const int first : arrows_.from[vertex]) {
    for (const Way& way : WaysAlong(first)) {
      for (const int transition : way) {
        const Transition& it = chart_.transitions[transition];
        if (it.triggers.empty()) continue;
        if (chart_.vertices[it.source].kind == Vertex::Kind::kInitial) {
          WarnOnce(it.place, DescribeTransition(chart_, transition) +
                                 " is taken at once, so its trigger is ignored");
        } else {
          FailAt(transition,
                 "cannot have a trigger, since it follows " + DescribeVertex(chart_, vertex));
        }
      }
      Branch& branch = choice.branches.emplace_back(Branch{.guard = GuardOf(way)});
      Progress own = progress;
      Follow({vertex}, {}, way, own, branch.plan);
    }
  }
  const bool is_choice = chart_.vertices[vertex].kind == Vertex::Kind::kChoice;
  if (!is_choice && choice.branches.size() == 1 && !choice.branches.front().guard) {
    --ways_;
    return Append(choice.branches.front().plan, plan);
  }
  plan.push_back(std::move(choice));
}

void PlanBuilder::PlanUml(const std::vector<int>& joined, const Way& way, Compound& compound) {
  if (!AreAllOrthogonal(chart_, compound.sources)) {
    const int join = chart_.transitions[way.front()].source;
    return Fail(chart_.vertices[join].place,
                DescribeVertex(chart_, join) + " has two sources in one region");
  }
  Progress progress;
  Follow(compound.sources, joined, way, progress, compound.plan);
  compound.scope = progress.vacated;
}

void PlanBuilder::PlanScxml(int transition, Compound& compound) {
  const Transition& it = chart_.transitions[transition];
  if (it.targets.empty()) return;
  int domain = it.kind == Transition::Kind::kLocal ? it.source : chart_.vertices[it.source].parent;
  for (; domain != kNone; domain = chart_.vertices[domain].parent) {
    const auto is_inside = [&](int target) { return IsInside(chart_, target, domain); };
    if (!chart_.vertices[domain].is_parallel && std::ranges::all_of(it.targets, is_inside)) break;
  }
  compound.scope = domain == kNone ? chart_.top.front() : chart_.vertices[domain].regions.front();
  EnterRegion(compound.scope, it.targets, {}, compound.plan);
}

TransitionPlan PlanBuilder::Start() {
  std::vector<TransitionPlan> parts;
  for (const int region : chart_.top) EnterByDefault(region, parts.emplace_back());
  TransitionPlan plan;
  AnyOrder(std::move(parts), plan);
  return plan;
}

void PlanBuilder::EnterRegion(int region, const std::vector<int>& targets,
                              const std::vector<int>& entered, TransitionPlan& plan) {
  if (!status_.ok()) return;
  for (const int target : targets) {
    const int vertex = AncestorIn(chart_, target, region);
    if (vertex == kNone) continue;
    if (IsHistory(chart_.vertices[vertex])) return Recall(vertex, plan);
    if (!absl::c_linear_search(entered, vertex)) plan.push_back(Make(Do::kEnter, vertex));
    return EnterInside(vertex, targets, entered, plan);
  }
  EnterByDefault(region, plan);
}

void PlanBuilder::EnterInside(int state, const std::vector<int>& targets,
                              const std::vector<int>& entered, TransitionPlan& plan) {
  for (const int target : targets) {
    const Vertex& vertex = chart_.vertices[target];
    if (vertex.parent == state && vertex.region == kNone) return Recall(target, plan);
  }
  std::vector<TransitionPlan> parts;
  for (const int region : chart_.vertices[state].regions) {
    EnterRegion(region, targets, entered, parts.emplace_back());
  }
  AnyOrder(std::move(parts), plan);
}

void PlanBuilder::EnterByDefault(int region, TransitionPlan& plan) {
  const int initial = InitialOf(chart_, region);
  if (initial != kNone) return TakeDefault(initial, plan);
  const Region& it = chart_.regions[region];
  if (it.state == kNone) {
    return Fail(chart_.place,
                absl::StrCat("the chart '", chart_.name, "' has no initial state",
                             chart_.top.size() > 1 ? " in one of its regions" : "",
                             R"(; draw one, or put initial = ["STATE"] in a system file)"));
  }
  const Vertex& owner = chart_.vertices[it.state];
  if (owner.is_parallel) return EnterRegion(region, {it.vertices.front()}, {}, plan);
  WarnOnce(owner.place,
           absl::StrCat(DescribeVertex(chart_, it.state), " can be entered with no target in ",
                        it.name.empty() ? "a region" : "its region " + Excerpt(it.name),
                        " that has no initial state; that region then stays inactive"));
}

// Takes the transition of an initial state or a history.
void PlanBuilder::TakeDefault(int vertex, TransitionPlan& plan) {
  const Vertex& it = chart_.vertices[vertex];
  if (!status_.ok()) return;
  if (!open_defaults_.insert(vertex).second) {
    return Fail(it.place, DescribeVertex(chart_, vertex) +
                              " leads back to itself; give the history a transition to a state");
  }
  if (is_uml_) {
    Branches(vertex, {.vacated = it.region, .is_confined = true}, plan);
  } else {
    const int transition = arrows_.from[vertex].front();
    const std::vector<int>& targets = chart_.transitions[transition].targets;
    plan.push_back(Make(Do::kEffect, transition));
    if (it.region == kNone) {
      EnterInside(it.parent, targets, {}, plan);
    } else {
      EnterRegion(it.region, targets, {}, plan);
    }
  }
  open_defaults_.erase(vertex);
}

int PlanBuilder::MemoryOf(int region, int saved_by) {
  const auto [found, is_new] = memories_.try_emplace({region, saved_by}, memories_.size());
  if (is_new) hierarchy_.memories.push_back({region, saved_by});
  return found->second;
}

// A kRecall that enters the remembered state of `region`. The branch for none is left empty.
PlanItem PlanBuilder::Recollection(int region, int saved_by, bool is_deep) {
  PlanItem recall = Make(Do::kRecall, MemoryOf(region, saved_by));
  for (const int state : hierarchy_.automata[region].states) {
    if (!status_.ok() || (is_uml_ && chart_.vertices[state].kind == Vertex::Kind::kFinal)) continue;
    Branch& branch = recall.branches.emplace_back(Branch{.state = state});
    branch.plan.push_back(Make(Do::kEnter, state));
    Restore(state, saved_by, is_deep, branch.plan);
  }
  recall.branches.emplace_back();
  return recall;
}

// Enters the regions of `state` as deep history has them, or else by default.
void PlanBuilder::Restore(int state, int saved_by, bool is_deep, TransitionPlan& plan) {
  if (!is_deep) return EnterInside(state, {}, {}, plan);
  std::vector<TransitionPlan> parts;
  for (const int region : chart_.vertices[state].regions) {
    PlanItem recall = Recollection(region, saved_by, /*is_deep=*/true);
    // Where there is no initial state, the region was inactive before too.
    if (is_uml_ && InitialOf(chart_, region) != kNone) {
      EnterByDefault(region, recall.branches.back().plan);
    }
    parts.push_back({std::move(recall)});
  }
  AnyOrder(std::move(parts), plan);
}

void PlanBuilder::Recall(int history, TransitionPlan& plan) {
  const Vertex& it = chart_.vertices[history];
  const bool is_deep = it.kind == Vertex::Kind::kDeepHistory;
  const int saved_by = is_uml_ ? kNone : it.parent;
  PlanItem recall;
  if (it.region != kNone) {
    recall = Recollection(it.region, saved_by, is_deep);
  } else {
    // A <parallel> has been left before if its first region has.
    const int first = chart_.vertices[it.parent].regions.front();
    recall = Make(Do::kRecall, MemoryOf(first, saved_by));
    recall.branches = {{.state = chart_.regions[first].vertices.front()}, {}};
    Restore(it.parent, saved_by, is_deep, recall.branches.front().plan);
  }
  TransitionPlan& otherwise = recall.branches.back().plan;
  if (!arrows_.from[history].empty()) {
    TakeDefault(history, otherwise);
  } else if (it.region != kNone) {
    EnterByDefault(it.region, otherwise);
  } else {
    EnterInside(it.parent, {}, {}, otherwise);
  }
  plan.push_back(std::move(recall));
}

}  // namespace lockstep::statechart
