#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tester/models/timed/uppaal/passes.h"

namespace lockstep::uppaal {
namespace {

using model::Op;
using syntax::Expression;
using Kind = Expression::Kind;
using TermKind = Term::Kind;
using TypeKind = Type::Kind;

class Binder {
 public:
  explicit Binder(const Scope& scope) : scope_(scope), work_(scope.compilation()) {}

  Value Bind(const Expression& expression) {
    if (!work_.Spend(10, expression.place)) return work_.Error(expression.place, "");
    const Value value = Dispatch(expression);
    work_.Within(value.term->height, kMaxHeight, "levels of expressions and calls",
                 expression.place);
    return work_.ok() ? value : work_.Error(expression.place, "");
  }

 private:
  bool InQuery() const { return work_.use == Compilation::Use::kQuery; }

  Value Dispatch(const Expression& expression) {
    const Place place = expression.place;
    switch (expression.kind) {
      case Kind::kInteger:
        return work_.Constant(expression.value, place);
      case Kind::kIgnored:
        return work_.Ignored(work_.terms.Constant(0), place);
      case Kind::kName:
        return Name(expression);
      case Kind::kIndex:
        return Index(expression);
      case Kind::kField:
        return Field(expression);
      case Kind::kCall:
        return Call(expression);
      case Kind::kNot:
        return Not(expression);
      case Kind::kBinary:
      case Kind::kAssign:
      case Kind::kModify:
      case Kind::kPostfix:
        return BinaryOperation(expression);
      case Kind::kAnd:
      case Kind::kOr:
        return Junction(expression);
      case Kind::kConditional: {
        const Value condition = Bind(expression.operands[0]);
        const Value then = Bind(expression.operands[1]);
        return Conditional(work_, condition, then, Bind(expression.operands[2]));
      }
      case Kind::kForAll:
      case Kind::kExists:
      case Kind::kSum:
        return Quantifier(expression);
      case Kind::kSequence:
        return Sequence(expression);
      case Kind::kRate:
        return work_.Error(place, "a rate is set with x' == 0 or x' == 1, in an invariant");
      default:
        return work_.Error(place, "a list in braces can only initialise an array or a struct");
    }
  }

  Value Unknown(const Expression& name) {
    std::vector<std::string> candidates = scope_.Names();
    std::string hint;
    if (InQuery()) {
      candidates.emplace_back("deadlock");
      for (size_t i = 0; i < work_.process_scopes.size(); ++i) {
        const model::Process& process = work_.model.processes[i];
        const bool owns =
            work_.process_scopes[i].FindOwn(name.text) != nullptr ||
            std::ranges::count(process.locations, name.text, &model::Location::name) > 0;
        if (owns && hint.empty())
          hint = absl::StrCat("; did you mean '", process.name, ".", name.text, "'?");
        if (hint.empty() && (process.template_name == name.text ||
                             absl::StartsWith(process.name, name.text + "("))) {
          hint = absl::StrCat("; name a process and a part of it, such as '", process.name, ".",
                              process.locations[0].name, "'");
        }
        candidates.push_back(process.name.substr(0, process.name.find('(')));
      }
    }
    if (hint.empty()) hint = Suggestion(name.text, candidates);
    return work_.Error(name.place, "unknown name '", name.text, "'", hint);
  }

  Value Use(const Symbol& symbol, const Expression& name) {
    const Value* found = std::get_if<Value>(&symbol);
    if (found == nullptr) {
      const bool is_type = std::holds_alternative<const Type*>(symbol);
      return work_.Error(name.place, "'", name.text, "' is a ", is_type ? "type" : "function",
                         ", not a value");
    }
    work_.first_local_used = std::min(work_.first_local_used, found->local);
    Value value = *found;
    value.place = name.place;
    return value;
  }

  Value Name(const Expression& name) {
    if (const Symbol* symbol = scope_.Find(name.text)) return Use(*symbol, name);
    if (!InQuery() || name.text != "deadlock") return Unknown(name);
    return work_.Truth(work_.terms.Make(TermKind::kDeadlock, name.place), name.place);
  }

