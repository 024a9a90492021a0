// Puts the parts of a state machine of UML 2 or UML 1 together, with a copy of each submachine.
#ifndef TESTER_MODELS_STATECHART_XMI_MACHINE_H_
#define TESTER_MODELS_STATECHART_XMI_MACHINE_H_

#include <vector>

#include "tester/models/statechart/design.h"
#include "tester/models/statechart/xmi/element.h"
#include "tester/models/statechart/xmi/parts.h"

namespace lockstep::statechart::xmi {

// Adds to `used` the machine and then its submachines, unless it has them. The chart has no name.
Chart ChartOf(const Element& machine, PartReader& parts, std::vector<Element>& used);

}  // namespace lockstep::statechart::xmi

#endif  // TESTER_MODELS_STATECHART_XMI_MACHINE_H_
