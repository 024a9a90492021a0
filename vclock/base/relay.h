// The two processes between a parent and a child that has moved into a pid namespace
// (pid_namespace.h). They pass signals down and the child's end up, so that the parent need not
// know. Both start with all signals blocked, and keep no descriptor of the child's open.
#ifndef VCLOCK_BASE_RELAY_H_
#define VCLOCK_BASE_RELAY_H_

#include <optional>

#include "absl/functional/function_ref.h"

namespace lockstep::vclock {

// A line is a socket that keeps the bounds of messages. Nothing is received once its peer is gone.
bool SendNumber(int line, int number);
std::optional<int> ReceiveNumber(int line);

// Outside: stops when the child is asked to, and ends as the child has.
[[noreturn]] void StandIn(int init, int line_to_init);

// Inside: kills the child if the stand-in is killed. Each number that the child sends is served,
// and then answered.
[[noreturn]] void BeInit(int child, int line_to_stand_in, int line_to_child,
                         absl::FunctionRef<bool(int)> serve);

}  // namespace lockstep::vclock

#endif  // VCLOCK_BASE_RELAY_H_
