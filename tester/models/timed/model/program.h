// Compiled expressions: code for a small stack machine, with names already turned into addresses.
#ifndef TESTER_MODELS_TIMED_MODEL_PROGRAM_H_
#define TESTER_MODELS_TIMED_MODEL_PROGRAM_H_

#include <algorithm>
#include <compare>
#include <cstdint>
#include <string>
#include <vector>

#include "tester/text/source.h"

namespace lockstep::model {

using text::Place;

// The integers from `lower` to `upper`, both included.
struct Range {
  int32_t lower = 0;
  int32_t upper = 0;

  bool Contains(int64_t value) const { return lower <= value && value <= upper; }
  int64_t size() const { return int64_t{upper} - lower + 1; }
  friend auto operator<=>(Range, Range) = default;
};

inline constexpr Range kAnyValue = {INT32_MIN, INT32_MAX};

// Where a compiled expression starts in the program. An empty guard or invariant is true.
struct Code {
  int32_t start = -1;
  Place place;  // Of the whole expression.

  bool empty() const { return start < 0; }
};

// An address is a segment in its top bits and a cell's number in the rest. There is no recursion,
// so each local variable and parameter has a fixed cell.
enum class Segment : uint8_t { kState, kLocal, kConstant };

inline constexpr int32_t kSegmentSize = 1 << 28;

constexpr int32_t AddressOf(Segment segment, int32_t cell) {
  return (static_cast<int32_t>(segment) * kSegmentSize) + cell;
}
constexpr Segment SegmentOf(int32_t address) {
  return static_cast<Segment>(address / kSegmentSize);
}
constexpr int32_t CellOf(int32_t address) { return address % kSegmentSize; }

// Comments give the stack before and after, top last, and the use of an instruction's a, b and c.
enum class Op : uint8_t {
  // x y -> x op y
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kModulo,
  kPower,
  kShiftLeft,
  kShiftRight,
  kMinimum,
  kMaximum,
  kBitAnd,
  kBitOr,
  kBitXor,
  kLess,
  kAtMost,
  kEqual,
  kNotEqual,
  kAtLeast,
  kGreater,

  kPush,        // -> a
  kPop,         // x ->
  kDuplicate,   // x -> x x
  kLoadState,   // -> the value in cell a
  kLoadLocal,   // -> the value in cell a
  kSetLocal,    // x -> ; stores into cell a, unchecked
  kLoad,        // address -> value
  kStore,       // address x -> address
  kCopy,        // to from -> to; copies a cells
  kTakeBlock,   // from -> ; copies b cells to address a
  kSameBlocks,  // address address -> whether a cells are equal
  kIndex,       // base i -> base + (i - a) * c, for i from a to b
  kCheck,       // x -> x, for x from a to b

  kJump,         // To a.
  kJumpIfFalse,  // x ->
  kJumpIfTrue,   // x ->
  kRepeat,       // Back to a, counting a step.
  kCall,         // arguments -> result; the function starts at a
  kReturn,       // Also ends the whole run.
  kFail,         // With messages[a].

  kConstrain,   // left right bound -> 1; strict if a
  kResetClock,  // clock x -> x
  kSetRate,     // clock rate -> 1

  // These work on handles of formulas (machine.h), of which 0 and 1 are false and true.
  kAtom,      // left right bound -> handle; strict if a
  kDeadlock,  // -> handle; negated if a
  kBoth,      // handle handle -> handle
  kEither,    // handle handle -> handle
};

inline bool IsComparison(Op op) { return op >= Op::kLess && op <= Op::kGreater; }

// Outside 32 bits, like any other result that is not valid.
inline constexpr int64_t kNoResult = INT64_MAX;

inline int64_t Power(int64_t base, int64_t exponent) {
  if (exponent < 0) return kNoResult;
  if (exponent > 32) exponent = 32 + (exponent % 2);  // Only 0, 1 and -1 get this far.
  int64_t result = 1;
  for (; exponent > 0 && kAnyValue.Contains(result); --exponent) result *= base;
  return result;
}

// A binary operator, for constant folding and the machine alike so that the two cannot differ. The
// operands have 32 bits, and the operation is valid if the result does too.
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

struct Instruction {
  Op op = Op::kReturn;
  int32_t a = 0;
  int32_t b = 0;
  int32_t c = 0;
};

struct Local {
  std::string name;
  Range range;
};

struct Program {
  std::vector<Instruction> instructions;
  std::vector<Place> places;  // Of each instruction.
  std::vector<Local> locals;
  std::vector<int32_t> constants;  // Constant arrays and structs.
  std::vector<std::string> messages;
  int stack_size = 0;  // Enough for any code.
};

}  // namespace lockstep::model

#endif  // TESTER_MODELS_TIMED_MODEL_PROGRAM_H_
