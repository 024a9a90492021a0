// Tells the daemon of a process that has died of a fault, where it could not find out for itself:
// it sees only zombies and its own children (see vclock/daemon/crashes.h).
#ifndef INTERPOSE_CALLS_CRASHES_H_
#define INTERPOSE_CALLS_CRASHES_H_

#include "interpose/runtime/machine.h"

namespace lockstep::shim {

// Does nothing unless the signal is that of a fault.
void ReportCrash(long pid, int signal);

// Whether the kernel throws away the exit statuses of this process's children, given its action for
// SIGCHLD or by asking for that.
bool IgnoresChildren(const SignalAction& action);
bool IgnoresChildren();

// The daemon must then hold on to each child, which works from Linux 6.15 on. For older kernels a
// new child also reports its own crash, from a handler that stands in for the default action.
void WatchChildren();
void WatchSelf();
void CatchOwnCrash();

// Between an action as the program sees it and as the kernel has it, in such a child.
SignalAction CatchIfCrash(int signal, SignalAction action);
SignalAction HideCatching(SignalAction action);

}  // namespace lockstep::shim

#endif  // INTERPOSE_CALLS_CRASHES_H_
