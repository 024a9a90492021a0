#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "tester/models/timed/model/term.h"

namespace lockstep::model {
namespace {

using Kind = Term::Kind;

class Emitter {
 public:
  explicit Emitter(Program& program, bool as_formula = false)
      : program_(program), as_formula_(as_formula) {}

  int32_t Here() const { return static_cast<int32_t>(program_.instructions.size()); }

  int32_t Put(Place place, Op op, int32_t a = 0, int32_t b = 0, int32_t c = 0) {
    program_.places.push_back(place);
    return Append(program_.instructions, {op, a, b, c});
  }

  // Leaves the term's value on the stack.
  void Value(const Term& term) {
    const int32_t flag = term.flag ? 1 : 0;
    switch (term.kind) {
        // clang-format off
      case Kind::kConstant:    Plain(term, Op::kPush, term.value); break;
      case Kind::kBinary:      Plain(term, term.op); break;
      case Kind::kForAll:      Reduce(term, Op::kBoth); break;
      case Kind::kExists:      Reduce(term, Op::kEither); break;
      case Kind::kSum:         Reduce(term, Op::kAdd); break;
      case Kind::kCheck:       Plain(term, Op::kCheck, term.range.lower, term.range.upper); break;
      case Kind::kCall:        Plain(term, Op::kCall, term.function->code.start); break;
      case Kind::kFail:
      case Kind::kUnsupported: Plain(term, Op::kFail, term.value); break;
      case Kind::kLoad:        Load(term); break;
      case Kind::kLocation:    Plain(term, Op::kLoadState, term.value); break;
      case Kind::kSameBlocks:  Plain(term, Op::kSameBlocks, term.value); break;
      case Kind::kStore:       Plain(term, Op::kStore); break;
      case Kind::kModify:      Modify(term); break;
      case Kind::kCopy:        Plain(term, Op::kCopy, term.value); break;
      case Kind::kConstrain:   Plain(term, as_formula_ ? Op::kAtom : Op::kConstrain, flag); break;
      case Kind::kRate:        Plain(term, Op::kSetRate); break;
      case Kind::kReset:       Plain(term, Op::kResetClock); break;
      case Kind::kDeadlock:    Plain(term, Op::kDeadlock, flag); break;
      // clang-format on
      case Kind::kIndex:
        Plain(term, Op::kIndex, term.range.lower, term.range.upper, term.value);
        break;
      case Kind::kAnd:
      case Kind::kOr:
        if (as_formula_ && term.timed)
          return Reduce(term, term.kind == Kind::kAnd ? Op::kBoth : Op::kEither);
        Choose(term, [&](bool truth) { Put(term.place, Op::kPush, truth ? 1 : 0); });
        break;
      case Kind::kConditional:
        Choose(*term.operands[0], [&](bool truth) { Value(*term.operands[truth ? 1 : 2]); });
        break;
      default:
        Effect(term);
        Put(term.place, Op::kPush, 0);
    }
  }

  // Leaves the stack as it was.
  void Effect(const Term& term) {
    switch (term.kind) {
      case Kind::kConstant:
        break;
      case Kind::kSequence:
        for (const Term* operand : term.operands) Effect(*operand);
        break;
      case Kind::kConditional:
        Choose(*term.operands[0], [&](bool truth) { Effect(*term.operands[truth ? 1 : 2]); });
        break;
      case Kind::kLoop:
        Loop(term);
        break;
      case Kind::kForEach: {
        Jumps breaks;
        OverRange(term, [&] { breaks = LoopBody(*term.operands[0]); });
        Land(breaks);
        break;
      }
      case Kind::kBreak:
        exits_.breaks.push_back(Put(term.place, Op::kJump));
        break;
      case Kind::kContinue:
        exits_.continues.push_back(Put(term.place, Op::kJump));
        break;
      case Kind::kReturn:
        Plain(term, Op::kReturn);
        break;
      default:
        Value(term);
        Put(term.place, Op::kPop);
    }
  }

 private:
  using Jumps = std::vector<int32_t>;  // Instructions whose target is not yet known.

  struct LoopExits {
    Jumps breaks;
    Jumps continues;
  };

  void Land(const Jumps& jumps) {
    for (const int32_t jump : jumps) program_.instructions[jump].a = Here();
  }

  // Pushes the operands and applies `op`.
  void Plain(const Term& term, Op op, int32_t a = 0, int32_t b = 0, int32_t c = 0) {
    for (const Term* operand : term.operands) Value(*operand);
    Put(term.place, op, a, b, c);
  }

