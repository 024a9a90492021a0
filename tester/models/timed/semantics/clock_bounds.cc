#include "tester/models/timed/semantics/clock_bounds.h"

#include <functional>
#include <map>
#include <utility>

namespace lockstep::semantics {
namespace {

// A broadcast's receiver also matters where its guard is false.
bool IsBroadcastReceiver(const model::Model& model, const model::Edge& edge) {
  return edge.direction == model::Direction::kReceive &&
         std::ranges::any_of(edge.channels,
                             [&](int channel) { return model.channels[channel].broadcast; });
}

bool CertainlyResets(const model::Edge& edge, int clock) {
  return std::ranges::any_of(edge.footprint.resets, [&](const model::ClockReset& reset) {
    return reset.certain && reset.clock == clock;
  });
}

using Seeds = std::vector<std::pair<int64_t, int>>;  // Constants, and where they are met.

// For each location, the largest constant that it can reach before `clock` is set.
std::vector<int64_t> Propagate(const std::vector<std::vector<const model::Edge*>>& incoming,
                               int clock, Seeds seeds) {
  std::vector<int64_t> bounds(incoming.size(), zone::kNeverCompared);
  std::ranges::sort(seeds, std::greater());
  for (const auto& [constant, start] : seeds) {
    std::vector<int> waiting = {start};
    while (!waiting.empty()) {
      const int location = waiting.back();
      waiting.pop_back();
      if (bounds[location] >= constant) continue;
      bounds[location] = constant;
      for (const model::Edge* edge : incoming[location]) {
        if (!CertainlyResets(*edge, clock)) waiting.push_back(edge->source);
      }
    }
  }
  return bounds;
}

}  // namespace

bool HasPriorities(const model::Model& model) {
  const auto ranked = [](const auto& item) { return item.priority != 0; };
  return std::ranges::any_of(model.channels, ranked) ||
         std::ranges::any_of(model.processes, ranked);
}

ClockBounds::ClockBounds(const model::Model& model, bool symmetric,
                         std::span<const model::Query> queries)
    : model_(&model), largest_reset_(model.clocks.size()) {
  for (const model::Process& process : model.processes) {
    for (const model::Edge& edge : process.edges) {
      for (const model::ClockReset& reset : edge.footprint.resets) {
        int64_t& largest = largest_reset_[reset.clock];
        largest = std::max<int64_t>(largest, reset.largest_value);
        largest_ = std::max(largest_, largest);
      }
    }
  }
  symmetric = symmetric || HasPriorities(model);
  for (const model::Process& process : model.processes) AddProcess(process, symmetric);
  for (const model::Query& query : queries) {
    for (const model::ClockTest& test : query.footprint.tests) AddEntries(test, true, everywhere_);
  }
  SortUnique(differences_);
}

void ClockBounds::AddEntries(const model::ClockTest& test, bool symmetric,
                             std::vector<Entry>& entries) {
  const int64_t above = test.bound.upper;
  const int64_t below = -int64_t{test.bound.lower};
  largest_ = std::max({largest_, above, below});
  if (test.left == test.right) return;
  if (test.right == 0) {
    entries.push_back({test.left, symmetric ? above : zone::kNeverCompared, above});
  } else if (test.left == 0) {
    entries.push_back({test.right, below, symmetric ? below : zone::kNeverCompared});
  } else {
    // Setting one of the clocks turns the difference into a test of the other alone.
    differences_.push_back(test);
    for (const auto& [clock, other] : {std::pair(test.left, test.right), {test.right, test.left}}) {
      const int64_t constant = std::max(above, below) + largest_reset_[other];
      entries.push_back({clock, constant, constant});
      largest_ = std::max(largest_, constant);
    }
  }
}

void ClockBounds::AddProcess(const model::Process& process, bool symmetric) {
  std::map<int, std::pair<Seeds, Seeds>> seeds;  // Lower and upper, by clock.
  const auto seed = [&](const model::Footprint& footprint, int location, bool both_ways) {
    std::vector<Entry> entries;
    for (const model::ClockTest& test : footprint.tests) AddEntries(test, both_ways, entries);
    for (const Entry& entry : entries) {
      seeds[entry.clock].first.emplace_back(entry.lower, location);
      seeds[entry.clock].second.emplace_back(entry.upper, location);
    }
  };
  std::vector<std::vector<const model::Edge*>> incoming(process.locations.size());
  for (int i = 0; i < std::ssize(process.locations); ++i) {
    seed(process.locations[i].footprint, i, symmetric);
  }
  for (const model::Edge& edge : process.edges) {
    seed(edge.footprint, edge.source, symmetric || IsBroadcastReceiver(*model_, edge));
    incoming[edge.target].push_back(&edge);
  }
  std::vector<std::vector<Entry>>& result = by_location_.emplace_back(process.locations.size());
  for (const auto& [clock, both] : seeds) {
    const std::vector<int64_t> lower = Propagate(incoming, clock, both.first);
    const std::vector<int64_t> upper = Propagate(incoming, clock, both.second);
    for (size_t i = 0; i < result.size(); ++i) {
      if (std::max(lower[i], upper[i]) >= 0) result[i].push_back({clock, lower[i], upper[i]});
    }
  }
}

}  // namespace lockstep::semantics
