#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "tester/models/timed/uppaal/passes.h"

namespace lockstep::uppaal {
namespace {

using model::Op;
using TermKind = Term::Kind;
using Kind = Type::Kind;

bool IsIgnored(const Value& value) { return value.type->kind == Kind::kIgnored; }

bool HasClocks(const Value& value) {
  return value.type->kind == Kind::kClock || value.type->kind == Kind::kClockSum;
}

Value Mismatch(Compilation& work, const Value& value, absl::string_view expected) {
  return work.Error(value.place, "expected ", expected, ", but this is ", Describe(*value.type));
}

// It only counts against a model whose guards, invariants or integers can depend on it.
const Term* DependsOnDouble(Compilation& work, Place place) {
  return work.Failure(TermKind::kUnsupported, place,
                      "a decision or an integer that depends on a double, string or hybrid clock");
}

Value AsClockSum(Compilation& work, const Value& value) {
  if (value.type->kind == Kind::kClockSum) return value;
  const bool is_clock = value.type->kind == Kind::kClock;
  Value sum = work.Number(is_clock ? work.terms.Constant(0) : AsNumber(work, value), value.place,
                          Kind::kClockSum);
  if (is_clock) sum.plus = value.term;
  return sum;
}

Value AddClockSums(Compilation& work, Op op, Place place, Value left, Value right) {
  if (op == Op::kSubtract) std::swap(right.plus, right.minus);
  if ((left.plus != nullptr && right.plus != nullptr) ||
      (left.minus != nullptr && right.minus != nullptr)) {
    work.Unsupported(place, "a sum of clocks; only x ~ e and x - y ~ e can be tested");
  }
  if (left.plus == nullptr) left.plus = right.plus;
  if (left.minus == nullptr) left.minus = right.minus;
  left.term = work.terms.Binary(op, place, left.term, right.term);
  return left;
}

// left <= right, or left < right.
const Term* Constraint(Compilation& work, Place place, const Value& left, const Value& right,
                       bool strict) {
  // 0 <= plus - minus + bound is minus - plus <= bound.
  const Value slack = AddClockSums(work, Op::kSubtract, place, right, left);
  const auto clock = [&](const Term* term) {
    return term == nullptr ? work.terms.Constant(0) : term;
  };
  return work.terms.Constrain(place, clock(slack.minus), clock(slack.plus), slack.term, strict);
}

const Term* CompareClocks(Compilation& work, Op op, Place place, const Value& a, const Value& b) {
  if (op == Op::kLess || op == Op::kAtMost) return Constraint(work, place, a, b, op == Op::kLess);
  if (op == Op::kGreater || op == Op::kAtLeast)
    return Constraint(work, place, b, a, op == Op::kGreater);
  const bool differ = op == Op::kNotEqual;
  return work.terms.Make(
      differ ? TermKind::kOr : TermKind::kAnd, place,
      {Constraint(work, place, a, b, differ), Constraint(work, place, b, a, differ)});
}

Value ClockBinary(Compilation& work, Op op, Place place, const Value& left, const Value& right) {
  const Value a = AsClockSum(work, left);
  const Value b = AsClockSum(work, right);
  if (op == Op::kAdd || op == Op::kSubtract) return AddClockSums(work, op, place, a, b);
  if (!IsComparison(op)) {
    if (work.use != Compilation::Use::kPlain) {
      work.Unsupported(place, "arithmetic on a clock; only x ~ e and x - y ~ e can be tested");
    }
    return IgnoredResult(work, place, {left, right});  // It may go into a double.
  }
  if (work.use == Compilation::Use::kPlain) {
    const char* const feature = "testing a clock outside a guard, an invariant or a query";
    return work.Truth(work.Failure(TermKind::kUnsupported, place, feature), place);
  }
  return work.Truth(CompareClocks(work, op, place, a, b), place);
}

Value CompareAggregates(Compilation& work, Op op, Place place, const Value& a, const Value& b) {
  if ((op != Op::kEqual && op != Op::kNotEqual) || a.type->storage != Type::Storage::kVariables) {
    return Mismatch(work, a, "an integer");
  }
  if (a.type->leaves != a.type->size) return work.Number(DependsOnDouble(work, place), place);
  const Term* left = MayWrite(b) ? Temporary(work, a, *a.type).term : a.term;
  const Term* right = Converted(work, b, *a.type);
  const Term* same = work.terms.Make(TermKind::kSameBlocks, place, {left, right}, a.type->size);
  return work.Truth(op == Op::kEqual ? same : work.terms.Not(same), place);
}

bool RequireWritable(Compilation& work, const Value& target) {
  if (!target.writable) work.Error(target.place, "this cannot be changed: it is not a variable");
  return target.writable;
}

Value WithTerm(Value value, const Term* term) {
  value.term = term;
  return value;
}

std::string Bounds(model::Range range) {
  return absl::StrCat("[", range.lower, ",", range.upper, "]");
}

std::string ChannelKind(const Type& type) {
  return absl::StrCat("'", type.urgent ? "urgent " : "", type.broadcast ? "broadcast " : "",
                      "chan'");
}

// An urgent channel allows the fewest edges, since they can have no clock guards.
int Capability(const Type& channel) {
  if (channel.urgent) return 0;
  return channel.broadcast ? 1 : 2;
}

// As in UPPAAL, an object keeps its own kind and range whatever a reference to it declares, and a
// channel must allow all that the parameter's kind does. The types have the same shape.
void CompareReferenced(Compilation& work, Place place, const Type& given, const Type& declared) {
  if (given.urgent != declared.urgent || given.broadcast != declared.broadcast) {
    const std::string kinds = absl::StrCat("the parameter is ", ChannelKind(declared),
                                           ", but this is ", ChannelKind(given));
    if (Capability(given) < Capability(declared)) work.Error(place, kinds);
    work.diagnostics.Warn(place, kinds, ", and stays so");
  } else if (declared.kind == Kind::kArray) {
    if (given.range != declared.range) {
      work.diagnostics.Warn(place, "this array's indices ", Bounds(given.range), " become ",
                            Bounds(declared.range), " in the parameter");
    }
    CompareReferenced(work, place, *given.element, *declared.element);
  } else if (declared.bounded && !(declared.range.Contains(given.range.lower) &&
                                   declared.range.Contains(given.range.upper))) {
    work.diagnostics.Warn(place, "this is passed by reference, so it keeps its range ",
                          Bounds(given.range), "; the parameter's ", Bounds(declared.range),
                          " is not checked");
  }
  for (size_t i = 0; i < declared.fields.size(); ++i) {
    CompareReferenced(work, place, *given.fields[i].type, *declared.fields[i].type);
  }
}

}  // namespace

const Term* AsNumber(Compilation& work, const Value& value) {
  if (IsIgnored(value)) return DependsOnDouble(work, value.place);
  if (!value.type->is_number()) return Mismatch(work, value, "an integer or a bool").term;
  if (value.term->timed) {
    return work.Error(value.place, "a clock constraint cannot be used as a value").term;
  }
  return value.is_object ? work.terms.Make(TermKind::kLoad, value.place, {value.term}) : value.term;
}

const Term* AsCondition(Compilation& work, const Value& value) {
  return value.term->timed ? value.term : work.terms.Truth(AsNumber(work, value));
}

bool MayWrite(const Value& value) { return value.term->writes_local || value.term->writes_other; }

const Term* Discarded(Compilation& work, const Value& value) {
  return MayWrite(value) ? value.term : work.terms.Constant(0);
}

Value IgnoredResult(Compilation& work, Place place, const std::vector<Value>& operands) {
  const auto effects = Map(operands, [&](const Value& one) { return Discarded(work, one); });
  return work.Ignored(work.terms.Make(TermKind::kSequence, place, effects), place);
}

const Term* Converted(Compilation& work, const Value& value, const Type& type) {
  if (type.kind == Kind::kInt) return AsNumber(work, value);
  if (type.kind == Kind::kBool) return work.terms.Truth(AsNumber(work, value));
  if (type.kind == Kind::kIgnored) return Discarded(work, value);
  if (!type.is_aggregate() || type.storage != Type::Storage::kVariables) {
    return work.Error(value.place, Describe(type), " cannot be copied").term;
  }
  work.Spend(type.leaves, value.place);
  return SameShape(*value.type, type) ? value.term : Mismatch(work, value, Describe(type)).term;
}

const Term* Checked(Compilation& work, Place place, const Term* term, const Type& type) {
  if (type.kind != Kind::kInt) return term;
  return work.terms.Make(TermKind::kCheck, place, {term}, 0, CellRange(type, type.is_const));
}

const Term* Referenced(Compilation& work, const Value& value, const Type& type) {
  work.Spend(type.leaves, value.place);
  if (!SameShape(*value.type, type)) return Mismatch(work, value, Describe(type)).term;
  if (type.kind == Kind::kIgnored) return Discarded(work, value);
  if (!value.is_object || (!value.writable && !type.is_const)) {
    return work.Error(value.place, "this is passed by reference, so it must be a variable").term;
  }
  CompareReferenced(work, value.place, *value.type, type);
  return value.term;
}

Value Temporary(Compilation& work, const Value& value, const Type& type) {
  Value copy = work.AddLocalObject(type, {"the argument", value.place}, true);
  copy.writable = true;
  copy = Assign(work, value.place, copy, value);
  copy.writable = false;
  return copy;
}

const Term* Offset(Compilation& work, const Term* address, int32_t offset) {
  if (offset == 0) return address;
  return work.terms.Binary(Op::kAdd, address->place, address, work.terms.Constant(offset));
}

Value Binary(Compilation& work, Op op, Place place, const Value& left, const Value& right) {
  if (IsIgnored(left) || IsIgnored(right)) {
    if (!IsComparison(op)) return IgnoredResult(work, place, {left, right});
    return work.Truth(DependsOnDouble(work, place), place);
  }
  if (HasClocks(left) || HasClocks(right)) return ClockBinary(work, op, place, left, right);
  if (left.type->is_aggregate()) return CompareAggregates(work, op, place, left, right);
  const Term* x = AsNumber(work, left);
  return work.Number(work.terms.Binary(op, place, x, AsNumber(work, right)), place,
                     IsComparison(op) ? Kind::kBool : Kind::kInt);
}

Value Conditional(Compilation& work, const Value& condition, const Value& then,
                  const Value& other) {
  const Place place = condition.place;
  const Term* test = AsNumber(work, condition);
  const auto choose = [&](const Term* first, const Term* second) {
    return work.terms.Make(TermKind::kConditional, place, {test, first, second});
  };
  if (IsIgnored(then) || IsIgnored(other)) {
    return work.Ignored(choose(Discarded(work, then), Discarded(work, other)), place);
  }
  if (then.term->timed || other.term->timed) {
    return work.Truth(choose(AsCondition(work, then), AsCondition(work, other)), place);
  }
  const bool both_void = then.type->kind == Kind::kVoid && other.type->kind == Kind::kVoid;
  if (both_void || (then.is_object && other.is_object && SameShape(*then.type, *other.type) &&
                    (then.type->kind != Kind::kArray || then.type->range == other.type->range))) {
    Value either = WithTerm(then, choose(then.term, other.term));
    either.writable &= other.writable;
    return either;
  }
  return work.Number(choose(AsNumber(work, then), AsNumber(work, other)), place);
}

Value Assign(Compilation& work, Place place, const Value& target, const Value& source) {
  if (IsIgnored(target)) return IgnoredResult(work, place, {target, source});
  if (!RequireWritable(work, target)) return target;
  if (target.type->kind == Kind::kClock) {
    if (HasClocks(source)) work.Unsupported(place, "setting a clock from a clock");
    return work.Number(
        work.terms.Make(TermKind::kReset, place, {target.term, AsNumber(work, source)}), place);
  }
  const TermKind kind = target.type->is_aggregate() ? TermKind::kCopy : TermKind::kStore;
  const Term* from = Converted(work, source, *target.type);
  return WithTerm(target, work.terms.Make(kind, place, {target.term, from}, target.type->size));
}

Value Modify(Compilation& work, Op op, Place place, const Value& target, const Value& source) {
  if (IsIgnored(target)) return IgnoredResult(work, place, {target, source});
  if (!target.type->is_number()) return Mismatch(work, target, "an integer");
  if (!RequireWritable(work, target)) return target;
  return WithTerm(target, work.terms.Add({.kind = TermKind::kModify,
                                          .place = place,
                                          .operands = {target.term, AsNumber(work, source)},
                                          .op = op,
                                          .flag = target.type->kind == Kind::kBool}));
}

Value Rate(Compilation& work, Place place, const Value& clock, const Value& rate) {
  if (work.use != Compilation::Use::kInvariant) {
    return work.Error(place, "a rate can only be set in an invariant");
  }
  if (IsIgnored(clock)) return work.Truth(work.terms.Constant(1), place);
  if (clock.type->kind != Kind::kClock) return Mismatch(work, clock, "a clock");
  const Term* term = IsIgnored(rate) || HasClocks(rate) ? nullptr : AsNumber(work, rate);
  if (term == nullptr || (term->is_constant() && term->value != 0 && term->value != 1)) {
    return work.Unsupported(place, "differential equations; a clock's rate must be 0 or 1");
  }
  return work.Truth(work.terms.Make(TermKind::kRate, place, {clock.term, term}), place);
}

}  // namespace lockstep::uppaal
