#include "tester/models/timed/semantics/state.h"

#include <cstdlib>

#include "absl/numeric/int128.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tester/models/timed/model/outline.h"

namespace lockstep::semantics {
namespace {

using Bound = zone::Bound<int64_t>;

// What `upper` and `negated_lower` say about `subject`. An infinite one says nothing.
std::string Between(const std::string& subject, Bound negated_lower, Bound upper,
                    int64_t ticks_per_unit) {
  const auto relation = [](Bound bound, const char* sign) {
    return absl::StrCat(sign, bound.strict() ? "" : "=");
  };
  const std::string low = FormatUnits(-negated_lower.value(), ticks_per_unit);
  const std::string high = FormatUnits(upper.value(), ticks_per_unit);
  if (!negated_lower.finite())
    return upper.finite() ? absl::StrCat(subject, relation(upper, "<"), high) : "";
  if (!upper.finite()) return absl::StrCat(subject, relation(negated_lower, ">"), low);
  if (upper.value() == -negated_lower.value()) return absl::StrCat(subject, "=", high);
  return absl::StrCat(low, relation(negated_lower, "<"), subject, relation(upper, "<"), high);
}

}  // namespace

std::string FormatUnits(int64_t ticks, int64_t ticks_per_unit) {
  std::string text = absl::StrCat(ticks < 0 ? "-" : "", std::abs(ticks / ticks_per_unit));
  absl::int128 rest = std::abs(ticks % ticks_per_unit);
  if (rest != 0) text += '.';
  for (int digits = 0; rest != 0 && digits < 9; ++digits) {
    rest *= 10;
    absl::StrAppend(&text, static_cast<int>(rest / ticks_per_unit));
    rest %= ticks_per_unit;
  }
  return text;
}

std::string FormatValue(const model::Variable& variable, int32_t value) {
  if (!variable.is_bool) return absl::StrCat(value);
  return value != 0 ? "true" : "false";
}

bool IsShown(const model::Model& model, const Discrete& discrete, zone::Clock clock) {
  if (!model.outline) return true;
  const int timer = model.clocks[clock].process;
  return !model.processes[timer].locations[LocationOf(model, discrete, timer)].invariant.empty();
}

std::string Describe(const model::Model& model, const Discrete& discrete) {
  std::vector<std::string> parts;
  model::ForEachShownLocation(model, discrete, [&](model::Part location) {
    const model::Process& process = model::ShownProcesses(model)[location.process];
    parts.push_back(absl::StrCat(process.name, ".", process.locations[location.number].name));
  });
  for (size_t i = 0; i < model.variables.size(); ++i) {
    if (!model::IsShown(model, model.variables[i])) continue;
    parts.push_back(
        absl::StrCat(model.variables[i].name, "=", FormatValue(model.variables[i], discrete[i])));
  }
  return absl::StrJoin(parts, " ");
}

std::string Describe(const model::Model& model, const State<int64_t>& state,
                     int64_t ticks_per_unit) {
  const int64_t ticks = model::TicksPerShownUnit(model, ticks_per_unit);
  const auto count = static_cast<int>(model.clocks.size());
  zone::Zone<int64_t> zone = state.zone;
  for (zone::Clock x = 1; x < count; ++x) {
    if (!IsShown(model, state.discrete, x)) zone.Free(x);
  }
  std::vector<std::string> parts = {Describe(model, state.discrete)};
  for (zone::Clock x = 1; x < count; ++x) {
    const bool trivial = zone.NegatedLower(x) == Bound::Zero() && zone.Upper(x) != Bound::Zero();
    parts.push_back(Between(model.clocks[x].name,
                            trivial ? Bound::Infinity() : zone.NegatedLower(x), zone.Upper(x),
                            ticks));
  }
  const auto unless_implied = [&](zone::Clock x, zone::Clock y) {
    return zone.at(x, y) < zone.at(x, 0) + zone.at(0, y) ? zone.at(x, y) : Bound::Infinity();
  };
  for (zone::Clock x = 1; x < count; ++x) {
    for (zone::Clock y = x + 1; y < count; ++y) {
      parts.push_back(Between(absl::StrCat(model.clocks[x].name, "-", model.clocks[y].name),
                              unless_implied(y, x), unless_implied(x, y), ticks));
    }
  }
  std::erase(parts, "");
  return absl::StrJoin(parts, " ");
}

std::string Describe(const model::Model& model, const Transition& transition) {
  std::vector<std::string> moves;
  for (const Move& move : transition.moves) {
    std::vector<std::string> values;
    ForEachSelected(model.processes[move.process].edges[move.edge], move.selection,
                    [&](const model::Selection& selection, int32_t value) {
                      values.push_back(absl::StrCat(selection.name, "=", value));
                    });
    moves.push_back(model.DescribeEdge(move.process, move.edge));
    if (!values.empty()) absl::StrAppend(&moves.back(), " (", absl::StrJoin(values, ", "), ")");
  }
  std::erase(moves, "");  // Those that an outline does not show.
  if (transition.channel == kNoChannel || model.outline) return absl::StrJoin(moves, ", ");
  return absl::StrCat(model.channels[transition.channel].name, moves.empty() ? "" : ": ",
                      absl::StrJoin(moves, ", "));
}

}  // namespace lockstep::semantics
