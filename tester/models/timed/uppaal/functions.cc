#include <algorithm>
#include <array>
#include <utility>

#include "tester/models/timed/uppaal/passes.h"

namespace lockstep::uppaal {
namespace {

using syntax::Statement;
using Kind = Statement::Kind;
using TermKind = Term::Kind;
using ParameterKind = model::Function::Parameter::Kind;

// UPPAAL calls functions of these names by itself.
constexpr auto kHooks = std::to_array<absl::string_view>(
    {"__ON_CONSTRUCT__", "__ON_DESTRUCT__", "__ON_BEGIN__", "__ON_END__"});

class FunctionBinder {
 public:
  FunctionBinder(Compilation& work, Callable& callable) : work_(work), callable_(callable) {}

  void Define(const syntax::Function& function, const Scope& outer) {
    const Place place = function.name.place;
    const Type& result = *callable_.result;
    if (result.storage != Type::Storage::kVariables) {
      work_.Error(place, "a function cannot return a clock or a channel");
    }
    if (result.is_number()) callable_.function.result = CellRange(result, result.is_const);
    if (result.is_aggregate()) {
      result_block_ = work_.AddLocalObject(result, {"the result of " + function.name.text, place});
      result_block_.writable = true;
    }
    Scope scope = outer.Inner();
    for (const syntax::Variable& parameter : function.parameters) AddParameter(parameter, scope);
    work_.DefineFunction(callable_.function, Block(function.body, scope),
                         result.kind != Type::Kind::kVoid, place);
  }

 private:
  const Term* Sequence(Place place, std::vector<const Term*> steps) {
    return work_.terms.Make(TermKind::kSequence, place, std::move(steps));
  }

  void AddParameter(const syntax::Variable& parameter, Scope& scope) {
    const Type* type = BindType(*parameter.type, parameter.dimensions, scope);
    if (type->kind == Type::Kind::kVoid)
      work_.Error(parameter.name.place, "a parameter cannot be void");
    const bool is_reference = parameter.is_reference || type->storage != Type::Storage::kVariables;
    callable_.parameters.push_back({type, is_reference});
    const bool in_own_cells = !is_reference && type->kind != Type::Kind::kIgnored;
    Value value = in_own_cells
                      ? work_.AddLocalObject(*type, parameter.name)
                      : work_.AddLocalObject(*work_.Basic(Type::Kind::kInt), parameter.name, true);
    ParameterKind kind = type->is_aggregate() ? ParameterKind::kBlock : ParameterKind::kValue;
    if (is_reference && type->kind != Type::Kind::kIgnored) {
      kind = ParameterKind::kReference;
      value.term = AsNumber(work_, value);
    }
    value.type = type;
    value.writable = !type->is_const;
    callable_.function.parameters.push_back({kind, value.local, type->size});
    scope.Define(parameter.name, value);
  }

  // A local variable with no initialiser starts at 0, or as near to it as its range allows.
  const Term* Clear(const Value& local) {
    std::vector<int32_t> cells;
    ForEachCell(*local.type, "", [&](const Type& cell, const std::string&) {
      cells.push_back(std::clamp(0, cell.range.lower, cell.range.upper));
    });
    Value zero = local;
    zero.term = work_.terms.Constant(work_.AddConstants(cells, local.place));
    return Assign(work_, local.place, local, zero).term;
  }

  const Term* Declare(const syntax::Variable& variable, Scope& scope) {
    const Place place = variable.name.place;
    const Type* type = BindType(*variable.type, variable.dimensions, scope);
    if (variable.is_typedef) {
      scope.Define(variable.name, type);
      return Sequence(place, {});
    }
    if (type->storage != Type::Storage::kVariables || type->kind == Type::Kind::kVoid) {
      return work_.Error(place, "a function cannot declare a clock, a channel or a void").term;
    }
    std::vector<InitialPart> parts;
    if (variable.initializer) parts = BindInitializer(*variable.initializer, *type, scope);
    if (type->is_const && type->is_number() && !parts.empty()) {
      const Term* term = Converted(work_, parts[0].value, *type);
      if (term->is_constant() && CellRange(*type, true).Contains(term->value)) {
        scope.Define(variable.name, Value{.type = type, .term = term});
        return Sequence(place, {});
      }
    }
    Value local = work_.AddLocalObject(*type, variable.name);
    scope.Define(variable.name, local);
    local.writable = true;
    if (parts.empty()) return Clear(local);
    std::vector<const Term*> steps;
    for (const InitialPart& part : parts) {
      Value target = local;
      target.type = part.type;
      target.term = Offset(work_, local.term, part.offset);
      steps.push_back(Assign(work_, place, target, part.value).term);
    }
    return Sequence(place, steps);
  }

