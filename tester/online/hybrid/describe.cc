#include "tester/online/hybrid/describe.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "tester/online/hybrid/readings.h"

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

}  // namespace

std::vector<online::Gauge> GaugesOf(const Network& network, const States& states) {
  std::vector<online::Gauge> gauges;
  for (size_t variable = 0; variable < network.variables.size() && !states.empty(); ++variable) {
    Range last = states.front().region.RangeOf(variable);
    for (const State& state : states) last = last.Joined(state.region.RangeOf(variable));
    gauges.push_back({network.variables[variable].name, AsInterval(Permitted(network, variable)),
                      AsInterval(last)});
  }
  return gauges;
}

std::string DescribeState(const Network& network, const State& state) {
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

}  // namespace lockstep::hybrid
