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

class TriggerReader {
 public:
  // A trigger for a signal is also one for each of the signal's subtypes in `document`.
  explicit TriggerReader(const Document& document);

  std::vector<Trigger> OfTransition(const Element& transition) const;
  std::vector<Trigger> DeferredBy(const Element& state) const;

 private:
  void Add(const Element& trigger, std::vector<Trigger>& triggers) const;
  void AddSignal(const Element& signal, const std::string& place,
                 std::vector<Trigger>& triggers) const;

  absl::flat_hash_map<Element, std::vector<Element>> subtypes_;
};

// The classifiers that `classifier` inherits from directly.
std::vector<Element> SupertypesOf(const Element& classifier);

}  // namespace lockstep::statechart::xmi

#endif  // TESTER_MODELS_STATECHART_XMI_LABELS_H_
