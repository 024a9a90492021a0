// One thing that happens in a network.
#ifndef TESTER_ADAPTER_NET_NODE_EVENT_H_
#define TESTER_ADAPTER_NET_NODE_EVENT_H_

#include <memory>
#include <string>

#include "tester/spec/node_wording.h"
#include "vclock/net/medium.h"

namespace lockstep::net {

struct NodeEvent {
  using Kind = spec::NodeEventKind;

  Kind kind = Kind::kSends;
  Duration time{};
  int node = 0;
  std::shared_ptr<const Frame> frame;  // That it sends, receives or misses.
  Fate fate = Fate::kReceived;
  std::string line;  // From its standard output, or its standard error if it warns.
};

// Such as "node 2 receives from 1: 7 0 255". The bytes of a printed line are not escaped.
std::string Describe(const NodeEvent& event);

}  // namespace lockstep::net

#endif  // TESTER_ADAPTER_NET_NODE_EVENT_H_
