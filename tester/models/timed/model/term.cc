#include "tester/models/timed/model/term.h"

#include <algorithm>
#include <utility>

namespace lockstep::model {
namespace {

using Kind = Term::Kind;

// The most that the code for one term pushes on top of its operands.
constexpr int kStackSlack = 3;

bool IsWrite(Kind kind) {
  return kind == Kind::kStore || kind == Kind::kModify || kind == Kind::kCopy;
}

bool IsLocalAddress(const Term* address) {
  while (address->kind == Kind::kIndex) address = address->operands[0];
  return address->is_constant() && SegmentOf(address->value) == Segment::kLocal;
}

void Summarize(Term& term) {
  const Kind kind = term.kind;
  term.timed = kind == Kind::kConstrain || kind == Kind::kRate || kind == Kind::kDeadlock;
  term.writes_local = IsWrite(kind) && IsLocalAddress(term.operands[0]);
  term.writes_other = kind == Kind::kReset || (IsWrite(kind) && !term.writes_local);
  term.height = 0;
  term.stack = 0;
  if (kind == Kind::kCall) {
    term.writes_other = term.function->body->writes_other;
    term.height = term.function->body->height;
    term.stack = term.function->body->stack;
  }
  for (const Term* operand : term.operands) {
    term.timed |= operand->timed;
    term.writes_local |= operand->writes_local;
    term.writes_other |= operand->writes_other;
    term.height = std::max(term.height, operand->height);
    term.stack = std::max(term.stack, operand->stack);
  }
  term.height += 1;
  term.stack += kStackSlack + (kind == Kind::kCall ? static_cast<int>(term.operands.size()) : 0);
}

}  // namespace

bool Term::is_truth_value() const {
  if (kind == Kind::kBinary) return IsComparison(op);
  return timed || kind == Kind::kAnd || kind == Kind::kOr || kind == Kind::kForAll ||
         kind == Kind::kExists || kind == Kind::kSameBlocks;
}

const Term* Terms::Add(Term term) {
  if (const Term* simpler = Fold(term)) return simpler;
  Summarize(term);
  return &terms_.emplace_back(std::move(term));
}

const Term* Terms::Make(Kind kind, Place place, std::vector<const Term*> operands, int32_t value,
                        Range range) {
  return Add({kind, place, std::move(operands), value, range});
}

const Term* Terms::Binary(Op op, Place place, const Term* x, const Term* y) {
  return Add({.kind = Kind::kBinary, .place = place, .operands = {x, y}, .op = op});
}

const Term* Terms::Element(Place place, const Term* array, const Term* index, Range indices,
                           int32_t size) {
  return Make(Kind::kIndex, place, {array, index}, size, indices);
}

const Term* Terms::Constrain(Place place, const Term* left, const Term* right, const Term* bound,
                             bool strict) {
  return Add(
      {.kind = Kind::kConstrain, .place = place, .operands = {left, right, bound}, .flag = strict});
}

const Term* Terms::Negate(Place place, const Term* x) {
  return Binary(Op::kSubtract, place, Constant(0), x);
}

const Term* Terms::Truth(const Term* x) {
  return x->is_truth_value() ? x : Binary(Op::kNotEqual, x->place, x, Constant(0));
}

const Term* Terms::Not(const Term* x) {
  return x->timed ? NotTimed(*x) : Binary(Op::kEqual, x->place, x, Constant(0));
}

const Term* Terms::NotTimed(const Term& term) {
  Term opposite = term;
  switch (term.kind) {
    case Kind::kConstrain:
      opposite.operands = {term.operands[1], term.operands[0],
                           Negate(term.place, term.operands[2])};
      [[fallthrough]];
    case Kind::kDeadlock:
      opposite.flag = !term.flag;
      return Add(opposite);
    case Kind::kConditional:
      opposite.operands = {term.operands[0], Not(term.operands[1]), Not(term.operands[2])};
      return Add(opposite);
    case Kind::kAnd:
    case Kind::kOr:
      opposite.kind = term.kind == Kind::kAnd ? Kind::kOr : Kind::kAnd;
      break;
    case Kind::kForAll:
    case Kind::kExists:
      opposite.kind = term.kind == Kind::kForAll ? Kind::kExists : Kind::kForAll;
      break;
    default:  // A rate has no negation. The flag marks it for the reader to refuse.
      opposite.flag = true;
      return Add(opposite);
  }
  for (const Term*& operand : opposite.operands) operand = Not(operand);
  return Add(opposite);
}

const Term* Terms::FoldJunction(Term& term) {
  const int32_t neutral = term.kind == Kind::kAnd ? 1 : 0;
  std::vector<const Term*>& operands = term.operands;
  std::erase_if(operands, [&](const Term* x) { return x->is_constant() && x->value == neutral; });
  const auto decisive = std::ranges::find_if(operands, &Term::is_constant);
  if (decisive != operands.end()) operands.erase(decisive + 1, operands.end());
  if (operands.empty()) return Constant(neutral);
  return operands.size() == 1 ? operands[0] : nullptr;
}

const Term* Terms::Fold(Term& term) {
  if (term.kind == Kind::kAnd || term.kind == Kind::kOr) return FoldJunction(term);
  if (term.operands.empty() || !term.operands[0]->is_constant()) return nullptr;
  const int32_t x = term.operands[0]->value;
  if (term.kind == Kind::kConditional) return term.operands[x != 0 ? 1 : 2];
  if (!term.operands.back()->is_constant()) return nullptr;
  const int32_t y = term.operands.back()->value;
  switch (term.kind) {
    case Kind::kBinary: {
      const int64_t result = Apply(term.op, x, y);
      return kAnyValue.Contains(result) ? Constant(static_cast<int32_t>(result)) : nullptr;
    }
    case Kind::kIndex:
      return term.range.Contains(y) ? Constant(x + ((y - term.range.lower) * term.value)) : nullptr;
    case Kind::kCheck:
      return term.range.Contains(x) ? term.operands[0] : nullptr;
    case Kind::kLoad:
      return SegmentOf(x) == Segment::kConstant ? Constant(program_->constants[CellOf(x)])
                                                : nullptr;
    default:
      return nullptr;
  }
}

}  // namespace lockstep::model
