// When the actions that cannot be read may run. In doubt, that is at any time.
#ifndef TESTER_STATECHART_TIMED_UNREAD_ACTIONS_H_
#define TESTER_STATECHART_TIMED_UNREAD_ACTIONS_H_

#include <vector>

#include "tester/model/outline.h"
#include "tester/statechart/design.h"
#include "tester/statechart/timed/translate.h"

namespace lockstep::statechart::timed {

std::vector<model::Outline::UnreadAction> UnreadActionsOf(const Design& design,
                                                          const std::vector<Port>& ports);

}  // namespace lockstep::statechart::timed

#endif  // TESTER_STATECHART_TIMED_UNREAD_ACTIONS_H_
