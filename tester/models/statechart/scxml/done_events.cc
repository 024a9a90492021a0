#include "tester/models/statechart/scxml/done_events.h"

#include <algorithm>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "tester/models/statechart/core/expressions.h"
#include "tester/models/statechart/core/names.h"

namespace lockstep::statechart::scxml {
namespace {

// A <state> is done in a final child, and a <parallel> when all its children are done.
Expression IsDone(const Chart& chart, int state) {
  const bool is_parallel = chart.vertices[state].is_parallel;
  std::vector<Expression> parts;
  for (const int region : chart.vertices[state].regions) {
    for (const int child : chart.regions[region].vertices) {
      if (is_parallel) {
        parts.push_back(IsDone(chart, child));
      } else if (chart.vertices[child].kind == Vertex::Kind::kFinal) {
        parts.push_back({.kind = Expression::Kind::kIn, .number = child});
      }
    }
  }
  if (parts.empty()) return Constant(is_parallel ? 1 : 0);
  return Join(is_parallel ? Expression::Kind::kAnd : Expression::Kind::kOr, std::move(parts));
}

}  // namespace

void AddDoneEvents(Design& design, Chart& chart) {
  std::set<std::string> descriptors;
  for (const Transition& transition : chart.transitions) {
    for (const Trigger& trigger : transition.triggers) descriptors.insert(trigger.text.text);
  }
  const auto add_raise = [&](int state, const std::string& place, std::vector<Statement>& into) {
    const std::string name = "done.state." + chart.vertices[state].name;
    const auto matches = [&](const std::string& it) { return DescriptorMatches(it, name); };
    if (std::ranges::none_of(descriptors, matches)) return;
    into.push_back(
        {.kind = Statement::Kind::kRaise, .place = place, .event = InternEvent(design, name)});
  };
  for (Vertex& vertex : chart.vertices) {
    if (vertex.kind != Vertex::Kind::kFinal) continue;
    std::vector<Statement>& entry = vertex.entry.statements;
    if (vertex.parent == kNone) {
      Extend(entry, std::exchange(vertex.exit.statements, {}));
      continue;
    }
    add_raise(vertex.parent, vertex.place, entry);
    const int above = chart.vertices[vertex.parent].parent;
    if (above == kNone || !chart.vertices[above].is_parallel) continue;
    Statement test = {.kind = Statement::Kind::kIf, .place = vertex.place};
    add_raise(above, vertex.place, test.then);
    if (test.then.empty()) continue;
    test.expression = IsDone(chart, above);
    entry.push_back(std::move(test));
  }
}

}  // namespace lockstep::statechart::scxml
