// What is written on transitions and in states: triggers, guards and behaviours, as texts.
#ifndef TESTER_MODELS_STATECHART_XMI_LABELS_H_
#define TESTER_MODELS_STATECHART_XMI_LABELS_H_

#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "tester/models/statechart/design.h"
#include "tester/models/statechart/xmi/element.h"

namespace lockstep::statechart::xmi {

// The text of a value specification, such as a literal or an opaque expression. `depth` is how
// many others it is a part of.
std::string TextOfValue(const Element& value, int depth = 0);

Guard GuardOf(const Element& transition);

// `property` is "entry", "exit", "doActivity" or "effect".
Behaviour BehaviourOf(const Element& owner, absl::string_view property);

// For each signal, those that inherit from it. A trigger for it is also one for each of them.
using Subtypes = absl::flat_hash_map<Element, std::vector<Element>>;

std::vector<Trigger> TriggersOf(const Element& transition, const Subtypes& subtypes);
std::vector<Trigger> DeferredBy(const Element& state, const Subtypes& subtypes);

// The classifiers that `classifier` inherits from directly.
std::vector<Element> SupertypesOf(const Element& classifier);

}  // namespace lockstep::statechart::xmi

#endif  // TESTER_MODELS_STATECHART_XMI_LABELS_H_
