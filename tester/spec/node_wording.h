// What an action of a network's monitor has to do with the nodes. See docs/net.md.
#ifndef TESTER_SPEC_NODE_WORDING_H_
#define TESTER_SPEC_NODE_WORDING_H_

#include <optional>
#include <string>
#include <vector>

#include "vclock/net/medium.h"

namespace lockstep::spec {

enum class NodeEventKind { kSends, kReceives, kMisses, kPrints, kWarns, kExits };

// One node, or any node with its number as one of the action's values, or just any.
struct NodeChoice {
  std::optional<int> number;
  std::optional<size_t> value;  // A position among the values.
};

struct NodeWording {
  std::string place;  // Empty unless the action has a key that only a network's monitor can have.
  std::optional<NodeEventKind> on;
  NodeChoice node;
  NodeChoice sender;              // Of a frame that is received or missed.
  std::vector<net::Fate> causes;  // Of a miss; empty for all.
};

}  // namespace lockstep::spec

#endif  // TESTER_SPEC_NODE_WORDING_H_