  Value Index(const Expression& expression) {
    Value element = Bind(expression.operands[0]);
    const Value index = Bind(expression.operands[1]);
    const Type& array = *element.type;
    if (array.kind != TypeKind::kArray) {
      return work_.Error(expression.place,
                         "only an array has elements, and this is " + Describe(array));
    }
    element.type = array.element;
    element.term = work_.terms.Element(index.place, element.term, AsNumber(work_, index),
                                       array.range, array.element->size);
    return element;
  }

  // The process that "P" or "P(1)" names before a dot in a query.
  std::optional<int> ProcessNamedBy(const Expression& owner) {
    const Expression& head = owner.kind == Kind::kCall ? owner.operands[0] : owner;
    if (!InQuery() || head.kind != Kind::kName) return std::nullopt;
    std::string name = head.text;
    if (owner.kind == Kind::kCall) {
      if (std::get_if<const Callable*>(scope_.Find(name)) != nullptr) return std::nullopt;
      std::vector<int32_t> arguments;
      for (size_t i = 1; i < owner.operands.size(); ++i) {
        arguments.push_back(BindConstant(owner.operands[i], scope_));
      }
      if (!arguments.empty()) absl::StrAppend(&name, "(", absl::StrJoin(arguments, ","), ")");
    }
    if (owner.kind != Kind::kCall && !work_.process_numbers.contains(name)) return std::nullopt;
    const int* number =
        work_.diagnostics.Find("process", {name, owner.place}, work_.process_numbers);
    return number == nullptr ? std::nullopt : std::optional(*number);
  }

  Value Member(int process, const Expression& field) {
    const model::Process& owner = work_.model.processes[process];
    const Scope& scope = work_.process_scopes[process];
    const Symbol* symbol = scope.FindOwn(field.text);
    const auto location = std::ranges::find(owner.locations, field.text, &model::Location::name);
    work_.Spend(std::ssize(owner.locations), field.place);
    if (location != owner.locations.end()) {
      if (symbol != nullptr)
        return work_.Error(field.place, "this names both a location and a variable");
      const auto number = static_cast<int>(location - owner.locations.begin());
      return work_.Truth(work_.IsAt(process, number, field.place), field.place);
    }
    if (symbol != nullptr) return Use(*symbol, field);
    std::vector<std::string> candidates = scope.OwnNames();
    Extend(candidates, text::NamesOf(owner.locations));
    return work_.Error(field.place, owner.name, " has no location or variable '", field.text, "'",
                       Suggestion(field.text, candidates));
  }

  Value Field(const Expression& field) {
    if (const std::optional<int> process = ProcessNamedBy(field.operands[0])) {
      return Member(*process, field);
    }
    Value part = Bind(field.operands[0]);
    const std::vector<Type::Field>& fields = part.type->fields;
    if (fields.empty()) {
      return work_.Error(field.place,
                         "only a struct has fields, and this is " + Describe(*part.type));
    }
    const auto found = std::ranges::find(fields, field.text, &Type::Field::name);
    if (found == fields.end()) {
      return work_.Error(field.place, "unknown field '", field.text, "'",
                         Suggestion(field.text, text::NamesOf(fields)));
    }
    part.type = found->type;
    part.term = Offset(work_, part.term, found->offset);
    part.writable &= !found->type->is_const;
    return part;
  }

  const Symbol* Callee(const Expression& callee) {
    if (callee.kind == Kind::kName) return scope_.Find(callee.text);
    if (callee.kind != Kind::kField) return nullptr;
    const std::optional<int> process = ProcessNamedBy(callee.operands[0]);
    return process ? work_.process_scopes[*process].FindOwn(callee.text) : nullptr;
  }

