// Compiles the locations and edges of one process.
#ifndef TESTER_MODELS_TIMED_UPPAAL_AUTOMATON_H_
#define TESTER_MODELS_TIMED_UPPAAL_AUTOMATON_H_

#include "tester/models/timed/uppaal/compilation.h"
#include "tester/models/timed/uppaal/syntax.h"

namespace lockstep::uppaal {

// Completes the builder's last process. `scope` holds its parameters and declarations.
void CompileAutomaton(const syntax::Template& written, const Scope& scope);

}  // namespace lockstep::uppaal

#endif  // TESTER_MODELS_TIMED_UPPAAL_AUTOMATON_H_
