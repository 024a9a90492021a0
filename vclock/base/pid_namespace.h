// Moves this process into a pid namespace, in which it can choose the ids of its children.
//
// No process can change its own namespace, so one becomes three. The first stays outside, where its
// parent knows it, and only stands in (relay.h). The second is the namespace's init, which signals
// do not end or stop as they do others. The third goes on as the caller.
#ifndef VCLOCK_BASE_PID_NAMESPACE_H_
#define VCLOCK_BASE_PID_NAMESPACE_H_

#include "absl/status/status.h"

namespace lockstep::vclock {

inline constexpr const char* kInitName = "world-init";
inline constexpr int kPidOfCaller = 2;

// Requires a single thread, and no child that is to be waited for. An error is a clause, and then
// nothing has changed.
absl::Status EnterPidNamespace();

// The next process or thread gets the first free id from this one on. Does nothing unless this
// process has entered a namespace.
void SetNextPid(int pid);

// The id by which the process is known where we were started.
int OuterPid(int pid);

// In a new user namespace: its only user and group are these, which were ours outside.
bool MapOwnUser(uid_t user, gid_t group);

}  // namespace lockstep::vclock

#endif  // VCLOCK_BASE_PID_NAMESPACE_H_
