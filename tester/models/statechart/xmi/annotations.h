// Stereotypes and tagged values, which each tool writes in a way of its own.
#ifndef TESTER_MODELS_STATECHART_XMI_ANNOTATIONS_H_
#define TESTER_MODELS_STATECHART_XMI_ANNOTATIONS_H_

#include <optional>
#include <string>

#include "absl/strings/string_view.h"
#include "tester/models/statechart/xmi/element.h"

namespace lockstep::statechart::xmi {

// "validend" for "Valid_End". The names that are passed below must be in this form.
std::string Simplified(absl::string_view name);

bool HasStereotype(const Element& element, absl::string_view name);

std::optional<Text> TagOf(const Element& element, absl::string_view name);

// Warns of each of our stereotypes that is misspelt, or is on an element where it means nothing.
void CheckStereotypes(const Document& document);

}  // namespace lockstep::statechart::xmi

#endif  // TESTER_MODELS_STATECHART_XMI_ANNOTATIONS_H_
