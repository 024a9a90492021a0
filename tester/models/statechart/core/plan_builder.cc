#include "tester/models/statechart/core/plan_builder.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "tester/models/statechart/core/expressions.h"
#include "tester/models/statechart/core/structure.h"
#include "tester/models/statechart/core/tree.h"

namespace lockstep::statechart {
namespace {

using Do = PlanItem::Kind;

// Of one chart. Pseudostates multiply both.
constexpr int kMaxWays = 20'000;
constexpr int kMaxPlanItems = 500'000;

constexpr absl::string_view kMustStartAtAState = "must start at a state, since it ends at a join";

// Arrows in a row, up to a state, a history, a choice, a fork or a terminate.
using Way = std::vector<int>;

// How far a compound transition has come.
struct Progress {
  int vacated = kNone;       // The outermost region that it has left, and must enter again.
  std::vector<int> entered;  // States in that region that it has entered, outermost first.
  bool is_confined = false;  // It is a default entry, and may not leave `vacated`.
};

bool AreAllOrthogonal(const Chart& chart, const std::vector<int>& vertices) {
  for (size_t i = 0; i < vertices.size(); ++i) {
    for (size_t j = 0; j < i; ++j) {
      if (!AreOrthogonal(chart, vertices[i], vertices[j])) return false;
    }
  }
  return true;
}

// After the first error it gives empty results.
class PlanBuilder {
 public:
  PlanBuilder(const Chart& chart, Hierarchy& hierarchy, Flaws& flaws)
      : chart_(chart), arrows_(chart), hierarchy_(hierarchy), flaws_(flaws) {}

  void Build(absl::FunctionRef<void(Compound)> found) {
    EnterInside(kNone, {}, {}, hierarchy_.start);
    hierarchy_.start_acts = Acts(hierarchy_.start);
    for (int first = 0; first < std::ssize(chart_.transitions) && flaws_.ok(); ++first) {
      if (!IsState(At(Arrow(first).source))) continue;
      if (is_uml_) {
        FindUml(first, found);
      } else {
        found(ScxmlCompound(first));
      }
    }
  }

 private:
  const Vertex& At(int vertex) const { return chart_.vertices[vertex]; }
  const Transition& Arrow(int transition) const { return chart_.transitions[transition]; }
  int TargetOf(int transition) const { return Arrow(transition).targets.front(); }

  void FailAt(int transition, const auto&... flaw) {
    flaws_.Refuse(Arrow(transition).place, DescribeTransition(chart_, transition), " ", flaw...);
  }

  void FailAtVertex(int vertex, const char* flaw) {
    flaws_.Refuse(At(vertex).place, DescribeVertex(chart_, vertex), " ", flaw);
  }

  PlanItem Make(Do kind, int index) {
    if (++items_ == kMaxPlanItems) {
      flaws_.Refuse(chart_.place, "the transitions of '", chart_.name, "' unfold into more than ",
                    kMaxPlanItems, " exits, effects and entries");
    }
    return {.kind = kind, .index = index};
  }

  // An exit point can act as a join, and an entry point as a fork.
  bool Joins(int vertex) const {
    const Vertex::Kind kind = At(vertex).kind;
    if (kind != Vertex::Kind::kExitPoint) return kind == Vertex::Kind::kJoin;
    std::vector<int> sources;
    for (const int arrow : arrows_.to[vertex]) {
      const Transition& transition = Arrow(arrow);
      if (!transition.triggers.empty() || !IsState(At(transition.source))) return false;
      sources.push_back(transition.source);
    }
    return sources.size() > 1 && AreAllOrthogonal(chart_, sources);
  }

  bool Forks(int vertex) const {
    const Vertex::Kind kind = At(vertex).kind;
    if (kind != Vertex::Kind::kEntryPoint) return kind == Vertex::Kind::kFork;
    return arrows_.from[vertex].size() > 1 && AreAllOrthogonal(chart_, TargetsBeyond(vertex));
  }

  std::vector<int> TargetsBeyond(int vertex) const {
    return Map(arrows_.from[vertex], [&](int arrow) { return TargetOf(arrow); });
  }

