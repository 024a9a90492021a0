// Finds cheap routes through a graph that together cover given items.
#ifndef TESTER_GENERATE_CHEAPEST_H_
#define TESTER_GENERATE_CHEAPEST_H_

#include <cstdint>
#include <vector>

#include "tester/generate/graph.h"

namespace lockstep::generate {

struct Tour {
  std::vector<Route> routes;
  int64_t cost = 0;    // With a reset between each two routes.
  bool exact = false;  // It covers all the items, and no tour that does costs less.
};

// First goes greedily from each item to the nearest next one, and then searches for a cheaper tour
// by A*. Each of the two may spend `budget`; if the first runs out, some items are left uncovered.
// The items must be reachable.
Tour FindCheapestTour(Graph& graph, const std::vector<int>& items, int64_t reset_cost,
                      int64_t budget);

}  // namespace lockstep::generate

#endif  // TESTER_GENERATE_CHEAPEST_H_
