// Reads each vertex and transition of a state machine by itself, apart from how they fit together.
#ifndef TESTER_MODELS_STATECHART_XMI_PARTS_H_
#define TESTER_MODELS_STATECHART_XMI_PARTS_H_

#include <optional>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/container/node_hash_map.h"
#include "tester/models/statechart/design.h"
#include "tester/models/statechart/xmi/element.h"
#include "tester/models/statechart/xmi/labels.h"

namespace lockstep::statechart::xmi {

inline constexpr int kMaxVertices = 10'000;  // In all the charts of a file, copies included.
inline constexpr int kMaxTransitions = 50'000;

bool IsState(const Element& vertex);
Vertex::Kind KindOf(const Element& vertex);
void RefuseRedefinition(const Element& element);

// For all the charts of one file.
class PartReader {
 public:
  explicit PartReader(const Document& document);

  // Wherever the file keeps them.
  const std::vector<Element>& TransitionsOf(const Element& machine);

  // It is in no region yet. There is none past the limit, or after any other error.
  std::optional<Vertex> VertexOf(const Element& element);

  // A `target` of kNone makes it internal.
  Transition TransitionOf(const Element& element, const Chart& chart, int source, int target);

 private:
  void Index(const Document& document);

  Subtypes subtypes_;
  absl::flat_hash_set<const Document*> indexed_;
  absl::node_hash_map<Element, std::vector<Element>> transitions_;
  int vertex_count_ = 0;
  int transition_count_ = 0;
};

}  // namespace lockstep::statechart::xmi

#endif  // TESTER_MODELS_STATECHART_XMI_PARTS_H_
