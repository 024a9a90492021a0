// The processes below a process, from /proc, and ending all that are below this one.
#ifndef VCLOCK_BASE_CHILDREN_H_
#define VCLOCK_BASE_CHILDREN_H_

#include <span>
#include <vector>

namespace lockstep::vclock {

std::vector<int> ThreadsOf(int pid);
std::vector<int> ChildrenOf(int pid);

// This process's. It costs one system call if there are none.
std::vector<int> OwnChildren();

// Kills and reaps this process's children but the `spared`, until none is left. So a subreaper ends
// all their descendants too. A signal handler may call it.
void KillChildren(std::span<const int> spared);

}  // namespace lockstep::vclock

#endif  // VCLOCK_BASE_CHILDREN_H_