  void JumpIf(bool truth, const Term& term, Jumps& jumps) {
    if (term.kind != Kind::kAnd && term.kind != Kind::kOr) {
      Value(term);
      jumps.push_back(Put(term.place, truth ? Op::kJumpIfTrue : Op::kJumpIfFalse));
      return;
    }
    const bool decisive = term.kind == Kind::kOr;
    Jumps past;
    for (size_t i = 0; i + 1 < term.operands.size(); ++i) {
      JumpIf(decisive, *term.operands[i], decisive == truth ? jumps : past);
    }
    JumpIf(truth, *term.operands.back(), jumps);
    Land(past);
  }

  void Choose(const Term& condition, absl::FunctionRef<void(bool)> arm) {
    Jumps otherwise;
    JumpIf(false, condition, otherwise);
    arm(true);
    const int32_t done = Put(condition.place, Op::kJump);
    Land(otherwise);
    arm(false);
    Land({done});
  }

  void Load(const Term& term) {
    const Term& address = *term.operands[0];
    if (!address.is_constant()) {
      Plain(term, Op::kLoad);
      return;
    }
    const bool local = SegmentOf(address.value) == Segment::kLocal;
    Put(term.place, local ? Op::kLoadLocal : Op::kLoadState, CellOf(address.value));
  }

  void Modify(const Term& term) {
    Value(*term.operands[0]);
    Put(term.place, Op::kDuplicate);
    Put(term.place, Op::kLoad);
    Value(*term.operands[1]);
    Put(term.place, term.op);
    if (term.flag) {
      Put(term.place, Op::kPush, 0);
      Put(term.place, Op::kNotEqual);
    }
    Put(term.place, Op::kStore);
  }

  // Joins `operand` to the value on the stack, and jumps if no later operand can change that.
  void Accumulate(Op op, const Term& operand, Jumps& decided) {
    Value(operand);
    Put(operand.place, op);
    if (op == Op::kAdd) return;
    Put(operand.place, Op::kDuplicate);
    if (op == Op::kEither) {
      Put(operand.place, Op::kPush, 1);
      Put(operand.place, Op::kNotEqual);
    }
    decided.push_back(Put(operand.place, Op::kJumpIfFalse));
  }

  // Joins the operands, or for a quantifier the values of its body.
  void Reduce(const Term& term, Op op) {
    Jumps decided;
    Put(term.place, Op::kPush, op == Op::kBoth ? 1 : 0);
    const auto join = [&] {
      for (const Term* operand : term.operands) Accumulate(op, *operand, decided);
    };
    term.kind == Kind::kAnd || term.kind == Kind::kOr ? join() : OverRange(term, join);
    Land(decided);
  }

  void OverRange(const Term& term, absl::FunctionRef<void()> body) {
    Put(term.place, Op::kPush, term.range.lower);
    const int32_t start = Put(term.place, Op::kSetLocal, term.value);
    body();
    Put(term.place, Op::kLoadLocal, term.value);
    Put(term.place, Op::kPush, term.range.upper);
    Put(term.place, Op::kLess);
    const int32_t done = Put(term.place, Op::kJumpIfFalse);
    Put(term.place, Op::kLoadLocal, term.value);
    Put(term.place, Op::kPush, 1);
    Put(term.place, Op::kAdd);
    Put(term.place, Op::kRepeat, start);
    Land({done});
  }

  // Returns the jumps that leave the loop.
  Jumps LoopBody(const Term& body) {
    LoopExits outer = std::exchange(exits_, {});
    Effect(body);
    Land(exits_.continues);
    return std::exchange(exits_, std::move(outer)).breaks;
  }

  void Loop(const Term& term) {
    Jumps enter;
    if (term.flag) enter.push_back(Put(term.place, Op::kJump));
    const int32_t start = Here();
    Jumps done;
    JumpIf(false, *term.operands[0], done);
    Land(enter);
    const Jumps breaks = LoopBody(*term.operands[1]);
    Effect(*term.operands[2]);
    Put(term.place, Op::kRepeat, start);
    Land(done);
    Land(breaks);
  }

  Program& program_;
  bool as_formula_;
  LoopExits exits_;
};

}  // namespace

Code Emit(const Term& term, Program& program, bool as_formula) {
  Emitter emitter(program, as_formula);
  const Code code = {emitter.Here(), term.place};
  emitter.Value(term);
  emitter.Put(term.place, Op::kReturn);
  program.stack_size = std::max(program.stack_size, term.stack);
  return code;
}

Code Emit(const Function& function, Program& program) {
  Emitter emitter(program);
  const Place place = function.body->place;
  const Code code = {emitter.Here(), place};
  for (auto last = function.parameters.rbegin(); last != function.parameters.rend(); ++last) {
    if (last->kind == Function::Parameter::Kind::kBlock) {
      emitter.Put(place, Op::kTakeBlock, AddressOf(Segment::kLocal, last->cell), last->size);
    } else {
      emitter.Put(place, Op::kSetLocal, last->cell);
    }
  }
  emitter.Effect(*function.body);
  return code;
}

}  // namespace lockstep::model
