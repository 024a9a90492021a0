// What one object can do, as operations: its guards, statements and the plans of its transitions.
#ifndef TESTER_MODELS_STATECHART_STEPS_ACTIONS_H_
#define TESTER_MODELS_STATECHART_STEPS_ACTIONS_H_

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tester/models/statechart/steps/arithmetic.h"
#include "tester/models/statechart/steps/layout.h"

namespace lockstep::statechart::steps {

// The free guards in an expression.
std::set<int> FreeGuardsOf(const std::optional<Expression>& expression);

class Actions {
 public:
  Actions(const Layout& layout, int object);

  const Chart& chart() const { return chart_; }
  const Hierarchy& hierarchy() const { return hierarchy_; }
  const ObjectCells& cells() const { return cells_; }
  const std::string& name() const { return layout_.design().objects[object_].name; }

  Block Tell(Note::Kind kind, int index = kNone, int other = kNone, Term value = {}) const;
  Block Wrap(const std::string& prefix, const std::string& words, Block body) const;

  int Scratch(const std::string& words, int64_t high) const;

  // Free guards are drawn into cells: one set of them for transitions, and one for choices.
  enum class Draws { kTransitions, kChoices };
  using Needs =
      std::map<int, std::vector<Term>>;  // A free guard is drawn if any of its terms holds.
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
  ProgramBuilder& builder_;
  int object_;
  const Chart& chart_;
  const Hierarchy& hierarchy_;
  const ObjectCells& cells_;

 private:
  CheckedTerm Leaf(const Expression& leaf, Draws draws);
  int FreeCell(int free_guard, Draws draws);
  Block Run(const std::vector<Statement>& statements);
  Block Run(const Statement& statement);
  Block Assign(const Statement& statement);
  Block Delay(const Statement& send);
  Block Cancel(int delayed) const;
  Block Create(const Statement& statement);
  Block Output(int event) const;

  Block Run(const PlanItem& item, std::vector<int>& active);
  Block Choice(const PlanItem& item, const std::vector<int>& active);
  Block Enter(int state);
  Block Exit(int state);
  Block Finish();

  bool can_terminate_;
  std::map<std::pair<int, Draws>, int> free_cells_;
  std::map<int, int> pending_cells_;
  std::map<int, Block> entries_;  // Each is made once, and then called.
  std::map<int, Block> exits_;
  std::map<int, Block> leavings_;
  std::optional<Block> finish_;
};

}  // namespace lockstep::statechart::steps

#endif  // TESTER_MODELS_STATECHART_STEPS_ACTIONS_H_
