#include "tester/models/statechart/core/expressions.h"

#include <utility>

namespace lockstep::statechart {
namespace {

std::optional<int64_t> Calculate(Expression::Kind kind, int64_t left, int64_t right) {
  using enum Expression::Kind;
  if ((kind == kDivide || kind == kRemainder) && right == 0) return std::nullopt;
  switch (kind) {
    case kNot:
      return left == 0;
    case kNegate:
      return -left;
    case kAdd:
      return left + right;
    case kSubtract:
      return left - right;
    case kMultiply:
      return left * right;
    case kDivide:
      return left / right;
    case kRemainder:
      return left % right;
    case kLess:
      return left < right;
    case kAtMost:
      return left <= right;
    case kEqual:
      return left == right;
    default:
      return right != 0;  // A kAnd or kOr that its first operand left open.
  }
}

}  // namespace

std::optional<int64_t> Evaluate(const Expression& expression,
                                absl::FunctionRef<int64_t(const Expression&)> leaf) {
  using enum Expression::Kind;
  const Expression::Kind kind = expression.kind;
  const std::vector<Expression>& operands = expression.operands;
  if (operands.empty()) return kind == kConstant ? expression.number : leaf(expression);
  const std::optional<int64_t> left = Evaluate(operands[0], leaf);
  if (!left) return std::nullopt;
  if (kind == kConditional) return Evaluate(operands[*left != 0 ? 1 : 2], leaf);
  if (kind == kAnd && *left == 0) return 0;
  if (kind == kOr && *left != 0) return 1;
  const std::optional<int64_t> right = operands.size() > 1 ? Evaluate(operands[1], leaf) : 0;
  if (!right) return std::nullopt;
  const std::optional<int64_t> result = Calculate(kind, *left, *right);
  return result && std::in_range<int32_t>(*result) ? result : std::nullopt;
}

}  // namespace lockstep::statechart
