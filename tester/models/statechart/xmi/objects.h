// Objects and their queues, from instances, packages and the stereotypes «queue» and «created».
#ifndef TESTER_MODELS_STATECHART_XMI_OBJECTS_H_
#define TESTER_MODELS_STATECHART_XMI_OBJECTS_H_

#include <vector>

#include "tester/models/statechart/design.h"
#include "tester/models/statechart/xmi/element.h"
#include "tester/models/statechart/xmi/reader.h"
#include "tester/models/statechart/xmi/variables.h"

namespace lockstep::statechart::xmi {

// Where a chart of the design came from.
struct Origin {
  int chart = kNone;
  Element machine;
  Element context;  // The class whose behaviour it is, if any.
  bool is_one_of_several = false;
  const VariableReader* variables = nullptr;
};

// Adds the queues and objects that `documents`, which are not empty, declare.
void AddObjects(const std::vector<const Document*>& documents, const std::vector<Origin>& origins,
                ChartCatalogue& catalogue, Design& design);

}  // namespace lockstep::statechart::xmi

#endif  // TESTER_MODELS_STATECHART_XMI_OBJECTS_H_
