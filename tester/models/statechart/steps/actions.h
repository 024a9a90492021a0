// What one object can do, as operations: its guards, statements and the plans of its transitions.
#ifndef TESTER_MODELS_STATECHART_STEPS_ACTIONS_H_
#define TESTER_MODELS_STATECHART_STEPS_ACTIONS_H_

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "tester/models/statechart/steps/arithmetic.h"
#include "tester/models/statechart/steps/layout.h"

namespace lockstep::statechart::steps {

// The free guards in an expression.
std::set<int> FreeGuardsOf(const std::optional<Expression>& expression);

// Whether `test` holds for an item of the plan, at any depth.
bool AnyItem(std::span<const PlanItem> plan, const auto& test) {
  const auto is_in = [&](const Branch& branch) { return AnyItem(branch.plan, test); };
  return std::ranges::any_of(plan, [&](const PlanItem& item) {
    return test(item) || std::ranges::any_of(item.branches, is_in);
  });
}

class Actions {
 public:
  Actions(const Layout& layout, int object) : layout_(layout), object_(object) {}

  Block Tell(Note::Kind kind, int index = kNone, int other = kNone, Term value = {}) const {
    return builder_.Tell({kind, object_, index, other}, std::move(value));
  }
  Block Wrap(const std::string& prefix, const std::string& words, Block body) const {
    return builder_.Wrap(prefix, layout_.Words(object_, words), std::move(body));
  }
  int Scratch(const std::string& prefix, const std::string& words, int64_t high = 1) const {
    return builder_.AddCell(prefix, layout_.Words(object_, words), {.high = high, .scratch = true});
  }

  // The message begins with the object's name.
  Block Fail(FaultSite::Kind kind, const std::string& place, const auto&... parts) const {
    return builder_.Fail(kind, place, absl::StrCat(design_.objects[object_].name, " ", parts...));
  }

  // Free guards are drawn into cells: one set of them for transitions, and one for choices.
  enum class Draws { kTransitions, kChoices };
  using Needs = std::map<int, std::vector<Term>>;  // Each is drawn if any of its terms holds.
  Block Draw(const Needs& needs, Draws draws = Draws::kTransitions);
  Block Forget(const Needs& needs, Draws draws = Draws::kTransitions);

  // No guard is true.
  CheckedTerm Guard(const std::optional<Expression>& guard, Draws draws = Draws::kTransitions);

  // Whether some draw makes the guard true, or undefined.
  Term MayHold(const std::optional<Expression>& guard);

  // A fault, if the value is undefined.
  Block Check(const CheckedTerm& value, const std::string& place) const;

  // The scratch bit that says that a compound transition is yet to fire in this reaction.
  int PendingCell(int compound);

  Term AreSourcesActive(int compound) const;
  std::string WordsFor(int compound) const;

  // `active` has states that are sure to be active when the code begins.
  Block Run(const TransitionPlan& plan, std::vector<int> active = {});
  Block Leave(int region, const std::vector<int>& active);
  Block Effect(int transition);

  // A kSend, without its delay.
  Block Send(const Statement& send);

  Block FinishIfFinal();

  // `block`, unless the object has come to a terminate pseudostate.
  Block UnlessTerminated(Block block) const;

 protected:
  const Layout& layout_;
  const int object_;
  const Design& design_ = layout_.design();
  ProgramBuilder& builder_ = layout_.builder();
  const Chart& chart_ = layout_.ChartOf(object_);
  const Hierarchy& hierarchy_ = layout_.HierarchyOf(object_);
  const ObjectCells& cells_ = layout_.CellsOf(object_);

 private:
  CheckedTerm Leaf(const Expression& leaf, Draws draws);
  int FreeCell(int free_guard, Draws draws);
  Block Run(const std::vector<Statement>& statements);
  Block Run(const Statement& statement);
  Block Assign(const Statement& statement);
  Block Delay(const Statement& send);
  Block Cancel(const std::vector<int>& copies) const;
  Block Create(const Statement& statement);
  Block Output(int event) const;

  Block Run(const PlanItem& item, std::vector<int>& active);
  Block Choice(const PlanItem& item, const std::vector<int>& active);
  Block Enter(int state);
  Block Exit(int state);
  Block Finish();

  const bool can_terminate_ = HasTerminate(chart_);
  std::map<std::pair<int, Draws>, int> free_cells_;
  std::map<int, int> pending_cells_;
  std::map<int, Block> entries_;  // Each is made once, and then called.
  std::map<int, Block> exits_;
  std::map<int, Block> leavings_;
  std::optional<Block> finish_;
};

}  // namespace lockstep::statechart::steps

#endif  // TESTER_MODELS_STATECHART_STEPS_ACTIONS_H_
