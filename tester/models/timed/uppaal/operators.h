// The language's operators and conversions, on operands that have been type-checked.
#ifndef TESTER_MODELS_TIMED_UPPAAL_OPERATORS_H_
#define TESTER_MODELS_TIMED_UPPAAL_OPERATORS_H_

#include "tester/models/timed/uppaal/compilation.h"

namespace lockstep::uppaal {

// Each of these reports a value that is not of the right type.
const Term* AsNumber(Compilation& work, const Value& value);
const Term* AsCondition(Compilation& work, const Value& value);  // It may test clocks.

// What to store in an object of this type: a number, or the address of an aggregate to copy.
const Term* Converted(Compilation& work, const Value& value, const Type& type);

// What to bind a reference parameter of this type to. Warns where the two types disagree.
const Term* Referenced(Compilation& work, const Value& value, const Type& type);

// A read-only copy of a value, as this type, in local cells of its own.
Value Temporary(Compilation& work, const Value& value, const Type& type);

// Whether evaluating it may change anything, local variables included.
bool MayWrite(const Value& value);

// Keeps only the side effects of a value.
const Term* Discarded(Compilation& work, const Value& value);

// The address `offset` cells after `address`.
const Term* Offset(Compilation& work, const Term* address, int32_t offset);

Value Binary(Compilation& work, model::Op op, Place place, const Value& left, const Value& right);
Value Conditional(Compilation& work, const Value& condition, const Value& then, const Value& other);
Value Assign(Compilation& work, Place place, const Value& target, const Value& source);
Value Modify(Compilation& work, model::Op op, Place place, const Value& target,
             const Value& source);

// x' == rate.
Value Rate(Compilation& work, Place place, const Value& clock, const Value& rate);

}  // namespace lockstep::uppaal

#endif  // TESTER_MODELS_TIMED_UPPAAL_OPERATORS_H_
