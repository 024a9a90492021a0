// Compiles declarations of types, variables, clocks, channels and functions.
#ifndef TESTER_MODELS_TIMED_UPPAAL_DECLARATIONS_H_
#define TESTER_MODELS_TIMED_UPPAAL_DECLARATIONS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "tester/models/timed/uppaal/compilation.h"
#include "tester/models/timed/uppaal/syntax.h"

namespace lockstep::uppaal {

// One part of an initialiser, `offset` cells into the object.
struct InitialPart {
  int32_t offset = 0;
  const Type* type = nullptr;
  Value value;
};

std::vector<InitialPart> BindInitializer(const syntax::Expression& initializer, const Type& type,
                                         const Scope& scope);

// Adds an object of the model's state, or a constant, for `process` or model::kGlobal. With no
// parts it starts as near to zero as it can.
Value AddObject(Compilation& work, const Type& type, const syntax::Name& name, int process,
                const std::vector<InitialPart>& parts);

// For a declaration outside functions.
void DeclareVariable(const syntax::Variable& variable, int process, Scope& scope);

// In functions.cc.
void DeclareFunction(const syntax::Function& function, Scope& scope);

}  // namespace lockstep::uppaal

#endif  // TESTER_MODELS_TIMED_UPPAAL_DECLARATIONS_H_
