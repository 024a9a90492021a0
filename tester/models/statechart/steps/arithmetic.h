// Expressions as terms. Ranges show that most can never go wrong, and so need no check.
#ifndef TESTER_MODELS_STATECHART_STEPS_ARITHMETIC_H_
#define TESTER_MODELS_STATECHART_STEPS_ARITHMETIC_H_

#include <cstdint>
#include <functional>

#include "tester/models/statechart/design.h"
#include "tester/models/statechart/steps/program.h"

namespace lockstep::statechart::steps {

struct CheckedTerm {
  Term term;  // Only to be evaluated where `undefined` does not hold.
  int64_t low = 0;
  int64_t high = 1;
  Term undefined;  // It divides by zero or leaves 32 bits.
};

// `leaf` gives the value of each kVariable, kIn and kFree.
CheckedTerm ValueOf(const Expression& expression,
                    const std::function<CheckedTerm(const Expression&)>& leaf);

// 0 or 1.
Term Truth(const CheckedTerm& value);

}  // namespace lockstep::statechart::steps

#endif  // TESTER_MODELS_STATECHART_STEPS_ARITHMETIC_H_
