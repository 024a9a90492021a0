// The binary operators, shared by constant folding and the machine so that the two cannot differ.
#ifndef TESTER_MODELS_TIMED_MODEL_ARITHMETIC_H_
#define TESTER_MODELS_TIMED_MODEL_ARITHMETIC_H_

#include <algorithm>
#include <cstdint>

#include "tester/models/timed/model/program.h"

namespace lockstep::model {

// Outside 32 bits, like any other result that is not valid.
inline constexpr int64_t kNoResult = INT64_MAX;

inline int64_t Power(int64_t base, int64_t exponent) {
  if (exponent < 0) return kNoResult;
  if (exponent > 32) exponent = 32 + (exponent % 2);  // Only 0, 1 and -1 get this far.
  int64_t result = 1;
  for (; exponent > 0 && kAnyValue.Contains(result); --exponent) result *= base;
  return result;
}

// For 32-bit operands. The operation is valid if the result fits in 32 bits too.
[[gnu::always_inline]] inline int64_t Apply(Op op, int64_t x, int64_t y) {
  switch (op) {
      // clang-format off
    case Op::kAdd:        return x + y;
    case Op::kSubtract:   return x - y;
    case Op::kMultiply:   return x * y;
    case Op::kDivide:     return y == 0 ? kNoResult : x / y;
    case Op::kModulo:     return y == 0 ? kNoResult : x % y;
    case Op::kPower:      return Power(x, y);
    case Op::kShiftLeft:  return y < 0 ? kNoResult : x << std::min<int64_t>(y, 32);
    case Op::kShiftRight: return y < 0 ? kNoResult : x >> std::min<int64_t>(y, 32);
    case Op::kMinimum:    return std::min(x, y);
    case Op::kMaximum:    return std::max(x, y);
    case Op::kBitAnd:     return x & y;
    case Op::kBitOr:      return x | y;
    case Op::kBitXor:     return x ^ y;
    case Op::kLess:       return x < y ? 1 : 0;
    case Op::kAtMost:     return x <= y ? 1 : 0;
    case Op::kEqual:      return x == y ? 1 : 0;
    case Op::kNotEqual:   return x != y ? 1 : 0;
    case Op::kAtLeast:    return x >= y ? 1 : 0;
    case Op::kGreater:    return x > y ? 1 : 0;
    default:              return kNoResult;
      // clang-format on
  }
}

}  // namespace lockstep::model

#endif  // TESTER_MODELS_TIMED_MODEL_ARITHMETIC_H_
