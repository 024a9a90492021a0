#include "tester/models/statechart/core/structure.h"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "tester/models/statechart/core/names.h"
#include "tester/models/statechart/core/tree.h"
#include "vclock/base/errors.h"

namespace lockstep::statechart {
namespace {

absl::Status CheckSize(const Chart& chart) {
  const auto too_many = [&](int limit, const char* what) {
    return ErrorAt(chart.place, "the chart '", chart.name, "' has more than ", limit, " ", what);
  };
  if (chart.vertices.size() > kMaxVertices) {
    return too_many(kMaxVertices, "states and pseudostates");
  }
  if (chart.transitions.size() > kMaxTransitions) return too_many(kMaxTransitions, "transitions");
  std::vector<int> depths;
  for (const Vertex& vertex : chart.vertices) {
    depths.push_back(vertex.parent == kNone ? 1 : depths[vertex.parent] + 1);
    if (depths.back() > kMaxStateNesting) return too_many(kMaxStateNesting, "levels of states");
  }
  if (std::ranges::any_of(chart.vertices, IsState)) return absl::OkStatus();
  return ErrorAt(chart.place, "the chart '", chart.name, "' has no states");
}

// A name that is shared gets those of the states above it, and then a number if it must.
void Label(Chart& chart) {
  for (Vertex& it : chart.vertices) it.label = it.name.empty() ? KindName(it.kind) : it.name;
  const std::vector<std::string> names = Map(chart.vertices, &Vertex::label);
  std::vector<int> above = Map(chart.vertices, &Vertex::parent);
  for (bool grew = true; grew;) {
    grew = false;
    std::map<std::string, std::vector<int>> holders;
    for (int i = 0; i < std::ssize(names); ++i) holders[chart.vertices[i].label].push_back(i);
    for (const auto& [label, sharers] : holders) {
      // A state keeps its plain name against pseudostates.
      const auto is_state = [&](int i) { return IsState(chart.vertices[i]); };
      const bool has_one_state = std::ranges::count_if(sharers, is_state) == 1;
      const bool are_siblings =
          std::ranges::all_of(sharers, [&](int i) { return above[i] == above[sharers.front()]; });
      for (const int i : sharers) {
        if (are_siblings || above[i] == kNone || (has_one_state && is_state(i))) continue;
        chart.vertices[i].label = absl::StrCat(names[above[i]], ".", label);
        above[i] = chart.vertices[above[i]].parent;
        grew = true;
      }
    }
  }
  std::set<std::string> taken;
  std::map<std::string, int> repeats;
  for (const bool states : {true, false}) {
    for (Vertex& vertex : chart.vertices) {
      if (IsState(vertex) != states) continue;
      const std::string plain = vertex.label;
      while (!taken.insert(vertex.label).second) {
        vertex.label = absl::StrCat(plain, "#", ++repeats[plain] + 1);
      }
    }
  }
}

// What is wrong with a vertex, or nothing.
std::string FlawOf(const Chart& chart, const Arrows& arrows, int index) {
  using enum Vertex::Kind;
  const Vertex& vertex = chart.vertices[index];
  const std::vector<int>& from = arrows.from[index];
  const std::vector<int>& to = arrows.to[index];
  if (vertex.kind == kFinal || vertex.kind == kTerminate) {
    return from.empty() ? "" : "cannot be left, but is by " + DescribeTransition(chart, from[0]);
  }
  if (vertex.kind == kInitial) {
    if (InitialOf(chart, vertex.region) < index) return "is the second initial state of its region";
    if (!to.empty()) return "cannot be a target, but is of " + DescribeTransition(chart, to[0]);
    return from.empty() ? "has no transition" : "";
  }
  const bool may_be_last = vertex.kind == kState || vertex.kind == kEntryPoint || IsHistory(vertex);
  return may_be_last || to.empty() || !from.empty() ? ""
                                                    : "is reached, but no transition leaves it";
}

// Follows pseudostates, and returns how many can come in a row from `vertex` on.
absl::StatusOr<int> LengthOfRow(const Chart& chart, const Arrows& arrows, int vertex, int depth,
                                std::vector<int>& lengths) {
  constexpr int kVisiting = -2;
  const Vertex& it = chart.vertices[vertex];
  if (IsState(it)) return 0;
  if (lengths[vertex] == kVisiting) {
    return ErrorAt(it.place, DescribeVertex(chart, vertex) + " is on a cycle with no state in it");
  }
  if (lengths[vertex] == kNone && depth < kMaxPseudostatesInARow) {
    lengths[vertex] = kVisiting;
    int longest = 0;
    for (const int arrow : arrows.from[vertex]) {
      for (const int target : chart.transitions[arrow].targets) {
        ASSIGN_OR_RETURN(const int length, LengthOfRow(chart, arrows, target, depth + 1, lengths));
        longest = std::max(longest, length);
      }
    }
    lengths[vertex] = longest + 1;
  }
  if (lengths[vertex] != kNone && depth + lengths[vertex] <= kMaxPseudostatesInARow) {
    return lengths[vertex];
  }
  return ErrorAt(it.place, DescribeVertex(chart, vertex), " is one of more than ",
                 kMaxPseudostatesInARow, " pseudostates in a row");
}

}  // namespace

Arrows::Arrows(const Chart& chart) : from(chart.vertices.size()), to(chart.vertices.size()) {
  for (int i = 0; i < std::ssize(chart.transitions); ++i) {
    from[chart.transitions[i].source].push_back(i);
    for (const int target : chart.transitions[i].targets) to[target].push_back(i);
  }
}

int InitialOf(const Chart& chart, int region) {
  for (const int vertex : chart.regions[region].vertices) {
    if (chart.vertices[vertex].kind == Vertex::Kind::kInitial) return vertex;
  }
  return kNone;
}

absl::Status PrepareStructure(Chart& chart) {
  RETURN_IF_ERROR(CheckSize(chart));
  Label(chart);
  for (const Transition& it : chart.transitions) {
    if (!it.targets.empty() || IsState(chart.vertices[it.source])) continue;
    return ErrorAt(it.place, "this transition from ", DescribeVertex(chart, it.source),
                   " needs a target");
  }
  const auto is_empty = [&](int region) { return chart.regions[region].vertices.empty(); };
  std::erase_if(chart.top, is_empty);
  for (Vertex& vertex : chart.vertices) std::erase_if(vertex.regions, is_empty);
  const Arrows arrows(chart);
  std::vector<int> lengths(chart.vertices.size(), kNone);
  for (int i = 0; i < std::ssize(chart.vertices); ++i) {
    if (const std::string flaw = FlawOf(chart, arrows, i); !flaw.empty()) {
      return ErrorAt(chart.vertices[i].place, DescribeVertex(chart, i), " ", flaw);
    }
    RETURN_IF_ERROR(LengthOfRow(chart, arrows, i, 0, lengths).status());
  }
  return absl::OkStatus();
}

}  // namespace lockstep::statechart
