#include "tester/online/hybrid/whereabouts.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "tester/online/hybrid/readings.h"
#include "tester/online/zones/explain.h"

namespace lockstep::hybrid {
namespace {

// What the conditions that name this variable alone leave of it.
Range Permitted(const Network& network, size_t variable) {
  Range permitted;
  for (const auto& [tests, rows, text] : network.forbidden) {
    if (!tests.empty() || rows.size() != 1) continue;
    const std::vector<Row> opposites = rows.front().Opposites();
    if (opposites.size() != 1) continue;
    const auto& [terms, range] = opposites.front();
    if (Lead(terms) == variable && HasOneVariable(terms)) {
      permitted = permitted.Within(range.Times(1 / terms[variable]));
    }
  }
  return permitted;
}

void NoteWhere(const Network& network, const States& states, online::Result& result) {
  online::Trail trail;
  for (const State& state : states) trail.Add(state.trail);
  size_t number = 0;
  for (const Instance& instance : network.instances) {
    std::vector<bool>& taken = result.coverage.edges.emplace_back(instance.edges.size());
    std::generate(taken.begin(), taken.end(), [&] { return trail.Contains(number++); });
    std::set<int> places;
    for (const State& state : states) places.insert(state.locations[result.locations.size()]);
    result.locations.emplace_back(places.begin(), places.end());
  }
}

void NoteGauges(const Network& network, const States& states, online::Result& result) {
  for (size_t variable = 0; variable < network.variables.size() && !states.empty(); ++variable) {
    Range last = states.front().region.RangeOf(variable);
    for (const State& state : states) last = last.Joined(state.region.RangeOf(variable));
    result.gauges.push_back({network.variables[variable].name,
                             AsInterval(Permitted(network, variable)), AsInterval(last)});
  }
}

// "plant.filling level=30..31.5".
std::string Describe(const Network& network, const State& state) {
  std::string line;
  for (size_t instance = 0; const model::Process& process : network.drawing.processes) {
    absl::StrAppend(&line, line.empty() ? "" : " ", process.name, ".",
                    process.locations[state.locations[instance++]].name);
  }
  for (size_t variable = 0; variable < network.variables.size(); ++variable) {
    const auto [low, high] = AsInterval(state.region.RangeOf(variable));
    const std::string from = absl::StrFormat("%.9g", low);
    const std::string to = absl::StrFormat("%.9g", high);
    absl::StrAppend(&line, " ", network.variables[variable].name, "=", from,
                    from == to ? "" : ".." + to);
  }
  return line;
}

}  // namespace

void NoteWhereabouts(const Network& network, const States& last, online::Result& result) {
  NoteWhere(network, last, result);
  NoteGauges(network, last, result);
  if (result.verdict == online::Verdict::kPass) return;
  for (const State& state : last) {
    std::string line = Describe(network, state);
    if (std::ranges::count(result.states, line) == 0) result.states.push_back(std::move(line));
  }
  online::Shorten(result.states);
}

}  // namespace lockstep::hybrid
