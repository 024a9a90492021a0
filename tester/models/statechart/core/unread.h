// What can be told about a guard or an action that cannot be read. One that is about the world
// outside the design can be left open. One that is about the design itself cannot.
#ifndef TESTER_MODELS_STATECHART_CORE_UNREAD_H_
#define TESTER_MODELS_STATECHART_CORE_UNREAD_H_

#include <set>
#include <string>

#include "absl/strings/string_view.h"
#include "tester/models/statechart/core/language.h"

namespace lockstep::statechart {

// Whether the design alone decides a guard or a time, since it names nothing else.
bool IsDecidedInside(absl::string_view text, const Scope& scope);

// Whether the action assigns a variable of the design, or looks like a send of an event that is
// `awaited`.
bool ActsInside(absl::string_view action, const Scope& scope, const std::set<std::string>& awaited);

// The names in a text that are neither words of its language nor members of something.
std::set<std::string> NamesIn(absl::string_view text);

}  // namespace lockstep::statechart

#endif  // TESTER_MODELS_STATECHART_CORE_UNREAD_H_