  Value Call(const Expression& call) {
    std::vector<Value> arguments;
    for (size_t i = 1; i < call.operands.size(); ++i) arguments.push_back(Bind(call.operands[i]));
    const Expression& callee = call.operands[0];
    const Symbol* symbol = Callee(callee);
    if (const auto* callable = std::get_if<const Callable*>(symbol)) {
      return Invoke(**callable, call.place, arguments);
    }
    if (symbol == nullptr && callee.kind == Kind::kName) {
      const std::optional<Value> result = CallBuiltin(work_, callee.text, call.place, arguments);
      return result ? *result : Unknown(callee);
    }
    Bind(callee);
    return work_.Error(call.place, "this is not a function");
  }

  const Term* Argument(const Callable::Parameter& parameter, const Value& value,
                       bool writes_follow) {
    const Type& type = *parameter.type;
    if (parameter.is_reference) {
      // A constant reference also takes a number that is not an object of its kind, such as a
      // literal.
      const bool needs_cell =
          type.is_const && type.is_number() && (!value.is_object || value.type->kind != type.kind);
      return needs_cell ? Temporary(work_, value, type).term : Referenced(work_, value, type);
    }
    // The function copies a block only once all the arguments have been evaluated.
    if (type.is_aggregate() && writes_follow) return Temporary(work_, value, type).term;
    return Checked(work_, value.place, Converted(work_, value, type), type);
  }

  Value Invoke(const Callable& callable, Place place, const std::vector<Value>& arguments) {
    if (callable.function.body == nullptr)
      return work_.Error(place, "a function cannot call itself");
    if (arguments.size() != callable.parameters.size()) {
      return work_.Error(place, "this function takes ", callable.parameters.size(),
                         " argument(s), not ", arguments.size());
    }
    Term call = {.kind = TermKind::kCall, .place = place, .function = &callable.function};
    auto writers = std::ranges::count_if(arguments, MayWrite);
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (MayWrite(arguments[i])) --writers;
      call.operands.push_back(Argument(callable.parameters[i], arguments[i], writers > 0));
    }
    Value result = {.type = callable.result, .term = work_.terms.Add(call), .place = place};
    if (!result.type->is_aggregate()) return result;
    // The next call would overwrite the function's own copy.
    result.is_object = true;
    Value kept = work_.AddLocalObject(*result.type, {"the result", place});
    kept.writable = true;
    kept = Assign(work_, place, kept, result);
    kept.writable = false;
    return kept;
  }

  Value Not(const Expression& expression) {
    const Value operand = Bind(expression.operands[0]);
    if (operand.type->kind == TypeKind::kClock) {
      return work_.Error(expression.place, "a clock cannot be negated; write not (x > 1)");
    }
    return work_.Truth(work_.terms.Not(AsCondition(work_, operand)), expression.place);
  }

  Value BinaryOperation(const Expression& expression) {
    const std::vector<Expression>& operands = expression.operands;
    for (int side = 0; side < 2 && expression.op == Op::kEqual; ++side) {
      if (operands[side].kind != Kind::kRate) continue;
      const Value clock = Bind(operands[side].operands[0]);
      return Rate(work_, operands[side].place, clock, Bind(operands[1 - side]));
    }
    const Value left = Bind(operands[0]);
    const Value right = Bind(operands[1]);
    if (left.writable && left.type->is_aggregate() && HasConstPart(*left.type)) {
      return work_.Error(left.place, "this cannot be changed as a whole: a field of it is const");
    }
    if (expression.kind == Kind::kAssign) return Assign(work_, expression.place, left, right);
    if (expression.kind == Kind::kBinary) {
      return Binary(work_, expression.op, expression.place, left, right);
    }
    if (expression.kind == Kind::kPostfix && left.type->kind == TypeKind::kBool) {
      return work_.Error(expression.place, "a bool cannot be counted up or down");
    }
    const Value changed = Modify(work_, expression.op, expression.place, left, right);
    if (expression.kind == Kind::kModify) return changed;
    const Op undo = expression.op == Op::kAdd ? Op::kSubtract : Op::kAdd;
    return Binary(work_, undo, expression.place, changed, right);
  }

