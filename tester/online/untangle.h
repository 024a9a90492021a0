// Finds an order for outputs that came on several connections at one instant. The kernel does not
// keep the true one, so any order that the model allows has to do.
#ifndef TESTER_ONLINE_UNTANGLE_H_
#define TESTER_ONLINE_UNTANGLE_H_

#include <vector>

#include "absl/status/statusor.h"
#include "tester/online/adapter.h"
#include "tester/online/monitor.h"

namespace lockstep::online {

// An order that the model allows, or else one that it follows furthest. An error is a clause that
// says why no single order can stand for all. `stamp` is within the monitor's horizon.
absl::StatusOr<std::vector<Action>> Untangle(Monitor& monitor, const std::vector<Strand>& strands,
                                             Duration stamp);

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_UNTANGLE_H_
