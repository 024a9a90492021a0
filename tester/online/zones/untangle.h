// Finds an order for outputs that came on several connections at one instant. The kernel does not
// keep the true one, so any order that the model allows has to do.
#ifndef TESTER_ONLINE_ZONES_UNTANGLE_H_
#define TESTER_ONLINE_ZONES_UNTANGLE_H_

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/online/adapter.h"
#include "tester/online/crossings.h"
#include "tester/online/zones/monitor.h"

namespace lockstep::online {

// An order that the model allows, or else one that it follows furthest. An error is a clause that
// says why no single order can stand for all. `stamp` is within the monitor's horizon.
absl::StatusOr<std::vector<Action>> Untangle(Monitor& monitor, const std::vector<Strand>& strands,
                                             Duration stamp);

// Whether the strand's next output may come, once `cut` has counted those taken from each.
bool MayTake(const std::vector<Strand>& strands, const std::vector<size_t>& cut, size_t strand);

// Untangle() for any list of states. `step(states, output)` gives their successors, and
// `covers(outer, inner)` says whether the first list can do all that the second can.
template <typename Set, typename Step, typename Covers>
absl::StatusOr<std::vector<Action>> UntangleFrom(const Set& start,
                                                 const std::vector<Strand>& strands, Step step,
                                                 Covers covers) {
  constexpr size_t kMaxCuts = 100'000;
  using Cut = std::vector<size_t>;
  struct Reached {
    Set states;         // By any order.
    Cut before;         // Where one such order was a step earlier.
    size_t strand = 0;  // The one that it took from.
  };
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
        Set after = step(reached.states, strands[strand].outputs[cut[strand]]);
        if (after.empty()) continue;
        Cut further = cut;
        ++further[strand];
        Set& states = next.try_emplace(further, Reached{{}, cut, strand}).first->second.states;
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
  Set by_this_order = start;
  for (const Action& output : order) by_this_order = step(by_this_order, output);
  if (!covers(by_this_order, by_any_order.states)) {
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

// The same where outputs may also have come before recent inputs, as in Crossings::Try, whose
// `after` and `until` these are. Each state is kept with the number of those inputs in its past.
template <typename Set, typename After, typename Until, typename Covers>
absl::StatusOr<std::vector<Action>> UntangleAcross(Crossings<Set>& crossings, const Set& start,
                                                   const std::vector<Strand>& strands,
                                                   Duration stamp, After after, Until until,
                                                   Covers covers) {
  using Staged = std::vector<std::pair<size_t, typename Set::value_type>>;
  crossings.Expire(stamp);
  const auto& inputs = crossings.inputs();
  const size_t last = inputs.size();
  const auto add = [](size_t stage, const Set& states, Staged& to) {
    for (const auto& state : states) to.emplace_back(stage, state);
  };
  const auto at = [](size_t stage, const Staged& all) {
    Set states;
    for (const auto& [own, state] : all) {
      if (own == stage) states.push_back(state);
    }
    return states;
  };
  const auto step = [&](const Staged& from, const Action& output) {
    Staged to;
    Set crossed;
    for (size_t stage = 0; stage < last; ++stage) {
      std::ranges::move(after(at(stage, from), output, stamp), std::back_inserter(crossed));
      const Set before = until(crossed, inputs[stage].stamp);
      add(stage, before, to);
      crossed = after(before, inputs[stage].action, inputs[stage].stamp);
    }
    std::ranges::move(after(until(at(last, from), stamp), output, stamp),
                      std::back_inserter(crossed));
    add(last, crossed, to);
    return crossed.empty() ? Staged() : to;
  };
  Staged first;
  for (size_t stage = 0; stage < last; ++stage) add(stage, inputs[stage].before, first);
  add(last, start, first);
  return UntangleFrom(first, strands, step, [&](const Staged& outer, const Staged& inner) {
    return covers(at(last, outer), at(last, inner));
  });
}

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_ZONES_UNTANGLE_H_
