// Works out the value of an expression.
#ifndef TESTER_MODELS_STATECHART_CORE_EVALUATE_H_
#define TESTER_MODELS_STATECHART_CORE_EVALUATE_H_

#include <cstdint>
#include <optional>

#include "absl/functional/function_ref.h"
#include "tester/models/statechart/design.h"

namespace lockstep::statechart {

// `leaf` gives the value of each kVariable, kIn and kFree that is needed. There is no result after
// a division by zero or a value beyond 32 bits.
std::optional<int64_t> Evaluate(const Expression& expression,
                                absl::FunctionRef<int64_t(const Expression&)> leaf);

}  // namespace lockstep::statechart

#endif  // TESTER_MODELS_STATECHART_CORE_EVALUATE_H_
