// A network as a system under test: its events are the outputs of a spec, the monitor's, and that
// spec's inputs are typed on its nodes.
#ifndef TESTER_ADAPTER_NET_MONITORED_H_
#define TESTER_ADAPTER_NET_MONITORED_H_

#include <functional>
#include <memory>

#include "absl/status/status.h"
#include "tester/adapter/net/network.h"
#include "tester/online/adapter.h"
#include "tester/spec/spec.h"

namespace lockstep::net {

// Hears every event, and whether it was an output.
using Listener = std::function<void(const NodeEvent&, bool)>;

bool HasInputs(const spec::Spec& spec);

// Refuses a bad pattern, and what cannot apply to a network of so many nodes, with its place.
absl::Status CheckMonitor(const spec::Spec& spec, int nodes);

// `spec` has passed CheckMonitor(). If it HasInputs(), the network was started to take them.
std::unique_ptr<online::Adapter> Monitored(Network& network, const spec::Spec& spec,
                                           Listener listener);

}  // namespace lockstep::net

#endif  // TESTER_ADAPTER_NET_MONITORED_H_
