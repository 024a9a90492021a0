// Runs that go side by side may meet at a port, a socket or a lock that the spec does not name. The
// run that loses then fails through no fault of the program's. No list of such things is complete,
// so a campaign tells by experiment: a collision recurs in company and never alone, whereas a flaky
// program fails as often in both.
#ifndef TESTER_RUN_CAMPAIGN_COLLISIONS_H_
#define TESTER_RUN_CAMPAIGN_COLLISIONS_H_

#include <cstddef>
#include <optional>

#include "absl/functional/function_ref.h"

namespace lockstep::campaign {

// `recurrences` repeats the run so many times at once, and returns how many of them went wrong as
// it did, or nothing if the experiment must stop. For a program whose runs fail independently, at
// any rate, the chance of a true answer is below one in a thousand.
bool IsCollision(size_t jobs, absl::FunctionRef<std::optional<size_t>(size_t)> recurrences);

}  // namespace lockstep::campaign

#endif  // TESTER_RUN_CAMPAIGN_COLLISIONS_H_
