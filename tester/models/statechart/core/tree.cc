#include "tester/models/statechart/core/tree.h"

#include <algorithm>
#include <iterator>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace lockstep::statechart {

int AddRegion(Chart& chart, int state) {
  const int region = Append(chart.regions, {.state = state});
  (state == kNone ? chart.top : chart.vertices[state].regions).push_back(region);
  return region;
}

int AddVertex(Chart& chart, int region, Vertex vertex) {
  const int index = static_cast<int>(chart.vertices.size());
  if (region != kNone) {
    vertex.region = region;
    vertex.parent = chart.regions[region].state;
    chart.regions[region].vertices.push_back(index);
  }
  chart.vertices.push_back(std::move(vertex));
  return index;
}

bool IsState(const Vertex& vertex) {
  return vertex.kind == Vertex::Kind::kState || vertex.kind == Vertex::Kind::kFinal;
}

bool IsHistory(const Vertex& vertex) {
  return vertex.kind == Vertex::Kind::kShallowHistory || vertex.kind == Vertex::Kind::kDeepHistory;
}

bool IsInside(const Chart& chart, int vertex, int state) {
  do {
    vertex = chart.vertices[vertex].parent;
  } while (vertex > state);
  return vertex == state;
}

int AncestorIn(const Chart& chart, int vertex, int region) {
  while (vertex != kNone && chart.vertices[vertex].region != region) {
    vertex = chart.vertices[vertex].parent;
  }
  return vertex;
}

bool IsInRegion(const Chart& chart, int vertex, int region) {
  return AncestorIn(chart, vertex, region) != kNone;
}

bool AreOrthogonal(const Chart& chart, int one, int other) {
  // A parent comes before its children, so the later of two parents is never the common one.
  for (;;) {
    const Vertex& first = chart.vertices[one];
    const Vertex& second = chart.vertices[other];
    if (first.parent == second.parent) {
      return first.region != second.region && first.region != kNone && second.region != kNone;
    }
    if (first.parent > second.parent) {
      one = first.parent;
    } else {
      other = second.parent;
    }
  }
}

bool CanBeActiveTogether(const Chart& chart, const std::vector<int>& some,
                         const std::vector<int>& others) {
  return std::ranges::all_of(some, [&](int a) {
    return std::ranges::all_of(others, [&](int b) {
      return a == b || IsInside(chart, a, b) || IsInside(chart, b, a) || AreOrthogonal(chart, a, b);
    });
  });
}

std::string TriggerText(const Trigger& trigger) {
  using enum Trigger::Kind;
  if (trigger.kind == kEvent) return trigger.text.text;
  if (trigger.kind == kAny) return "all";
  const char* word = trigger.kind == kAfter ? "after" : trigger.kind == kAt ? "at" : "when";
  return absl::StrCat(word, "(", trigger.text.text, ")");
}

const char* KindName(Vertex::Kind kind) {
  static constexpr const char* kNames[] = {
      "state",    "final", "initial", "history",     "deep history", "choice",
      "junction", "fork",  "join",    "entry point", "exit point",   "terminate"};
  static_assert(std::size(kNames) == static_cast<size_t>(Vertex::Kind::kTerminate) + 1);
  return kNames[static_cast<int>(kind)];
}

std::string DescribeVertex(const Chart& chart, int vertex) {
  using Kind = Vertex::Kind;
  const Vertex& it = chart.vertices[vertex];
  const bool is_adjective =
      it.kind == Kind::kFinal || it.kind == Kind::kInitial || it.kind == Kind::kTerminate;
  return absl::StrCat(KindName(it.kind), is_adjective ? " state" : "", " '", it.label, "'");
}

std::string DescribeTransition(const Chart& chart, int transition) {
  const Transition& it = chart.transitions[transition];
  const std::string& source = chart.vertices[it.source].label;
  if (it.targets.empty()) return absl::StrCat("the internal transition of '", source, "'");
  const auto targets = Map(it.targets, [&](int target) { return chart.vertices[target].label; });
  return absl::StrCat("the transition from '", source, "' to '", absl::StrJoin(targets, "' and '"),
                      "'");
}

}  // namespace lockstep::statechart
