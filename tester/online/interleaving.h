// Finds an order for outputs that came on several connections at one instant. The kernel does not
// keep the true one, so any order that the model allows has to do. The search goes breadth first
// through the cuts, each of which counts the outputs that have been taken from each connection.
#ifndef TESTER_ONLINE_INTERLEAVING_H_
#define TESTER_ONLINE_INTERLEAVING_H_

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/online/adapter.h"
#include "tester/online/crossings.h"

namespace lockstep::online {

template <StateSpace Space>
class Interleaving {
 public:
  // The references must outlive this. The outputs may also have come before recent inputs.
  Interleaving(Space& space, Crossings<Space>& crossings,
               const std::vector<OutputSequence>& connections, Duration stamp)
      : space_(space), crossings_(crossings), connections_(connections), stamp_(stamp) {}

  // What FollowView::Interleave returns, given the states at the stamp.
  absl::StatusOr<std::vector<Action>> From(Space::States now) {
    Stages start = crossings_.before();
    start.push_back(std::move(now));
    std::vector<Layer> layers(1);
    layers[0][Cut(connections_.size())].stages = start;
    for (size_t cuts = 0; !layers.back().empty(); cuts += layers.back().size()) {
      if (cuts > kMostCuts) {
        return absl::ResourceExhaustedError(
            "too many outputs came on several connections at once to try their orders");
      }
      layers.push_back(Next(layers.back()));
    }
    layers.pop_back();

    const auto& [furthest, by_any_order] = *layers.back().begin();
    std::vector<Action> order(layers.size() - 1);
    Cut cut = furthest;
    for (size_t taken = order.size(); taken > 0; --taken) {
      const size_t connection = layers[taken].at(cut).connection;
      order[taken - 1] = connections_[connection].outputs[--cut[connection]];
    }
    for (const Action& output : order) start = Step(start, output);
    if (!Covers(start.back(), by_any_order.stages.back())) {
      return absl::FailedPreconditionError(
          "outputs came on several connections at once, in an order that cannot be known, and the "
          "model tells their orders apart");
    }
    for (size_t i = 0; i < connections_.size(); ++i) {
      const std::vector<Action>& outputs = connections_[i].outputs;
      order.insert(order.end(), outputs.begin() + static_cast<ptrdiff_t>(furthest[i]),
                   outputs.end());
    }
    return order;
  }

 private:
  using States = Space::States;
  using Stages = Crossings<Space>::Stages;
  using Cut = std::vector<size_t>;
  struct Reached {
    Stages stages;          // By any order.
    size_t connection = 0;  // The last that one such order took from.
  };
  using Layer = std::map<Cut, Reached>;

  static constexpr size_t kMostCuts = 100'000;

  bool MayTake(const Cut& cut, size_t connection) const {
    if (cut[connection] == connections_[connection].outputs.size()) return false;
    for (size_t earlier = 0; connections_[connection].ranked && earlier < connection; ++earlier) {
      if (connections_[earlier].ranked && cut[earlier] == 0) return false;
    }
    return true;
  }

  Stages Step(const Stages& from, const Action& output) {
    Stages to;
    States after = crossings_.Cross(from, output, stamp_, to);
    Extend(after, space_.After(space_.Until(from.back(), stamp_), output, stamp_, Rules::kWhole));
    to.push_back(std::move(after));
    return to;
  }

  Layer Next(const Layer& layer) {
    Layer next;
    for (const auto& [cut, reached] : layer) {
      for (size_t i = 0; i < connections_.size(); ++i) {
        if (!MayTake(cut, i)) continue;
        Stages after = Step(reached.stages, connections_[i].outputs[cut[i]]);
        if (after.back().empty()) continue;
        Cut further = cut;
        ++further[i];
        Stages& all = next.try_emplace(further, Stages(after.size()), i).first->second.stages;
        for (size_t at = 0; at < all.size(); ++at) Extend(all[at], std::move(after[at]));
      }
    }
    return next;
  }

  // Whether the first states can do all that the second can.
  bool Covers(const States& outer, const States& inner) {
    const States reached = space_.Until(outer, stamp_);
    return std::ranges::all_of(space_.Until(inner, stamp_), [&](const auto& state) {
      return std::ranges::any_of(reached, [&](const auto& one) { return Includes(one, state); });
    });
  }

  Space& space_;
  Crossings<Space>& crossings_;
  const std::vector<OutputSequence>& connections_;
  Duration stamp_;
};

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_INTERLEAVING_H_
