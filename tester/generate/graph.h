// The zone graph of a model and its observer, with a cost on each arc. It is built as far as it is
// looked at, and kept, since the searches cross it many times.
//
// Where time is the cost, a zone has a clock for the time beyond the least that its path takes.
// Only lower bounds on that clock are kept, so the graph is finite, and the costs along a path add
// up to exactly the least time of the whole path.
#ifndef TESTER_GENERATE_GRAPH_H_
#define TESTER_GENERATE_GRAPH_H_

#include <cstdint>
#include <deque>
#include <optional>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "tester/generate/numbering.h"
#include "tester/generate/observer.h"
#include "tester/generate/steps.h"
#include "tester/models/timed/search/abstraction.h"
#include "tester/models/timed/semantics/clock_bounds.h"

namespace lockstep::generate {

enum class Measure : uint8_t { kSteps, kTime };  // Steps are inputs and outputs.

// The cost of a step, or of a time unit. A reset may cost a fraction of one.
inline constexpr int64_t kUnitCost = 1000;

class Graph {
 public:
  // Is no state. Its arcs start the model.
  static constexpr int kRoot = 0;

  struct Arc {
    int target = kRoot;
    int steps = 0;
    int items = 0;
    int64_t cost = 0;
  };

  // Both must outlive this. After an error in either, nodes have no arcs.
  Graph(Stepper& stepper, ObserverRunner& runner, Measure measure);

  // The reference stays valid.
  const std::vector<Arc>& ArcsOf(int node);

  // An arc is one step, except with statecharts: their many steps that leave no choice have no
  // nodes between them.
  Path StepsOf(const std::vector<Arc>& route) const;
  const std::vector<int>& ItemsOf(const Arc& arc) const { return item_lists_[arc.items]; }
  State StateOf(int node) const;
  int size() const { return nodes_.size(); }

  // Numbers from 0 what a node has besides its zone.
  int KeyOf(int node) const { return nodes_[node].first; }

  // Whether `node` can do all that `other` can at no more cost, given a lead of `lead` on it.
  // Requires the same key.
  bool Dominates(int node, int other, int64_t lead) const;

  // Counts effort and memory in a way that is the same on every machine. Searches add their own.
  int64_t work() const { return (comparisons_ + runner_.work()) / kComparisonsPerWork; }
  void AddWork(int64_t work) { comparisons_ += work * kComparisonsPerWork; }
  void AddComparisons(int64_t count) { comparisons_ += count; }

 private:
  static constexpr int64_t kComparisonsPerWork = 128;

  bool TakeForcedStep(Successor& successor);
  void AddArcs(Successor& successor, semantics::Discrete before, int marks, std::vector<Arc>& arcs);

  Stepper& stepper_;
  ObserverRunner& runner_;
  Measure measure_;
  semantics::ClockBounds bounds_;
  search::Abstraction<int64_t> abstraction_;
  Numbering<std::vector<int32_t>> keys_;  // The discrete state, and then the observer's marks.
  Numbering<std::pair<int, Zone>> nodes_;
  Numbering<Path> steps_;
  Numbering<std::vector<int>> item_lists_;
  std::deque<std::optional<std::vector<Arc>>> arcs_;
  int64_t comparisons_ = 0;
};

// The arcs of one test, from the root.
using Route = std::vector<Graph::Arc>;

// Goes through a graph breadth first, and skips nodes that others dominate.
class Walk {
 public:
  // The graph must measure steps.
  explicit Walk(Graph& graph) : graph_(graph) {}

  // Returns whether all was seen, before the budget ran out or `visit` returned false.
  bool Run(int64_t budget, absl::FunctionRef<bool(int node)> visit);

  // Requires a node that was visited.
  Route RouteTo(int node) const;

 private:
  Graph& graph_;
  std::vector<std::pair<int, Graph::Arc>> origins_;  // By node.
};

struct Tour {
  std::vector<Route> routes;
  int64_t cost = 0;    // With a reset between each two routes.
  bool exact = false;  // It covers all the items, and no tour that does costs less.
};

// Finds cheap routes that together cover `items`, which must be reachable. It first goes greedily
// from each item to the nearest next one, and then searches for a cheaper tour by A*. Each of the
// two may spend `budget`; if the first runs out, some items are left uncovered.
Tour FindCheapestTour(Graph& graph, const std::vector<int>& items, int64_t reset_cost,
                      int64_t budget);

}  // namespace lockstep::generate

#endif  // TESTER_GENERATE_GRAPH_H_
