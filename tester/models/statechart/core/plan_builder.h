// Turns ways through a chart's pseudostates into plans, for BuildHierarchies().
//
// In UML each arrow leaves and enters only what it must: a state is left if the arrow starts in it
// and ends outside it. Where a fork or a join is drawn does not matter. Regions that get no target
// are entered last, by default.
#ifndef TESTER_MODELS_STATECHART_CORE_PLAN_BUILDER_H_
#define TESTER_MODELS_STATECHART_CORE_PLAN_BUILDER_H_

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "tester/models/statechart/core/hierarchy.h"
#include "tester/models/statechart/core/structure.h"
#include "tester/models/statechart/design.h"

namespace lockstep::statechart {

// Of one chart. Pseudostates multiply both.
inline constexpr int kMaxWays = 20'000;
inline constexpr int kMaxPlanItems = 500'000;

// Arrows in a row, up to a state, a history, a choice, a fork or a terminate.
using Way = std::vector<int>;

// After the first error it gives empty results.
class PlanBuilder {
 public:
  // Adds memories and warnings to `hierarchy`, whose automata are complete.
  PlanBuilder(const Chart& chart, const Arrows& arrows, Hierarchy& hierarchy);

  const absl::Status& status() const { return status_; }
  void Fail(const std::string& place, const std::string& message);
  void FailAt(int transition, const std::string& flaw);

  // An exit point can act as a join, and an entry point as a fork.
  bool Joins(int vertex) const;
  bool Forks(int vertex) const;

  std::vector<Way> WaysAlong(int transition);
  std::optional<Expression> GuardOf(const std::vector<int>& transitions) const;

  // Fills in `scope` and `plan`, given `sources`. `joined` are the arrows into a join, if `way`
  // starts at one.
  void PlanUml(const std::vector<int>& joined, const Way& way, Compound& compound);
  void PlanScxml(int transition, Compound& compound);

  TransitionPlan Start();

  // Whether it can run a statement or evaluate a guard.
  bool Acts(const TransitionPlan& plan) const;

 private:
  // How far a compound transition has come.
  struct Progress {
    int vacated = kNone;       // The outermost region that it has left, and must enter again.
    std::vector<int> entered;  // States in that region that it has entered, outermost first.
    bool is_confined = false;  // It is a default entry, and may not leave `vacated`.
  };

  PlanItem Make(PlanItem::Kind kind, int index);
  int TargetOf(int transition) const { return chart_.transitions[transition].targets.front(); }
  std::vector<int> TargetsBeyond(int vertex) const;
  int CommonRegion(const std::vector<int>& vertices) const;
  int ScopeOf(int transition, const std::vector<int>& sources);
  void Vacate(int region, int transition, Progress& progress, TransitionPlan& plan);
  void Follow(std::vector<int> sources, std::vector<int> joined, const Way& way, Progress& progress,
              TransitionPlan& plan);
  void EnterDownTo(int state, Progress& progress, TransitionPlan& plan);
  void Branches(int vertex, const Progress& progress, TransitionPlan& plan);
  void AnyOrder(std::vector<TransitionPlan> parts, TransitionPlan& plan);
  void Effects(const std::vector<int>& transitions, TransitionPlan& plan);

  void EnterRegion(int region, const std::vector<int>& targets, const std::vector<int>& entered,
                   TransitionPlan& plan);
  void EnterInside(int state, const std::vector<int>& targets, const std::vector<int>& entered,
                   TransitionPlan& plan);
  void EnterByDefault(int region, TransitionPlan& plan);
  void TakeDefault(int vertex, TransitionPlan& plan);
  void Recall(int history, TransitionPlan& plan);
  void Restore(int state, int saved_by, bool is_deep, TransitionPlan& plan);
  PlanItem Recollection(int region, int saved_by, bool is_deep);
  int MemoryOf(int region, int saved_by);
  void WarnOnce(const std::string& place, const std::string& message);

  const Chart& chart_;
  const Arrows& arrows_;
  Hierarchy& hierarchy_;
  const bool is_uml_;
  absl::Status status_;
  int ways_ = 0;
  int items_ = 0;
  std::set<int> open_defaults_;
  std::set<std::string> warned_;
  std::map<std::pair<int, int>, int> memories_;
};

}  // namespace lockstep::statechart

#endif  // TESTER_MODELS_STATECHART_CORE_PLAN_BUILDER_H_
