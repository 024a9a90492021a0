#include "tester/online/untangle.h"

#include <algorithm>
#include <map>

namespace lockstep::online {
namespace {

constexpr size_t kMaxCuts = 100'000;

// How many outputs of each strand have been taken.
using Cut = std::vector<size_t>;

struct Reached {
  States states;      // By any order.
  Cut before;         // Where one such order was a step earlier.
  size_t strand = 0;  // The one that it took from.
};

bool MayTake(const std::vector<Strand>& strands, const Cut& cut, size_t strand) {
  if (cut[strand] == strands[strand].outputs.size()) return false;
  for (size_t earlier = 0; strands[strand].ranked && earlier < strand; ++earlier) {
    if (strands[earlier].ranked && cut[earlier] == 0) return false;
  }
  return true;
}

States Closed(Stepper& stepper, const States& states, Duration stamp) {
  return stepper.Explore(states, stamp, View::kWhole).value_or(States());
}

States Step(Stepper& stepper, const States& from, const Action& output, Duration stamp) {
  return stepper.After(Closed(stepper, from, stamp), output, stamp, View::kWhole);
}

bool Covers(const States& outer, const States& inner) {
  return std::ranges::all_of(inner, [&](const State& state) {
    return std::ranges::any_of(outer, [&](const State& other) {
      return other.discrete == state.discrete && other.zone.Includes(state.zone);
    });
  });
}

}  // namespace

absl::StatusOr<std::vector<Action>> Untangle(Monitor& monitor, const std::vector<Strand>& strands,
                                             Duration stamp) {
  Stepper& stepper = monitor.stepper();
  const States start = stepper.At(monitor.states(), stamp);
  std::vector<std::map<Cut, Reached>> layers(1);
  layers[0][Cut(strands.size())].states = start;
  for (size_t cuts = 0; !layers.back().empty(); cuts += layers.back().size()) {
    if (cuts > kMaxCuts) {
      return absl::ResourceExhaustedError(
          "too many outputs came on several connections at once to try their orders");
    }
    std::map<Cut, Reached> next;
    for (const auto& [cut, reached] : layers.back()) {
      for (size_t strand = 0; strand < strands.size(); ++strand) {
        if (!MayTake(strands, cut, strand)) continue;
        States after = Step(stepper, reached.states, strands[strand].outputs[cut[strand]], stamp);
        if (after.empty()) continue;
        Cut further = cut;
        ++further[strand];
        States& states = next.try_emplace(further, Reached{{}, cut, strand}).first->second.states;
        std::ranges::move(after, std::back_inserter(states));
      }
    }
    layers.push_back(std::move(next));
  }
  layers.pop_back();

  const auto& [furthest, by_any_order] = *layers.back().begin();
  std::vector<Action> order(layers.size() - 1);
  Cut cut = furthest;
  for (size_t taken = order.size(); taken > 0; --taken) {
    const Reached& reached = layers[taken].at(cut);
    cut = reached.before;
    order[taken - 1] = strands[reached.strand].outputs[cut[reached.strand]];
  }
  States by_this_order = start;
  for (const Action& output : order) by_this_order = Step(stepper, by_this_order, output, stamp);
  if (!Covers(Closed(stepper, by_this_order, stamp), Closed(stepper, by_any_order.states, stamp))) {
    return absl::FailedPreconditionError(
        "outputs came on several connections at once, in an order that cannot be known, and the "
        "model tells their orders apart");
  }
  for (size_t strand = 0; strand < strands.size(); ++strand) {
    const std::vector<Action>& outputs = strands[strand].outputs;
    order.insert(order.end(), outputs.begin() + static_cast<ptrdiff_t>(furthest[strand]),
                 outputs.end());
  }
  return order;
}

}  // namespace lockstep::online
