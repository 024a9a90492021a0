// The passes that turn syntax trees into a model, from the innermost out. Internal to this folder.
#ifndef TESTER_MODELS_TIMED_UPPAAL_PASSES_H_
#define TESTER_MODELS_TIMED_UPPAAL_PASSES_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/strings/string_view.h"
#include "tester/models/timed/uppaal/compilation.h"
#include "tester/models/timed/uppaal/syntax.h"

namespace lockstep::uppaal {

// expressions.cc and bind_type.cc resolve the names in an expression or a type, check it and lower
// it to a term.

Value Bind(const syntax::Expression& expression, const Scope& scope);

// For an expression whose value is not used.
const Term* BindEffect(const syntax::Expression& expression, const Scope& scope);

// Computes an integer that must be known while the model is read.
int32_t BindConstant(const syntax::Expression& expression, const Scope& scope);

// The type of a declaration, with its dimensions.
const Type* BindType(const syntax::Type& type, const std::vector<syntax::Expression>& dimensions,
                     const Scope& scope);

// Declares the name that a quantifier, a loop or a selection binds.
Value BindRunningName(const syntax::Name& name, const syntax::Type& type, Scope& scope);

// operators.cc has the language's operators and conversions, on operands that have been checked.

// Each of these reports a value that is not of the right type.
const Term* AsNumber(Compilation& work, const Value& value);
const Term* AsCondition(Compilation& work, const Value& value);  // It may test clocks.

// What to store in an object of this type: a number, or the address of an aggregate to copy.
const Term* Converted(Compilation& work, const Value& value, const Type& type);

// For an integer type, a term that fails unless its value is in range. Otherwise `term` itself.
const Term* Checked(Compilation& work, Place place, const Term* term, const Type& type);

// What to bind a reference parameter of this type to. Warns where the two types disagree.
const Term* Referenced(Compilation& work, const Value& value, const Type& type);

// A read-only copy of a value, as this type, in local cells of its own.
Value Temporary(Compilation& work, const Value& value, const Type& type);

// Whether evaluating it may change anything, local variables included.
bool MayWrite(const Value& value);

// Keeps only the side effects of a value.
const Term* Discarded(Compilation& work, const Value& value);

// A double or a string that is made from these, of which likewise only the side effects are kept.
Value IgnoredResult(Compilation& work, Place place, const std::vector<Value>& operands);

// The address `offset` cells after `address`.
const Term* Offset(Compilation& work, const Term* address, int32_t offset);

Value Binary(Compilation& work, model::Op op, Place place, const Value& left, const Value& right);
Value Conditional(Compilation& work, const Value& condition, const Value& then, const Value& other);
Value Assign(Compilation& work, Place place, const Value& target, const Value& source);
Value Modify(Compilation& work, model::Op op, Place place, const Value& target,
             const Value& source);

// x' == rate.
Value Rate(Compilation& work, Place place, const Value& clock, const Value& rate);

// builtins.cc has the names that UPPAAL 5 predeclares. A model's own names hide them.

// The constants and types.
Scope BuiltinScope(Compilation& work);

// Nothing if there is no built-in function of that name.
std::optional<Value> CallBuiltin(Compilation& work, absl::string_view name, Place place,
                                 const std::vector<Value>& arguments);

// declarations.cc and functions.cc compile declarations.

// One part of an initialiser, `offset` cells into the object.
struct InitialPart {
  int32_t offset = 0;
  const Type* type = nullptr;
  Value value;
};

std::vector<InitialPart> BindInitializer(const syntax::Expression& initializer, const Type& type,
                                         const Scope& scope, int32_t offset = 0);

// Adds an object of the model's state, or a constant, for `process` or model::kGlobal. With no
// parts it starts as near to zero as it can.
Value AddObject(Compilation& work, const Type& type, const syntax::Name& name, int process,
                const std::vector<InitialPart>& parts);

// For a declaration outside functions.
void DeclareVariable(const syntax::Variable& variable, int process, Scope& scope);

void DeclareFunction(const syntax::Function& function, Scope& scope);

// automaton.cc, system.cc and queries.cc make the processes and the queries.

// Completes the builder's last process. `scope` holds its parameters and declarations.
void CompileAutomaton(const syntax::Template& written, const Scope& scope);

// Compiles the global declarations and makes the processes of the system line. It fills `globals`,
// and `system`, a scope inside it that templates do not see.
void CompileSystem(const syntax::Document& document, Scope& globals, Scope& system);

// Adds the query that is the whole of `source` to the model, whose processes must be complete. An
// error goes into the query's status. An empty query is a heading, and is left out.
void AddQuery(Place source, bool old_precedence, const Scope& scope);

}  // namespace lockstep::uppaal

#endif  // TESTER_MODELS_TIMED_UPPAAL_PASSES_H_
