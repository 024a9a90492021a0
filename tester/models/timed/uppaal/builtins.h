// The names that UPPAAL 5 predeclares. A model's own names hide them.
#ifndef TESTER_MODELS_TIMED_UPPAAL_BUILTINS_H_
#define TESTER_MODELS_TIMED_UPPAAL_BUILTINS_H_

#include <optional>
#include <vector>

#include "absl/strings/string_view.h"
#include "tester/models/timed/uppaal/compilation.h"

namespace lockstep::uppaal {

// The constants and types.
Scope BuiltinScope(Compilation& work);

// Nothing if there is no built-in function of that name.
std::optional<Value> CallBuiltin(Compilation& work, absl::string_view name, Place place,
                                 const std::vector<Value>& arguments);

}  // namespace lockstep::uppaal

#endif  // TESTER_MODELS_TIMED_UPPAAL_BUILTINS_H_