  Value Junction(const Expression& expression) {
    const bool is_and = expression.kind == Kind::kAnd;
    std::vector<const Term*> conditions;
    for (const Expression& operand : expression.operands) {
      const Term* last = conditions.emplace_back(AsCondition(work_, Bind(operand)));
      // In forall (i : T) i > 0 imply P(i - 1).on, the rest may name a process that does not exist.
      if (InQuery() && work_.unrolling > 0 && last->is_constant() && (last->value != 0) != is_and)
        break;
    }
    const TermKind kind = is_and ? TermKind::kAnd : TermKind::kOr;
    return work_.Truth(work_.terms.Make(kind, expression.place, conditions), expression.place);
  }

  Value Quantifier(const Expression& expression) {
    Scope inner = scope_.Inner();
    const Value name =
        BindRunningName({expression.text, expression.place}, *expression.type, inner);
    const model::Range range = name.type->range;
    if (InQuery() && range.size() <= model::kMaxProcesses) return Unrolled(expression, range);
    const Value body = uppaal::Bind(expression.operands[0], inner);
    const bool is_sum = expression.kind == Kind::kSum;
    TermKind kind = TermKind::kSum;
    if (!is_sum) kind = expression.kind == Kind::kForAll ? TermKind::kForAll : TermKind::kExists;
    const Term* each = is_sum ? AsNumber(work_, body) : AsCondition(work_, body);
    const Term* term = work_.terms.Make(kind, expression.place, {each}, name.local, range);
    return work_.Number(term, expression.place, is_sum ? TypeKind::kInt : TypeKind::kBool);
  }

  // A query's quantifiers are written out, since their names may pick processes.
  Value Unrolled(const Expression& quantifier, model::Range range) {
    const Place place = quantifier.place;
    const Term* sum = work_.terms.Constant(0);
    std::vector<const Term*> conditions;
    ++work_.unrolling;
    for (int64_t i = range.lower; i <= range.upper && work_.ok(); ++i) {
      Scope inner = scope_.Inner();
      inner.Define({quantifier.text, place}, work_.Constant(static_cast<int32_t>(i), place));
      const Value body = uppaal::Bind(quantifier.operands[0], inner);
      if (quantifier.kind == Kind::kSum) {
        sum = work_.terms.Binary(Op::kAdd, place, sum, AsNumber(work_, body));
      } else {
        conditions.push_back(AsCondition(work_, body));
      }
    }
    --work_.unrolling;
    if (quantifier.kind == Kind::kSum) return work_.Number(sum, place);
    const TermKind kind = quantifier.kind == Kind::kForAll ? TermKind::kAnd : TermKind::kOr;
    return work_.Truth(work_.terms.Make(kind, place, conditions), place);
  }

  Value Sequence(const Expression& expression) {
    const std::vector<const Term*> steps =
        Map(expression.operands, [&](const Expression& step) { return BindEffect(step, scope_); });
    return work_.Number(work_.terms.Make(TermKind::kSequence, expression.place, steps),
                        expression.place, TypeKind::kVoid);
  }

  const Scope& scope_;
  Compilation& work_;
};

}  // namespace

Value Bind(const Expression& expression, const Scope& scope) {
  return Binder(scope).Bind(expression);
}

const Term* BindEffect(const Expression& expression, const Scope& scope) {
  Compilation& work = scope.compilation();
  const Value value = Bind(expression, scope);
  if (expression.kind == Kind::kBinary && expression.op == Op::kEqual) {
    work.diagnostics.Warn(expression.place, "this comparison has no effect; to assign, write =");
  }
  return value.type->kind == TypeKind::kIgnored ? Discarded(work, value) : value.term;
}

int32_t BindConstant(const Expression& expression, const Scope& scope) {
  Compilation& work = scope.compilation();
  const int32_t outer = std::exchange(work.first_local_used, kNoLocal);
  const auto first_own = std::ssize(work.model.program.locals);
  const Term* term = AsNumber(work, Bind(expression, scope));
  if (std::exchange(work.first_local_used, outer) < first_own) {
    work.Error(expression.place, "this must be a constant");
  }
  return work.Evaluate(term, expression.place);
}

}  // namespace lockstep::uppaal
