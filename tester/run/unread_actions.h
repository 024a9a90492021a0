// The model of a statechart leaves out the actions that cannot be read. The program runs them, and
// they may give outputs. They cannot take one away, so a missing output is a failure all the same.
#ifndef TESTER_RUN_UNREAD_ACTIONS_H_
#define TESTER_RUN_UNREAD_ACTIONS_H_

#include "tester/run/run.h"

namespace lockstep::run {

// Withdraws a failure for an output that came when such an action may have run.
void ExcuseUnreadActions(const Setup& setup, const online::Timing& timing, online::Result& result);

}  // namespace lockstep::run

#endif  // TESTER_RUN_UNREAD_ACTIONS_H_
