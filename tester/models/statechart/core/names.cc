#include "tester/models/statechart/core/names.h"

#include <string>
#include <vector>

#include "absl/strings/strip.h"
#include "tester/models/statechart/core/tree.h"
#include "tester/text/source.h"

namespace lockstep::statechart {
namespace {

bool HasPath(const Chart& chart, int vertex, absl::string_view path) {
  for (; vertex != kNone; vertex = chart.vertices[vertex].parent) {
    if (!absl::ConsumeSuffix(&path, chart.vertices[vertex].name)) return false;
    if (path.empty()) return true;
    if (!absl::ConsumeSuffix(&path, ".")) return false;
  }
  return path == chart.name;
}

// Packages may stand before the enumeration.
bool IsQualifiedLiteral(const Variable& variable, absl::string_view name) {
  if (!absl::ConsumeSuffix(&name, variable.name) || !absl::ConsumeSuffix(&name, ".")) return false;
  const absl::string_view last = name.substr(name.rfind('.') + 1);
  return std::ranges::count(variable.enumerations, last) > 0;
}

}  // namespace

std::string NoSuch(absl::string_view what, absl::string_view name,
                   const std::vector<std::string>& candidates) {
  return absl::StrCat("there is no ", what, " ", Excerpt(name), text::Suggestion(name, candidates));
}

int InternEvent(Design& design, absl::string_view name) {
  if (const int known = FindNamed(design.events, name); known != kNone) return known;
  return Append(design.events, {.name = std::string(name)});
}

int FindVariable(const Design& design, int chart, absl::string_view name) {
  int shared = kNone;
  for (int i = 0; i < std::ssize(design.variables); ++i) {
    const Variable& variable = design.variables[i];
    if (shared == kNone && IsQualifiedLiteral(variable, name)) shared = i;
    if (variable.name != name) continue;
    if (variable.chart == chart) return i;
    if (variable.chart == kNone) shared = i;
  }
  return shared;
}

absl::StatusOr<int> FindState(const Chart& chart, absl::string_view name) {
  std::vector<int> found;
  for (int i = 0; i < std::ssize(chart.vertices); ++i) {
    const Vertex& vertex = chart.vertices[i];
    if (!IsState(vertex)) continue;
    // An SCXML id is unique, and may have dots in it.
    if ((chart.is_scxml() ? vertex.name : vertex.label) == name) return i;
    if (!chart.is_scxml() && HasPath(chart, i, name)) found.push_back(i);
  }
  if (found.size() == 1) return found.front();
  if (found.empty()) return absl::NotFoundError(NoSuch("state", name, NamesOf(chart.vertices)));
  return Invalid(Excerpt(name), " could be '", chart.vertices[found[0]].label, "' or '",
                 chart.vertices[found[1]].label, "'");
}

bool DescriptorMatches(absl::string_view descriptor, absl::string_view event) {
  return descriptor == "*" ||
         (absl::ConsumePrefix(&event, descriptor) && (event.empty() || event.front() == '.'));
}

std::string Excerpt(absl::string_view text) { return "'" + text::Shortened(text) + "'"; }

}  // namespace lockstep::statechart
