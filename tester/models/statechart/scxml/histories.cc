#include "tester/models/statechart/scxml/histories.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "tester/models/statechart/core/names.h"
#include "tester/models/statechart/core/tree.h"

namespace lockstep::statechart::scxml {
namespace {

bool LeavingShows(const Chart& chart, int state) {
  const Vertex& vertex = chart.vertices[state];
  return !vertex.entry.statements.empty() || !vertex.exit.statements.empty() ||
         std::ranges::any_of(chart.vertices, [&](const Vertex& inner) {
           return inner.parent == state && IsHistory(inner);
         });
}

// Whether all that the history restores may lie inside `state`.
bool MayRestoreInside(const Chart& chart, int history, int state) {
  const auto is_inside = [&](int target) { return IsInside(chart, target, state); };
  return chart.vertices[history].kind == Vertex::Kind::kDeepHistory ||
         std::ranges::any_of(chart.transitions, [&](const Transition& one) {
           return one.source == history && std::ranges::all_of(one.targets, is_inside);
         });
}

}  // namespace

absl::Status CheckReturnsToHistories(const Chart& chart) {
  for (const Transition& transition : chart.transitions) {
    const Vertex& source = chart.vertices[transition.source];
    if (!IsState(source) || transition.targets.size() != 1) continue;
    const int history = transition.targets.front();
    const int parent = chart.vertices[history].parent;
    if (!IsHistory(chart.vertices[history]) || parent == kNone ||
        !IsInside(chart, transition.source, parent)) {
      continue;
    }
    const bool may_stay = transition.kind == Transition::Kind::kLocal && !source.regions.empty();
    for (int state = may_stay ? transition.source : source.parent; state != parent;
         state = chart.vertices[state].parent) {
      if (!LeavingShows(chart, state) || !MayRestoreInside(chart, history, state)) continue;
      return ErrorAt(
          transition.place,
          absl::StrCat("a transition to the history ", Excerpt(chart.vertices[history].name),
                       " from inside ", Excerpt(chart.vertices[state].name),
                       " is not supported, since what it restores decides whether it "
                       "leaves that state; move it out of that state"));
    }
  }
  return absl::OkStatus();
}

}  // namespace lockstep::statechart::scxml
