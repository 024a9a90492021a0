// Compiles a document's global declarations, and makes the processes of its system line.
#ifndef TESTER_MODELS_TIMED_UPPAAL_SYSTEM_H_
#define TESTER_MODELS_TIMED_UPPAAL_SYSTEM_H_

#include "tester/models/timed/uppaal/compilation.h"
#include "tester/models/timed/uppaal/syntax.h"

namespace lockstep::uppaal {

// Fills `globals`, and `system`, a scope inside it that templates do not see.
void CompileSystem(const syntax::Document& document, Scope& globals, Scope& system);

}  // namespace lockstep::uppaal

#endif  // TESTER_MODELS_TIMED_UPPAAL_SYSTEM_H_
