// A network as the tester sees it: each happening's line of text is matched against the outputs of
// a spec, and the tester gives no input.
#ifndef TESTER_ADAPTER_NET_MONITORED_H_
#define TESTER_ADAPTER_NET_MONITORED_H_

#include <functional>
#include <memory>

#include "absl/status/status.h"
#include "tester/adapter/net/network.h"
#include "tester/online/adapter.h"
#include "tester/spec/spec.h"

namespace lockstep::net {

// Refuses what cannot apply to a network, such as an input.
absl::Status CheckMonitor(const spec::Spec& spec);

// `spec` has passed CheckMonitor() and adapter::CheckWiring(). `listener` hears every happening,
// and is told whether it was an output.
std::unique_ptr<online::Adapter> Monitored(Network& network, const spec::Spec& spec,
                                           std::function<void(const Happening&, bool)> listener);

}  // namespace lockstep::net

#endif  // TESTER_ADAPTER_NET_MONITORED_H_
