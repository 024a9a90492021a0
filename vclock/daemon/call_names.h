#ifndef VCLOCK_DAEMON_CALL_NAMES_H_
#define VCLOCK_DAEMON_CALL_NAMES_H_

#include <string>

namespace lockstep::vclock {

// What a thread that is blocked in this system call waits for, in a word or two.
std::string CallName(long call);

}  // namespace lockstep::vclock

#endif  // VCLOCK_DAEMON_CALL_NAMES_H_
