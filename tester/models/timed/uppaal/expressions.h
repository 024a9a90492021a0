// Resolves the names in an expression, checks its types and lowers it to a term.
#ifndef TESTER_MODELS_TIMED_UPPAAL_EXPRESSIONS_H_
#define TESTER_MODELS_TIMED_UPPAAL_EXPRESSIONS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "tester/models/timed/uppaal/compilation.h"
#include "tester/models/timed/uppaal/syntax.h"

namespace lockstep::uppaal {

Value Bind(const syntax::Expression& expression, const Scope& scope);

// For an expression whose value is not used.
const Term* BindEffect(const syntax::Expression& expression, const Scope& scope);

// Computes an integer that must be known while the model is read.
int32_t BindConstant(const syntax::Expression& expression, const Scope& scope);

// The type of a declaration, with its dimensions.
const Type* BindType(const syntax::Type& type, const std::vector<syntax::Expression>& dimensions,
                     const Scope& scope);

// A type whose values can be run through: a bounded integer, a scalar set or bool.
const Type* BindRangeType(const syntax::Type& type, const Scope& scope);

// Declares the name that a quantifier, a loop or a selection binds.
Value BindRunningName(const syntax::Name& name, const syntax::Type& type, Scope& scope);

}  // namespace lockstep::uppaal

#endif  // TESTER_MODELS_TIMED_UPPAAL_EXPRESSIONS_H_
