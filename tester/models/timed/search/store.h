// The states that a search has found, in the order found, with the way to each. Of the zones for
// one discrete state it keeps only those that no other includes.
#ifndef TESTER_MODELS_TIMED_SEARCH_STORE_H_
#define TESTER_MODELS_TIMED_SEARCH_STORE_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "tester/models/timed/search/discrete_table.h"
#include "tester/models/timed/search/records.h"
#include "tester/models/timed/search/trace.h"
#include "tester/models/timed/search/zone_pool.h"
#include "tester/models/timed/semantics/state.h"

namespace lockstep::search {

// How a state was reached.
struct Origin {
  Id parent = kNoId;
  uint32_t transition = 0;  // Its fingerprint.
};

template <typename Int>
class Store {
 public:
  Store(const model::Model& model, size_t memory_limit)
      : discretes_(model),
        zones_(static_cast<int>(model.clocks.size())),
        memory_limit_(memory_limit) {}

  Id Intern(const semantics::Discrete& discrete) {
    const Id id = discretes_.Intern(discrete);
    if (id == first_nodes_.size()) *first_nodes_[first_nodes_.Add()] = kNoId;
    return id;
  }

  bool Covers(Id discrete, const zone::Zone<Int>& zone) {
    Id id = *first_nodes_[discrete];
    if (id != kNoId) zones_.SetCandidate(zone);
    while (id != kNoId && !zones_.CandidateIsIn(nodes_[id]->zone)) id = nodes_[id]->next;
    return id != kNoId;
  }

  // Adds a zone that is not covered, and drops those that it covers. Returns false, having done
  // nothing, if the memory is used up.
  bool Add(Id discrete, const zone::Zone<Int>& zone, Origin origin) {
    if (bytes() > memory_limit_ || nodes_.size() == kNoId) return false;
    while (!zones_.SetCandidate(zone)) {
      if (bytes() - zones_.bytes() + zones_.BytesOnceWidened() > memory_limit_) return false;
      zones_.Widen();
    }
    for (Id* link = first_nodes_[discrete]; *link != kNoId;) {
      Node& node = *nodes_[*link];
      if (zones_.CandidateIncludes(node.zone)) {
        zones_.Remove(std::exchange(node.zone, kNoId));
        --zone_count_;
        *link = node.next;
      } else {
        link = &node.next;
      }
    }
    const Id id = nodes_.Add();
    *nodes_[id] = {discrete, zones_.AddCandidate(), std::exchange(*first_nodes_[discrete], id),
                   origin};
    ++zone_count_;
    return true;
  }

  // Returns false if the node has been dropped.
  bool Load(Id id, semantics::State<Int>& state) const {
    const Node& node = *nodes_[id];
    if (node.zone == kNoId) return false;
    discretes_.Load(node.discrete, state.discrete);
    zones_.Load(node.zone, state.zone);
    return true;
  }

  // The steps after the initial state. Dropped nodes still count.
  Path PathTo(Id id) const {
    Path path;
    for (; nodes_[id]->origin.parent != kNoId; id = nodes_[id]->origin.parent) {
      path.push_back({.transition = nodes_[id]->origin.transition});
      discretes_.Load(nodes_[id]->discrete, path.back().target);
    }
    std::ranges::reverse(path);
    return path;
  }

  Id node_count() const { return nodes_.size(); }
  Id discrete_count() const { return discretes_.size(); }
  Id zone_count() const { return zone_count_; }
  size_t bytes() const {
    return discretes_.bytes() + zones_.bytes() + nodes_.bytes() + first_nodes_.bytes();
  }

 private:
  struct Node {
    Id discrete = kNoId;
    Id zone = kNoId;
    Id next = kNoId;  // With the same discrete state.
    Origin origin;
  };

  DiscreteTable discretes_;
  ZonePool<Int> zones_;
  Records<Node> nodes_;
  Records<Id> first_nodes_;  // For each discrete state.
  Id zone_count_ = 0;
  size_t memory_limit_;
};

}  // namespace lockstep::search

#endif  // TESTER_MODELS_TIMED_SEARCH_STORE_H_
