// Where ECMAScript tells more values apart than a design's integers do: true from 1, and undefined
// from 0. What would depend on the difference is worked out beforehand, or refused.
#ifndef TESTER_MODELS_STATECHART_CORE_ECMASCRIPT_H_
#define TESTER_MODELS_STATECHART_CORE_ECMASCRIPT_H_

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tester/models/statechart/design.h"

namespace lockstep::statechart {

// Takes strict comparisons out of the first value of a variable, and returns its type. The
// variables that it reads have their first values too. An error has no place.
absl::StatusOr<Variable::Type> ResolveFirstValue(const Design& design, Expression& value);

// Takes them out of all guards and actions, which are compiled. It is an error if one depends on a
// variable that may have either type, or if a variable may be read while it is undefined.
absl::Status ResolveTypes(Design& design);

}  // namespace lockstep::statechart

#endif  // TESTER_MODELS_STATECHART_CORE_ECMASCRIPT_H_
