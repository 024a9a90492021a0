// Builds, inspects and evaluates expressions and statements.
#ifndef TESTER_MODELS_STATECHART_CORE_EXPRESSIONS_H_
#define TESTER_MODELS_STATECHART_CORE_EXPRESSIONS_H_

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "tester/models/statechart/design.h"

namespace lockstep::statechart {

inline Expression Constant(int64_t value) { return {.number = value}; }

template <typename... Operands>
Expression Apply(Expression::Kind kind, Operands&&... operands) {
  Expression result = {.kind = kind};
  (result.operands.push_back(std::forward<Operands>(operands)), ...);
  return result;
}

// Joins one or more parts with kAnd or kOr, in a tree that stays shallow.
inline Expression Join(Expression::Kind kind, std::vector<Expression> parts) {
  if (parts.size() == 1) return std::move(parts.front());
  const auto middle = parts.begin() + std::ssize(parts) / 2;
  return Apply(kind, Join(kind, {parts.begin(), middle}), Join(kind, {middle, parts.end()}));
}

// Whether its value is true or false, whatever its operands are.
inline bool IsTest(Expression::Kind kind) {
  using enum Expression::Kind;
  return kind == kIn || kind == kFree || kind == kNot || kind == kLess || kind == kAtMost ||
         kind == kEqual;
}

inline bool Mentions(const Expression& expression, Expression::Kind kind) {
  return expression.kind == kind ||
         std::ranges::any_of(expression.operands,
                             [&](const Expression& operand) { return Mentions(operand, kind); });
}

inline bool Reads(const Expression& expression, int variable) {
  return (expression.kind == Expression::Kind::kVariable && expression.number == variable) ||
         std::ranges::any_of(expression.operands,
                             [&](const Expression& operand) { return Reads(operand, variable); });
}

// `leaf` gives the value of each kVariable, kIn and kFree that is needed. There is no result after
// a division by zero or a value beyond 32 bits.
std::optional<int64_t> Evaluate(const Expression& expression,
                                absl::FunctionRef<int64_t(const Expression&)> leaf);

// Calls `visit` on each statement, nested ones included.
template <typename Statements, typename Visit>
void ForEachStatement(Statements& statements, const Visit& visit) {
  for (auto& statement : statements) {
    visit(statement);
    ForEachStatement(statement.then, visit);
    ForEachStatement(statement.otherwise, visit);
  }
}

// The same for all the behaviours of a chart.
template <typename SomeChart, typename Visit>
void ForEachStatementOf(SomeChart& chart, const Visit& visit) {
  for (auto& vertex : chart.vertices) {
    ForEachStatement(vertex.entry.statements, visit);
    ForEachStatement(vertex.activity.statements, visit);
    ForEachStatement(vertex.exit.statements, visit);
  }
  for (auto& transition : chart.transitions) ForEachStatement(transition.effect.statements, visit);
}

}  // namespace lockstep::statechart

#endif  // TESTER_MODELS_STATECHART_CORE_EXPRESSIONS_H_
