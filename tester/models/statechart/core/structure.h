// Checks the shape of a chart, apart from its texts, and labels its vertices.
#ifndef TESTER_MODELS_STATECHART_CORE_STRUCTURE_H_
#define TESTER_MODELS_STATECHART_CORE_STRUCTURE_H_

#include <cstddef>
#include <vector>

#include "absl/status/status.h"
#include "tester/models/statechart/design.h"

namespace lockstep::statechart {

inline constexpr size_t kMaxEvents = 10'000;  // Of a design.
inline constexpr int kMaxObjects = 250;
inline constexpr int kMaxQueueSize = 255;

// For each chart.
inline constexpr int kMaxVertices = 5000;
inline constexpr int kMaxTransitions = 10'000;
inline constexpr int kMaxStateNesting = 64;
inline constexpr int kMaxPseudostatesInARow = 64;

// The transitions that leave and reach each vertex, in document order.
struct Arrows {
  explicit Arrows(const Chart& chart);

  std::vector<std::vector<int>> from;
  std::vector<std::vector<int>> to;
};

// The region's first initial pseudostate, or kNone.
int InitialOf(const Chart& chart, int region);

// Also takes empty regions out of their lists.
absl::Status PrepareStructure(Chart& chart);

}  // namespace lockstep::statechart

#endif  // TESTER_MODELS_STATECHART_CORE_STRUCTURE_H_