  const Term* Block(const Statement& block, Scope& scope) {
    std::vector<const Term*> steps;
    for (const Statement& statement : block.body) {
      if (statement.kind != Kind::kDeclaration) {
        steps.push_back(Step(statement, scope));
        continue;
      }
      for (const syntax::Variable& variable : statement.variables) {
        steps.push_back(Declare(variable, scope));
      }
    }
    return Sequence(block.place, steps);
  }

  const Term* LoopBody(const Statement& loop, const Scope& scope) {
    ++loop_depth_;
    const Term* body = Step(loop.body[0], scope);
    --loop_depth_;
    return body;
  }

  const Term* Loop(const Statement& loop, const Scope& scope) {
    const Term* start = BindEffect(loop.expressions[0], scope);
    const Term* condition = AsNumber(work_, Bind(loop.expressions[1], scope));
    const Term* step = BindEffect(loop.expressions[2], scope);
    const Term* turns = work_.terms.Add({.kind = TermKind::kLoop,
                                         .place = loop.place,
                                         .operands = {condition, LoopBody(loop, scope), step},
                                         .flag = loop.kind == Kind::kDoWhile});
    return Sequence(loop.place, {start, turns});
  }

  const Term* ForEach(const Statement& loop, const Scope& scope) {
    Scope inner = scope.Inner();
    const Value name = BindRunningName(loop.variables[0].name, *loop.variables[0].type, inner);
    return work_.terms.Make(TermKind::kForEach, loop.place, {LoopBody(loop, inner)}, name.local,
                            name.type->range);
  }

  const Term* Return(const Statement& statement, const Scope& scope) {
    const Type& type = *callable_.result;
    const Place place = statement.place;
    if (statement.expressions.empty() != (type.kind == Type::Kind::kVoid)) {
      return work_.Error(place, "this function returns " + Describe(type)).term;
    }
    const Term* result = work_.terms.Constant(0);
    if (type.is_aggregate()) {
      result = Assign(work_, place, result_block_, Bind(statement.expressions[0], scope)).term;
    } else if (type.kind != Type::Kind::kVoid) {
      result = Converted(work_, Bind(statement.expressions[0], scope), type);
    }
    return work_.terms.Make(TermKind::kReturn, place, {Checked(work_, place, result, type)});
  }

  const Term* Choice(const Statement& choice, const Scope& scope) {
    const Place place = choice.place;
    const auto branch = [&](size_t index) {
      return index < choice.body.size() ? Step(choice.body[index], scope) : Sequence(place, {});
    };
    const Term* condition = AsNumber(work_, Bind(choice.expressions[0], scope));
    const Term* then = branch(0);
    const Term* otherwise = choice.kind == Kind::kIf
                                ? branch(1)
                                : work_.Failure(TermKind::kFail, place, "the assertion fails");
    return work_.terms.Make(TermKind::kConditional, place, {condition, then, otherwise});
  }

  const Term* Step(const Statement& statement, const Scope& scope) {
    const Place place = statement.place;
    if (!work_.Spend(10, place)) return work_.terms.Constant(0);
    switch (statement.kind) {
      case Kind::kExpression:
        return BindEffect(statement.expressions[0], scope);
      case Kind::kIf:
      case Kind::kAssert:
        return Choice(statement, scope);
      case Kind::kFor:
      case Kind::kDoWhile:
        return Loop(statement, scope);
      case Kind::kForEach:
        return ForEach(statement, scope);
      case Kind::kReturn:
        return Return(statement, scope);
      case Kind::kBreak:
      case Kind::kContinue:
        if (loop_depth_ == 0) return work_.Error(place, "this is not inside a loop").term;
        return work_.terms.Make(
            statement.kind == Kind::kBreak ? TermKind::kBreak : TermKind::kContinue, place);
      default:
        Scope inner = scope.Inner();
        return Block(statement, inner);
    }
  }

  Compilation& work_;
  Callable& callable_;
  Value result_block_;  // Where an array or a struct is returned.
  int loop_depth_ = 0;
};

}  // namespace

void DeclareFunction(const syntax::Function& function, Scope& scope) {
  Compilation& work = scope.compilation();
  if (std::ranges::count(kHooks, function.name.text) > 0) {
    work.diagnostics.Warn(function.name.place, "hooks are not supported; ", function.name.text,
                          " runs only where the model calls it");
  }
  Callable& callable = work.callables.emplace_back();
  callable.result = BindType(*function.result, {}, scope);
  scope.Define(function.name, &callable);
  const Diagnostics::Context context(work.diagnostics, "function " + function.name.text);
  FunctionBinder(work, callable).Define(function, scope);
}

}  // namespace lockstep::uppaal
