// When the actions that cannot be read may run. In doubt, that is at any time.
#ifndef TESTER_MODELS_STATECHART_TIMED_UNREAD_ACTIONS_H_
#define TESTER_MODELS_STATECHART_TIMED_UNREAD_ACTIONS_H_

#include <vector>

#include "tester/models/statechart/design.h"
#include "tester/models/statechart/timed/translate.h"
#include "tester/models/timed/model/outline.h"

namespace lockstep::statechart::timed {

std::vector<model::Outline::UnreadAction> UnreadActionsOf(const Design& design,
                                                          const std::vector<Port>& ports);

}  // namespace lockstep::statechart::timed

#endif  // TESTER_MODELS_STATECHART_TIMED_UNREAD_ACTIONS_H_
