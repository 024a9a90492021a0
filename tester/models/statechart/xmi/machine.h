// Turns a state machine of UML 2 or UML 1 into a chart, with a copy of each submachine.
#ifndef TESTER_MODELS_STATECHART_XMI_MACHINE_H_
#define TESTER_MODELS_STATECHART_XMI_MACHINE_H_

#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/container/node_hash_map.h"
#include "tester/models/statechart/design.h"
#include "tester/models/statechart/xmi/element.h"
#include "tester/models/statechart/xmi/labels.h"

namespace lockstep::statechart::xmi {

// For all the charts of a file, copies included.
inline constexpr int kMaxVertices = 10'000;
inline constexpr int kMaxTransitions = 50'000;

inline constexpr int kMaxStateDepth = 50;

// The state machine that `element` is or lies in. Null within an activity graph.
Element MachineAround(Element element);

// What is looked up, and counted, across the charts of a file.
class Machines {
 public:
  explicit Machines(const Document& document) : triggers_(document) { Index(document); }

  // Wherever the file keeps them.
  const std::vector<Element>& TransitionsOf(const Element& machine);
  const TriggerReader& triggers() const { return triggers_; }

  // These refuse `at` and return false past the limit.
  bool CountVertex(const Element& at);
  bool CountTransition(const Element& at);

 private:
  void Index(const Document& document);

  TriggerReader triggers_;
  absl::flat_hash_set<const Document*> indexed_;
  absl::node_hash_map<Element, std::vector<Element>> transitions_;
  int vertex_count_ = 0;
  int transition_count_ = 0;
};

struct ReadChart {
  Chart chart;                // Without its name.
  std::vector<Element> used;  // The machine, and then each of its submachines once.
};

ReadChart ReadMachine(const Element& machine, Machines& machines);

}  // namespace lockstep::statechart::xmi

#endif  // TESTER_MODELS_STATECHART_XMI_MACHINE_H_
