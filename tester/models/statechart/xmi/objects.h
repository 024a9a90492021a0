// Objects and their queues, from instances, packages and the stereotypes «queue» and «created».
#ifndef TESTER_MODELS_STATECHART_XMI_OBJECTS_H_
#define TESTER_MODELS_STATECHART_XMI_OBJECTS_H_

#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "tester/models/statechart/design.h"
#include "tester/models/statechart/xmi/element.h"
#include "tester/models/statechart/xmi/variables.h"

namespace lockstep::statechart::xmi {

// What the objects of a chart are instances of.
struct Classifier {
  int chart = kNone;
  Element element;  // The class whose behaviour the chart is, or else its machine.
  bool has_several_machines = false;
  const VariableReader* variables = nullptr;
};

absl::StatusOr<Queue::Policy> ParsePolicy(absl::string_view text);

// Adds the queues and objects that `documents`, which are not empty, declare.
void AddObjects(const std::vector<const Document*>& documents,
                const std::vector<Classifier>& classifiers, Design& design);

}  // namespace lockstep::statechart::xmi

#endif  // TESTER_MODELS_STATECHART_XMI_OBJECTS_H_
