// A made-up event is a broadcast, but two activities or timers of one name need not end together.
#ifndef TESTER_MODELS_STATECHART_CORE_LISTENERS_H_
#define TESTER_MODELS_STATECHART_CORE_LISTENERS_H_

#include <set>

#include "tester/models/statechart/design.h"

namespace lockstep::statechart {

std::set<int> MadeUpEvents(const Design& design);

// Where several states await one of the `inner` events, each gets a free guard for it.
Design WithListenersApart(Design design, const std::set<int>& inner);

}  // namespace lockstep::statechart

#endif  // TESTER_MODELS_STATECHART_CORE_LISTENERS_H_
