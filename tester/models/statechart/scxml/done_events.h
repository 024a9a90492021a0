// SCXML's done.state events.
#ifndef TESTER_MODELS_STATECHART_SCXML_DONE_EVENTS_H_
#define TESTER_MODELS_STATECHART_SCXML_DONE_EVENTS_H_

#include "tester/models/statechart/design.h"

namespace lockstep::statechart::scxml {

// Makes the entry of each final state raise those that a transition can match. At the top, where
// the chart stops instead, it runs the state's own exit.
void AddDoneEvents(Design& design, Chart& chart);

}  // namespace lockstep::statechart::scxml

#endif  // TESTER_MODELS_STATECHART_SCXML_DONE_EVENTS_H_
