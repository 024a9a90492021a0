#include "tester/models/statechart/steps/arithmetic.h"

#include <algorithm>
#include <cstdlib>
#include <utility>
#include <vector>

#include "tester/models/statechart/steps/build.h"

namespace lockstep::statechart::steps {
namespace {

constexpr int64_t kLeast = INT32_MIN;
constexpr int64_t kMost = INT32_MAX;

CheckedTerm Exactly(int64_t number) {
  if (number < kLeast || number > kMost) return {.undefined = Number(1)};
  return {Number(number), number, number};
}

Term Equals(const CheckedTerm& value, int64_t number) {
  if (number < value.low || number > value.high) return Number(0);
  return Binary(Op::kEqual, value.term, Number(number));
}

// Whether a sum, difference or product leaves 32 bits, found without leaving them.
Term Overflows(Op op, const Term& a, const Term& b) {
  const auto with = [](Op how, int64_t bound, const Term& term) {
    return Binary(how, Number(bound), term);
  };
  const Term b_positive = Less(Number(0), b);
  if (op == Op::kAdd) {
    return Either(b_positive, Less(with(Op::kSubtract, kMost, b), a),
                  Less(a, with(Op::kSubtract, kLeast, b)));
  }
  if (op == Op::kSubtract) {
    return Either(b_positive, Less(a, with(Op::kAdd, kLeast, b)),
                  Less(with(Op::kAdd, kMost, b), a));
  }
  return Either(b_positive,
                Any({Less(with(Op::kDivide, kMost, b), a), Less(a, with(Op::kDivide, kLeast, b))}),
                Either(Less(Number(0), a), Less(b, with(Op::kDivide, kLeast, a)),
                       All({Less(a, Number(0)), Less(b, with(Op::kDivide, kMost, a))})));
}

CheckedTerm Combine(Op op, const CheckedTerm& a, const CheckedTerm& b) {
  CheckedTerm result{Binary(op, a.term, b.term)};
  Term wrong;
  if (op == Op::kAdd || op == Op::kSubtract || op == Op::kMultiply) {
    const auto [low, high] =
        std::minmax({model::Apply(op, a.low, b.low), model::Apply(op, a.low, b.high),
                     model::Apply(op, a.high, b.low), model::Apply(op, a.high, b.high)});
    if (low < kLeast || high > kMost) wrong = Overflows(op, a.term, b.term);
    result.low = low;
    result.high = high;
  } else if (op == Op::kDivide) {
    wrong = Any({Equals(b, 0), All({Equals(a, kLeast), Equals(b, -1)})});
    result.high = std::max(std::abs(a.low), std::abs(a.high));
    result.low = a.low >= 0 && b.low >= 0 ? 0 : -result.high;
  } else if (op == Op::kModulo) {
    wrong = Equals(b, 0);
    // The processor traps on the least number's remainder by -1.
    if (a.low == kLeast) result.term = Either(Equals(b, -1), Number(0), result.term);
    const int64_t most = std::max<int64_t>({std::abs(b.low), std::abs(b.high), 1}) - 1;
    result.low = a.low >= 0 ? 0 : -most;
    result.high = most;
  }
  result.undefined = Any({a.undefined, b.undefined, std::move(wrong)});
  if (IsTrue(result.undefined)) return {.undefined = Number(1)};
  if (IsConstant(result.term)) result.low = result.high = result.term.number;
  result.low = std::clamp(result.low, kLeast, kMost);
  result.high = std::clamp(result.high, kLeast, kMost);
  return result;
}

CheckedTerm Connect(bool is_and, const std::vector<CheckedTerm>& operands) {
  CheckedTerm result{Number(is_and)};
  for (const CheckedTerm& operand : operands) {
    const Term goes_on = is_and ? result.term : Not(result.term);
    result.undefined = Any({result.undefined, All({goes_on, operand.undefined})});
    result.term = (is_and ? All : Any)({result.term, Truth(operand)});
  }
  return result;
}

}  // namespace

Term Truth(const CheckedTerm& value) {
  return value.low >= 0 && value.high <= 1 ? value.term : Not(Equals(value, 0));
}

CheckedTerm ValueOf(const Expression& expression,
                    const std::function<CheckedTerm(const Expression&)>& leaf) {
  using From = Expression::Kind;
  const std::vector<CheckedTerm> operands =
      Map(expression.operands, [&](const Expression& it) { return ValueOf(it, leaf); });
  static constexpr std::pair<From, Op> kBinary[] = {
      {From::kAdd, Op::kAdd},           {From::kSubtract, Op::kSubtract},
      {From::kMultiply, Op::kMultiply}, {From::kDivide, Op::kDivide},
      {From::kRemainder, Op::kModulo},  {From::kLess, Op::kLess},
      {From::kAtMost, Op::kAtMost},     {From::kEqual, Op::kEqual}};
  for (const auto& [from, op] : kBinary) {
    if (expression.kind == from) return Combine(op, operands[0], operands[1]);
  }
  switch (expression.kind) {
    case From::kConstant:
      return Exactly(expression.number);
    case From::kNot:
      return {.term = Not(Truth(operands[0])), .undefined = operands[0].undefined};
    case From::kNegate:
      return Combine(Op::kSubtract, Exactly(0), operands[0]);
    case From::kAnd:
    case From::kOr:
      return Connect(expression.kind == From::kAnd, operands);
    case From::kConditional: {
      const Term test = Truth(operands[0]);
      const CheckedTerm& then = operands[1];
      const CheckedTerm& otherwise = operands[2];
      return {Either(test, then.term, otherwise.term), std::min(then.low, otherwise.low),
              std::max(then.high, otherwise.high),
              Any({operands[0].undefined, All({test, then.undefined}),
                   All({Not(test), otherwise.undefined})})};
    }
    default:
      return leaf(expression);
  }
}

}  // namespace lockstep::statechart::steps