  std::vector<Way> WaysAlong(int transition) {
    if (!flaws_.ok()) return {};
    const Transition& it = Arrow(transition);
    const int target = it.targets.empty() ? it.source : it.targets.front();
    const Vertex::Kind kind = At(target).kind;
    if (Joins(target)) FailAt(transition, kMustStartAtAState);
    const bool passes = kind == Vertex::Kind::kJunction || kind == Vertex::Kind::kEntryPoint ||
                        kind == Vertex::Kind::kExitPoint;
    if (!passes || Forks(target) || arrows_.from[target].empty()) {
      if (++ways_ == kMaxWays) {
        flaws_.Refuse(chart_.place, "there are more than ", kMaxWays,
                      " ways through the pseudostates of '", chart_.name, "'");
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

  std::optional<Expression> GuardOf(const std::vector<int>& transitions) const {
    std::vector<Expression> parts;
    for (const int transition : transitions) {
      if (const auto& condition = Arrow(transition).guard.condition) parts.push_back(*condition);
    }
    if (parts.empty()) return std::nullopt;
    return Join(Expression::Kind::kAnd, std::move(parts));
  }

  // Whether it can run a statement or evaluate a guard.
  bool Acts(const TransitionPlan& plan) const {
    return std::ranges::any_of(plan, [&](const PlanItem& item) {
      switch (item.kind) {
        case Do::kLeave:
          return hierarchy_.automata[item.index].exit_acts;
        case Do::kEffect:
          return !Arrow(item.index).effect.statements.empty();
        case Do::kEnter:
          return !At(item.index).entry.statements.empty() ||
                 !At(item.index).activity.statements.empty();
        case Do::kRecall:
          return std::ranges::any_of(item.branches,
                                     [&](const Branch& branch) { return Acts(branch.plan); });
        default:
          return true;
      }
    });
  }

  // Parts that do nothing visible go first, which saves orders that nobody could tell apart.
  void AnyOrder(const std::vector<int>& subjects, TransitionPlan& plan,
                absl::FunctionRef<void(int, TransitionPlan&)> add_part) {
    std::vector<Branch> acting;
    for (const int subject : subjects) {
      TransitionPlan part;
      add_part(subject, part);
      if (is_uml_ && subjects.size() > 1 && Acts(part)) {
        acting.push_back({.plan = std::move(part)});
      } else {
        Extend(plan, std::move(part));
      }
    }
    if (acting.size() == 1) Extend(plan, std::move(acting.front().plan));
    if (acting.size() <= 1) return;
    plan.emplace_back(Make(Do::kAnyOrder, kNone)).branches = std::move(acting);
  }

  void Effects(const std::vector<int>& transitions, TransitionPlan& plan) {
    AnyOrder(transitions, plan,
             [&](int arrow, TransitionPlan& part) { part = {Make(Do::kEffect, arrow)}; });
  }

  // The innermost region with all of them in it, or kNone.
  int CommonRegion(const std::vector<int>& vertices) const {
    for (int above = vertices.front(); above != kNone; above = At(above).parent) {
      const int region = At(above).region;
      if (region != kNone &&
          std::ranges::all_of(vertices, [&](int it) { return IsInRegion(chart_, it, region); })) {
        return region;
      }
    }
    return kNone;
  }

  // The region whose state a UML arrow leaves, or kNone if it leaves none.
  int ScopeOf(int transition, const std::vector<int>& sources) {
    const Transition& it = Arrow(transition);
    if (it.targets.empty()) return kNone;
    const int source = sources.front();
    const Vertex& from = At(source);
    const Vertex& to = At(it.targets.front());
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
      for (const int region : At(to.parent).regions) {
        if (sources.size() == 1 && IsInRegion(chart_, source, region)) return region;
      }
      return At(to.parent).region;
    }
    if (from.kind == Vertex::Kind::kEntryPoint && all_inside(ends, from.parent)) return kNone;
    if (it.kind == Transition::Kind::kLocal && sources.size() == 1 &&
        from.kind == Vertex::Kind::kState) {
      if (ends == sources) return kNone;
      const int common = CommonRegion(ends);
      for (const int region : from.regions) {
        if (common != kNone && IsWithin(chart_, common, region)) return region;
      }
    }
    if (sources.size() == 1 && ends.size() == 1 && AreOrthogonal(chart_, source, ends.front())) {
      FailAt(transition, "goes from one region of a state to another, which UML does not allow");
    }
    Extend(ends, sources);
    const int region = CommonRegion(ends);
    if (region == kNone) FailAt(transition, "crosses between the regions at the top of the chart");
    return region;
  }

  void Vacate(int region, int transition, Progress& progress, TransitionPlan& plan) {
    if (region == kNone) return;
    if (progress.vacated == kNone || !IsWithin(chart_, region, progress.vacated)) {
      if (progress.is_confined) FailAt(transition, "leaves the region that is being entered");
      progress = {.vacated = region};
      return plan.push_back(Make(Do::kLeave, region));
    }
    const auto occupant =
        std::ranges::find(progress.entered, region, [&](int state) { return At(state).region; });
    if (occupant == progress.entered.end()) return;
    progress.entered.erase(occupant, progress.entered.end());
    plan.push_back(Make(Do::kLeave, region));
  }

  void EnterDownTo(int state, Progress& progress, TransitionPlan& plan) {
    if (state == kNone || !IsInRegion(chart_, state, progress.vacated) ||
        absl::c_linear_search(progress.entered, state)) {
      return;
    }
    EnterDownTo(At(state).parent, progress, plan);
    progress.entered.push_back(state);
    plan.push_back(Make(Do::kEnter, state));
  }

  void Follow(std::vector<int> sources, std::vector<int> joined, const Way& way, Progress& progress,
              TransitionPlan& plan) {
    int end = kNone;
    for (const int transition : way) {
      Vacate(ScopeOf(transition, sources), transition, progress, plan);
      if (!flaws_.ok()) return;
      Effects(std::exchange(joined, {}), plan);
      plan.push_back(Make(Do::kEffect, transition));
      if (Arrow(transition).targets.empty()) return;
      end = TargetOf(transition);
      const Vertex& vertex = At(end);
      if (vertex.kind == Vertex::Kind::kTerminate) return plan.push_back(Make(Do::kTerminate, end));
      const bool is_on_the_way =
          !IsState(vertex) && !IsHistory(vertex) && vertex.kind != Vertex::Kind::kFork;
      const bool is_way_out = vertex.kind == Vertex::Kind::kExitPoint;
      if (is_on_the_way && !is_way_out) EnterDownTo(vertex.parent, progress, plan);
      sources = {end};
    }
    if (progress.vacated == kNone) return;
    const Vertex& vertex = At(end);
    if (vertex.kind == Vertex::Kind::kChoice) return Branches(end, progress, plan);
    std::vector<int> targets = {vertex.kind == Vertex::Kind::kEntryPoint ? vertex.parent : end};
    if (Forks(end)) {
      targets = TargetsBeyond(end);
      if (!AreAllOrthogonal(chart_, targets)) FailAtVertex(end, "has two targets in one region");
      for (const int arrow : arrows_.from[end]) {
        const Transition& it = Arrow(arrow);
        const Vertex& target = At(TargetOf(arrow));
        if (!it.triggers.empty() || it.guard.condition || !(IsState(target) || IsHistory(target))) {
          FailAt(arrow, "leaves a fork, so it must end at a state and have no trigger or guard");
        }
      }
      Effects(arrows_.from[end], plan);
    }
    EnterRegion(progress.vacated, targets, progress.entered, plan);
  }

  // All ways on from a choice, an initial state or a history.
  void Branches(int vertex, const Progress& progress, TransitionPlan& plan) {
    PlanItem choice = Make(Do::kChoose, vertex);
    for (const int first : arrows_.from[vertex]) {
      for (const Way& way : WaysAlong(first)) {
        for (const int transition : way) {
          const Transition& it = Arrow(transition);
          if (it.triggers.empty()) continue;
          if (At(it.source).kind == Vertex::Kind::kInitial) {
            flaws_.Warn(it.place, DescribeTransition(chart_, transition),
                        " is taken at once, so its trigger is ignored");
          } else {
            FailAt(transition, "cannot have a trigger, since it follows ",
                   DescribeVertex(chart_, vertex));
          }
        }
        Branch& branch = choice.branches.emplace_back(Branch{.guard = GuardOf(way)});
        Progress own = progress;
        Follow({vertex}, {}, way, own, branch.plan);
      }
    }
    const bool is_choice = At(vertex).kind == Vertex::Kind::kChoice;
    if (!is_choice && choice.branches.size() == 1 && !choice.branches.front().guard) {
      --ways_;
      return Extend(plan, std::move(choice.branches.front().plan));
    }
    plan.push_back(std::move(choice));
  }

  // Those that start with the arrow `first`. The first arrow into a join stands for all of them.
  void FindUml(int first, absl::FunctionRef<void(Compound)> found) {
    if (Arrow(first).targets.empty() || !Joins(TargetOf(first))) {
      for (const Way& way : WaysAlong(first)) found(UmlCompound({Arrow(first).source}, {}, way));
      return;
    }
    const int join = TargetOf(first);
    const std::vector<int>& joined = arrows_.to[join];
    std::vector<int> sources;
    for (const int arrow : joined) {
      sources.push_back(Arrow(arrow).source);
      if (!IsState(At(sources.back()))) return FailAt(arrow, kMustStartAtAState);
    }
    if (first != joined.front()) return;
    for (const int next : arrows_.from[join]) {
      for (const Way& way : WaysAlong(next)) {
        if (!AreAllOrthogonal(chart_, sources)) FailAtVertex(join, "has two sources in one region");
        found(UmlCompound(sources, joined, way));
      }
    }
  }

  // `joined` are the arrows into a join, if `way` starts at one.
  Compound UmlCompound(const std::vector<int>& sources, const std::vector<int>& joined,
                       const Way& way) {
    Compound compound = {.sources = sources, .segments = joined};
    Extend(compound.segments, way);
    if (!Arrow(way.back()).targets.empty() && Forks(TargetOf(way.back()))) {
      Extend(compound.segments, arrows_.from[TargetOf(way.back())]);
    }
    Progress progress;
    Follow(sources, joined, way, progress, compound.plan);
    compound.scope = progress.vacated;
    compound.guard = GuardOf(compound.segments);
    return compound;
  }

  Compound ScxmlCompound(int transition) {
    const Transition& it = Arrow(transition);
    Compound compound = {
        .sources = {it.source}, .segments = {transition}, .guard = it.guard.condition};
    if (it.targets.empty()) return compound;
    int domain = it.kind == Transition::Kind::kLocal ? it.source : At(it.source).parent;
    for (; domain != kNone; domain = At(domain).parent) {
      const auto is_inside = [&](int target) { return IsInside(chart_, target, domain); };
      if (!At(domain).is_parallel && std::ranges::all_of(it.targets, is_inside)) break;
    }
    compound.scope = domain == kNone ? chart_.top.front() : At(domain).regions.front();
    EnterRegion(compound.scope, it.targets, {}, compound.plan);
    return compound;
  }

  void EnterRegion(int region, const std::vector<int>& targets, const std::vector<int>& entered,
                   TransitionPlan& plan) {
    if (!flaws_.ok()) return;
    for (const int target : targets) {
      const int vertex = AncestorIn(chart_, target, region);
      if (vertex == kNone) continue;
      if (IsHistory(At(vertex))) return Recall(vertex, plan);
      if (!absl::c_linear_search(entered, vertex)) plan.push_back(Make(Do::kEnter, vertex));
      return EnterInside(vertex, targets, entered, plan);
    }
    EnterByDefault(region, plan);
  }

  // A `state` of kNone is the top of the chart.
  void EnterInside(int state, const std::vector<int>& targets, const std::vector<int>& entered,
                   TransitionPlan& plan) {
    for (const int target : targets) {
      const Vertex& vertex = At(target);
      if (vertex.parent == state && vertex.region == kNone) return Recall(target, plan);
    }
    AnyOrder(
        state == kNone ? chart_.top : At(state).regions, plan,
        [&](int region, TransitionPlan& part) { EnterRegion(region, targets, entered, part); });
  }

  // Enters what a history or an initial state is for: its region, or else all of its <parallel>.
  void EnterAround(const Vertex& vertex, const std::vector<int>& targets, TransitionPlan& plan) {
    if (vertex.region == kNone) return EnterInside(vertex.parent, targets, {}, plan);
    EnterRegion(vertex.region, targets, {}, plan);
  }

  void EnterByDefault(int region, TransitionPlan& plan) {
    const int initial = InitialOf(chart_, region);
    if (initial != kNone) return TakeDefault(initial, plan);
    const Region& it = chart_.regions[region];
    if (it.state == kNone) {
      return flaws_.Refuse(chart_.place, "the chart '", chart_.name, "' has no initial state",
                           chart_.top.size() > 1 ? " in one of its regions" : "",
                           R"(; draw one, or put initial = ["STATE"] in a system file)");
    }
    const Vertex& owner = At(it.state);
    if (owner.is_parallel) return EnterRegion(region, {it.vertices.front()}, {}, plan);
    flaws_.Warn(owner.place, DescribeVertex(chart_, it.state), " can be entered with no target in ",
                it.name.empty() ? "a region" : "its region " + Excerpt(it.name),
                " that has no initial state; that region then stays inactive");
  }

  // Takes the transition of an initial state or a history.
  void TakeDefault(int vertex, TransitionPlan& plan) {
    const Vertex& it = At(vertex);
    if (!flaws_.ok()) return;
    if (!open_defaults_.insert(vertex).second) {
      return FailAtVertex(vertex, "leads back to itself; give the history a transition to a state");
    }
    if (is_uml_) {
      Branches(vertex, {.vacated = it.region, .is_confined = true}, plan);
    } else {
      const int transition = arrows_.from[vertex].front();
      plan.push_back(Make(Do::kEffect, transition));
      EnterAround(it, Arrow(transition).targets, plan);
    }
    open_defaults_.erase(vertex);
  }

  int MemoryOf(int region, int saved_by) {
    const auto [found, is_new] = memories_.try_emplace({region, saved_by}, memories_.size());
    if (is_new) hierarchy_.memories.push_back({region, saved_by});
    return found->second;
  }

  // A kRecall that enters the remembered state of `region`. The branch for none is left empty.
  PlanItem Recollection(int region, int saved_by, bool is_deep) {
    PlanItem recall = Make(Do::kRecall, MemoryOf(region, saved_by));
    for (const int state : hierarchy_.automata[region].states) {
      if (!flaws_.ok() || (is_uml_ && At(state).kind == Vertex::Kind::kFinal)) continue;
      Branch& branch = recall.branches.emplace_back(Branch{.state = state});
      branch.plan.push_back(Make(Do::kEnter, state));
      Restore(state, saved_by, is_deep, branch.plan);
    }
    recall.branches.emplace_back();
    return recall;
  }

  // Enters the regions of `state` as deep history has them, or else by default.
  void Restore(int state, int saved_by, bool is_deep, TransitionPlan& plan) {
    if (!is_deep) return EnterInside(state, {}, {}, plan);
    AnyOrder(At(state).regions, plan, [&](int region, TransitionPlan& part) {
      PlanItem recall = Recollection(region, saved_by, /*is_deep=*/true);
      // Where there is no initial state, the region was inactive before too.
      if (is_uml_ && InitialOf(chart_, region) != kNone) {
        EnterByDefault(region, recall.branches.back().plan);
      }
      part.push_back(std::move(recall));
    });
  }

  void Recall(int history, TransitionPlan& plan) {
    const Vertex& it = At(history);
    const bool is_deep = it.kind == Vertex::Kind::kDeepHistory;
    const int saved_by = is_uml_ ? kNone : it.parent;
    PlanItem recall;
    if (it.region != kNone) {
      recall = Recollection(it.region, saved_by, is_deep);
    } else {
      // A <parallel> has been left before if its first region has.
      const int first = At(it.parent).regions.front();
      recall = Make(Do::kRecall, MemoryOf(first, saved_by));
      recall.branches = {{.state = chart_.regions[first].vertices.front()}, {}};
      Restore(it.parent, saved_by, is_deep, recall.branches.front().plan);
    }
    TransitionPlan& otherwise = recall.branches.back().plan;
    if (arrows_.from[history].empty()) {
      EnterAround(it, {}, otherwise);
    } else {
      TakeDefault(history, otherwise);
    }
    plan.push_back(std::move(recall));
  }

  const Chart& chart_;
  const Arrows arrows_;
  Hierarchy& hierarchy_;
  Flaws& flaws_;
  const bool is_uml_ = !chart_.is_scxml();
  int ways_ = 0;
  int items_ = 0;
  std::set<int> open_defaults_;
  std::map<std::pair<int, int>, int> memories_;
};

}  // namespace

void BuildPlans(const Chart& chart, Hierarchy& hierarchy, Flaws& flaws,
                absl::FunctionRef<void(Compound)> found) {
  PlanBuilder(chart, hierarchy, flaws).Build(found);
}

}  // namespace lockstep::statechart
