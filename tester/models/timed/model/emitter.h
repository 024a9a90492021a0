// Turns terms into code.
#ifndef TESTER_MODELS_TIMED_MODEL_EMITTER_H_
#define TESTER_MODELS_TIMED_MODEL_EMITTER_H_

#include "tester/models/timed/model/program.h"
#include "tester/models/timed/model/term.h"

namespace lockstep::model {

// Appends code that computes `term`. The functions that it calls must have their code already.
Code Emit(const Term& term, Program& program);

Code Emit(const Function& function, Program& program);

}  // namespace lockstep::model

#endif  // TESTER_MODELS_TIMED_MODEL_EMITTER_H_
