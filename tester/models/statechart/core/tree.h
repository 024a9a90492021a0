// Questions about how the vertices and regions of a chart nest.
#ifndef TESTER_MODELS_STATECHART_CORE_TREE_H_
#define TESTER_MODELS_STATECHART_CORE_TREE_H_

#include <string>
#include <vector>

#include "tester/models/statechart/design.h"

namespace lockstep::statechart {

// Both return the new position. A `state` of kNone is the top of the chart.
int AddRegion(Chart& chart, int state);
int AddVertex(Chart& chart, int region, Vertex vertex);

// A state or a final state.
bool IsState(const Vertex& vertex);
bool IsHistory(const Vertex& vertex);

// Whether `vertex` lies in or on `state`, at any depth. No state is inside itself.
bool IsInside(const Chart& chart, int vertex, int state);

// Whether `vertex` lies in `region`, at any depth.
bool IsInRegion(const Chart& chart, int vertex, int region);

// Whether the region `inner`, which has vertices, is `outer` or lies in it.
inline bool IsWithin(const Chart& chart, int inner, int outer) {
  return IsInRegion(chart, chart.regions[inner].vertices.front(), outer);
}

// The vertex directly in `region` that is or contains `vertex`, or kNone.
int AncestorIn(const Chart& chart, int vertex, int region);

// Whether two vertices lie in different regions of one state, or of the chart.
bool AreOrthogonal(const Chart& chart, int one, int other);

// Whether each state of `some` and each of `others` are the same, nested or orthogonal.
bool CanBeActiveTogether(const Chart& chart, const std::vector<int>& some,
                         const std::vector<int>& others);

// "go", "after(5s)", "when(x > 1)".
std::string TriggerText(const Trigger& trigger);

// "state", "deep history", "exit point".
const char* KindName(Vertex::Kind kind);

// For messages, once there are labels: "state 'Idle'", "the transition from 'Idle' to 'Busy'".
std::string DescribeVertex(const Chart& chart, int vertex);
std::string DescribeTransition(const Chart& chart, int transition);

}  // namespace lockstep::statechart

#endif  // TESTER_MODELS_STATECHART_CORE_TREE_H_
