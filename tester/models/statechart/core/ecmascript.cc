#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "tester/models/statechart/core/expressions.h"
#include "tester/models/statechart/core/language.h"
#include "tester/models/statechart/core/names.h"
#include "tester/models/statechart/core/structure.h"
#include "vclock/base/errors.h"

namespace lockstep::statechart {
namespace {

using enum Variable::Type;
using Types = unsigned;  // Those that a value may have.

std::vector<Types> InitialTypes(const Design& design) {
  return Map(design.variables, [](const Variable& it) -> Types { return it.initial_type; });
}

Types TypesOf(const Expression& value, const std::vector<Types>& variables) {
  using enum Expression::Kind;
  const auto of = [&](int operand) { return TypesOf(value.operands[operand], variables); };
  if (value.kind == kConstant) return value.is_boolean ? kBoolean : kNumber;
  if (value.kind == kVariable) return variables[value.number];
  if (value.kind == kAnd || value.kind == kOr) return of(0) | of(1);
  if (value.kind == kConditional) return of(1) | of(2);
  return IsTest(value.kind) ? kBoolean : kNumber;
}

absl::Status ResolveStrictness(Expression& value, const std::vector<Types>& variables) {
  absl::Status status;
  for (Expression& operand : value.operands) status.Update(ResolveStrictness(operand, variables));
  if (!std::exchange(value.is_strict, false)) return status;
  const Types left = TypesOf(value.operands[0], variables);
  const Types right = TypesOf(value.operands[1], variables);
  if (left == (kNumber | kBoolean) || right == (kNumber | kBoolean)) {
    return Invalid(
        "an operand of === or !== may be a number at one time and true or false at another; keep "
        "to one of the two, or compare with == or !=");
  }
  if (left != right) value = {.is_boolean = true};
  return status;
}

// Goes wherever a chart may get before it assigns a variable, whatever its events and guards.
class UndefinedReads {
 public:
  UndefinedReads(const Chart& chart, int variable)
      : chart_(chart), arrows_(chart), variable_(variable), seen_(chart.vertices.size()) {}

  // The place of a read that may come first.
  std::optional<std::string> Find() && {
    for (const int region : chart_.top) EnterByDefault(region);
    while (!waiting_.empty()) {
      const int vertex = waiting_.back();
      waiting_.pop_back();
      Defines(chart_.vertices[vertex].exit.statements);
      for (const int arrow : arrows_.from[vertex]) Follow(chart_.transitions[arrow]);
    }
    return read_;
  }

 private:
  void Look(const Expression& value, const std::string& place) {
    if (!read_ && Reads(value, variable_)) read_ = place;
  }

  // Whether they are sure to. Looks at all that may come before.
  bool Defines(const std::vector<Statement>& statements) {
    return std::ranges::any_of(statements, [&](const Statement& statement) {
      Look(statement.expression, statement.place);
      const bool then = Defines(statement.then);
      const bool otherwise = Defines(statement.otherwise);
      return statement.variable == variable_ || (then && otherwise);
    });
  }

  void Follow(const Transition& transition) {
    if (transition.guard.condition) Look(*transition.guard.condition, transition.place);
    if (Defines(transition.effect.statements)) return;
    for (const int target : transition.targets) Enter(target, /*is_target=*/true);
  }

  // Returns whether the variable may still be undefined.
  bool Enter(int index, bool is_target) {
    const Vertex& vertex = chart_.vertices[index];
    if (vertex.parent != kNone && !seen_[vertex.parent] && !Enter(vertex.parent, false)) {
      return false;
    }
    if (Defines(vertex.entry.statements)) return false;
    if (!seen_[index]) waiting_.push_back(index);
    seen_[index] = true;
    if (is_target || vertex.is_parallel) {
      for (const int region : vertex.regions) EnterByDefault(region);
    }
    return true;
  }

  void EnterByDefault(int region) {
    const int initial = InitialOf(chart_, region);
    Enter(initial == kNone ? chart_.regions[region].vertices.front() : initial, true);
  }

  const Chart& chart_;
  const Arrows arrows_;
  int variable_;
  std::vector<bool> seen_;
  std::vector<int> waiting_;
  std::optional<std::string> read_;
};

std::string MayBeUndefined(const Variable& variable) {
  return absl::StrCat(Excerpt(variable.name),
                      " may be undefined here; give its <data> an expr, such as \"0\"");
}

}  // namespace

absl::StatusOr<Variable::Type> ResolveFirstValue(const Design& design, Expression& value) {
  for (int i = 0; i < std::ssize(design.variables); ++i) {
    const Variable& variable = design.variables[i];
    if (variable.initial_type != kUndefined || !Reads(value, i)) continue;
    return Invalid(MayBeUndefined(variable));
  }
  const std::vector<Types> variables = InitialTypes(design);
  RETURN_IF_ERROR(ResolveStrictness(value, variables));
  const Types types = TypesOf(value, variables);
  if (types == (kNumber | kBoolean)) {
    return Invalid("it mixes numbers with true or false");
  }
  return types == kBoolean ? kBoolean : kNumber;
}

absl::Status ResolveTypes(Design& design) {
  for (int i = 0; i < std::ssize(design.variables); ++i) {
    const Variable& variable = design.variables[i];
    if (variable.initial_type != kUndefined) continue;
    const auto place = UndefinedReads(design.charts[variable.chart], i).Find();
    if (place) return ErrorAt(*place, MayBeUndefined(variable));
  }

  std::vector<Types> variables = InitialTypes(design);
  for (std::vector<Types> before; before != variables;) {
    before = variables;
    for (const Chart& chart : design.charts) {
      ForEachStatementOf(chart, [&](const Statement& statement) {
        if (statement.kind != Statement::Kind::kAssign) return;
        variables[statement.variable] |= TypesOf(statement.expression, variables);
      });
    }
  }

  absl::Status status;
  const auto resolve = [&](Expression& value, const std::string& place) {
    const absl::Status resolved = ResolveStrictness(value, variables);
    if (!resolved.ok()) status.Update(ErrorAt(place, resolved.message()));
  };
  for (Chart& chart : design.charts) {
    ForEachStatementOf(chart, [&](Statement& one) { resolve(one.expression, one.place); });
    for (Transition& transition : chart.transitions) {
      if (transition.guard.condition) resolve(*transition.guard.condition, transition.place);
      for (Trigger& trigger : transition.triggers) {
        if (trigger.guard) resolve(*trigger.guard, transition.place);
      }
    }
  }
  return status;
}

}  // namespace lockstep::statechart
