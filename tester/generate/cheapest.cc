#include <algorithm>
#include <functional>
#include <numeric>
#include <queue>
#include <span>
#include <tuple>

#include "tester/generate/graph.h"

namespace lockstep::generate {
namespace {

using Arc = Graph::Arc;
using Bits = std::vector<uint64_t>;
using Links = std::vector<std::pair<int64_t, int>>;  // Arcs, as their costs and sources.

constexpr int64_t kNever = INT64_MAX / 4;
constexpr int kNone = -1;

template <typename Entry>
using LeastFirst = std::priority_queue<Entry, std::vector<Entry>, std::greater<>>;

// Gives each item that is to be covered a bit.
class Targets {
 public:
  explicit Targets(const std::vector<int>& items) : size_(static_cast<int>(items.size())) {
    for (int bit = 0; bit < size_; ++bit) {
      bits_.resize(std::max<size_t>(bits_.size(), items[bit] + 1), kNone);
      bits_[items[bit]] = bit;
    }
  }

  int size() const { return size_; }
  size_t words() const { return (size_ + 63) / 64; }

  template <typename Visit>
  void ForEachBit(const std::vector<int>& items, Visit visit) const {
    for (const int item : items) {
      if (item < std::ssize(bits_) && bits_[item] != kNone) visit(bits_[item]);
    }
  }

 private:
  int size_;
  std::vector<int> bits_;
};

bool Has(std::span<const uint64_t> bits, int bit) {
  return ((bits[bit / 64] >> (bit % 64)) & 1) != 0;
}

// A lower bound on the cost of covering the rest: the way to the farthest item, or the sum of each
// item's share of its cheapest arc. Both need the whole graph, and without it the bound is 0.
class Estimate {
 public:
  Estimate() = default;

  Estimate(Graph& graph, const Targets& targets, int64_t reset_cost, int64_t budget)
      : grain_(std::gcd(kUnitCost, reset_cost)) {
    const int64_t limit = graph.work() + budget;
    std::vector<Links> entering;                  // By node.
    std::vector<Links> covering(targets.size());  // By bit.
    std::vector<int64_t> shares(targets.size(), kNever);
    int64_t arcs = 0;
    for (int node = 0; node < graph.size(); ++node) {
      if (graph.work() > limit) return;
      for (const Arc& arc : graph.ArcsOf(node)) {
        ++arcs;
        entering.resize(graph.size());
        entering[arc.target].emplace_back(arc.cost, node);
        int count = 0;
        targets.ForEachBit(graph.ItemsOf(arc), [&](int) { ++count; });
        targets.ForEachBit(graph.ItemsOf(arc), [&](int bit) {
          covering[bit].emplace_back(arc.cost, node);
          shares[bit] = std::min(shares[bit], arc.cost / count);
        });
      }
    }
    shares_ = std::move(shares);
    if (arcs * targets.size() > 4 * budget) return;
    for (const auto& sources : covering) {
      std::vector<int64_t>& distances = distances_.emplace_back(DistancesTo(sources, entering));
      const int64_t afresh = reset_cost + distances[Graph::kRoot];
      for (int64_t& distance : distances) distance = std::min(distance, afresh);
    }
  }

  int64_t From(int node, std::span<const uint64_t> covered) const {
    int64_t sum = 0;
    int64_t farthest = 0;
    for (int bit = 0; bit < std::ssize(shares_); ++bit) {
      if (Has(covered, bit)) continue;
      sum = std::min(sum + shares_[bit], kNever);
      if (!distances_.empty()) farthest = std::max(farthest, distances_[bit][node]);
    }
    return std::max(farthest, (sum + grain_ - 1) / grain_ * grain_);
  }

 private:
  static std::vector<int64_t> DistancesTo(const Links& sources,
                                          const std::vector<Links>& entering) {
    std::vector<int64_t> distances(entering.size(), kNever);
    for (LeastFirst<std::pair<int64_t, int>> queue({}, sources); !queue.empty();) {
      const auto [distance, node] = queue.top();
      queue.pop();
      if (distances[node] != kNever) continue;
      distances[node] = distance;
      for (const auto& [cost, source] : entering[node]) {
        if (distances[source] == kNever) queue.emplace(distance + cost, source);
      }
    }
    return distances;
  }

  int64_t grain_ = 1;  // Divides every cost.
  std::vector<int64_t> shares_;
  std::vector<std::vector<int64_t>> distances_;  // By bit and node.
};

// Where a tour has got to.
struct Progress {
  Tour tour = {.routes = {{}}};
  Bits covered;
  int count = 0;  // Of the bits.

  int node() const {
    return tour.routes.back().empty() ? Graph::kRoot : tour.routes.back().back().target;
  }
};

// One best-first search over nodes with their coverage. A label is dropped if another with its key
// costs no more, has a zone as good, and has covered all that it has.
class Search {
 public:
  enum class Result : uint8_t { kFound, kNothingCheaper, kOutOfBudget };

  Search(Graph& graph, const Targets& targets, const Estimate& estimate, int64_t reset_cost)
      : graph_(graph), targets_(targets), estimate_(estimate), reset_cost_(reset_cost) {}

  // Extends `progress` in the cheapest way until it has covered `count` items, for a total below
  // `ceiling`. It gives up when the graph's work passes `limit`.
  Result Extend(Progress& progress, int count, int64_t ceiling, int64_t limit) && {
    ceiling_ = ceiling;
    pool_ = progress.covered;
    Add({.arc = {.target = progress.node()}, .cost = progress.tour.cost, .count = progress.count});
    while (!queue_.empty()) {
      const int number = std::get<3>(queue_.top());
      queue_.pop();
      if (labels_[number].dominated) continue;
      if (labels_[number].count >= count) {
        Record(number, progress);
        return Result::kFound;
      }
      if (graph_.work() > limit) return Result::kOutOfBudget;
      Expand(number);
    }
    return Result::kNothingCheaper;
  }

 private:
  struct Label {
    int parent = kNone;
    Arc arc;  // One to the root is a reset.
    int64_t cost = 0;
    int length = 0;
    int count = 0;
    size_t covered = 0;  // Where its bits are in the pool.
    bool dominated = false;
  };

  // All that most comparisons need, side by side.
  struct Peer {
    uint64_t first_word = 0;
    int64_t cost = 0;
    int label = 0;
  };

  std::span<const uint64_t> BitsOf(const Label& label) const {
    return std::span(pool_).subspan(label.covered, targets_.words());
  }

  // Out of line, so that the loops over peers keep their quick test inline.
  [[gnu::noinline]] bool Dominates(const Label& label, const Label& other) {
    graph_.AddComparisons(8);
    const auto within = [](uint64_t part, uint64_t whole) { return (part & ~whole) == 0; };
    return std::ranges::equal(BitsOf(other), BitsOf(label), within) &&
           graph_.Dominates(label.arc.target, other.arc.target, other.cost - label.cost);
  }

  bool Add(const Label& label) {
    graph_.AddComparisons(32 + (32 * std::ssize(BitsOf(label))));
    const int64_t least = label.cost + estimate_.From(label.arc.target, BitsOf(label));
    if (least >= ceiling_) return false;
    const Peer own = {BitsOf(label)[0], label.cost, static_cast<int>(labels_.size())};
    std::vector<Peer>& peers = peers_[graph_.KeyOf(label.arc.target)];
    graph_.AddComparisons(std::ssize(peers) / 2);
    const auto may_beat = [](const Peer& one, const Peer& other) {
      return (other.first_word & ~one.first_word) == 0 && one.cost <= other.cost;
    };
    for (const Peer& peer : peers) {
      if (may_beat(peer, own) && Dominates(labels_[peer.label], label)) return false;
    }
    std::erase_if(peers, [&](const Peer& peer) {
      if (!may_beat(own, peer)) return false;
      return labels_[peer.label].dominated = Dominates(label, labels_[peer.label]);
    });
    peers.push_back(own);
    queue_.emplace(least, -label.count, label.length, own.label);
    labels_.push_back(label);
    return true;
  }

  void Expand(int number) {
    const Label from = labels_[number];
    const auto next = [&](const Arc& arc) {
      return Label{number, arc, from.cost + arc.cost, from.length + 1, from.count, from.covered};
    };
    for (const Arc& arc : graph_.ArcsOf(from.arc.target)) {
      Label label = next(arc);
      const size_t end = pool_.size();
      targets_.ForEachBit(graph_.ItemsOf(arc), [&](int bit) {
        if (Has(BitsOf(label), bit)) return;
        if (label.count++ == from.count) {
          pool_.resize(end + targets_.words());
          std::ranges::copy(BitsOf(from), &pool_[label.covered = end]);
        }
        pool_[end + (bit / 64)] |= uint64_t{1} << (bit % 64);
      });
      if (!Add(label)) pool_.resize(end);
    }
    // A test is best ended right after something new.
    if (from.parent == kNone || labels_[from.parent].count < from.count) {
      Add(next({.target = Graph::kRoot, .cost = reset_cost_}));
    }
  }

  void Record(int number, Progress& progress) const {
    const Label& last = labels_[number];
    Route arcs;
    for (; labels_[number].parent != kNone; number = labels_[number].parent) {
      arcs.push_back(labels_[number].arc);
    }
    std::ranges::reverse(arcs);
    std::vector<Route>& routes = progress.tour.routes;
    for (const Arc& arc : arcs) {
      arc.target == Graph::kRoot ? routes.push_back({}) : routes.back().push_back(arc);
    }
    progress.tour.cost = last.cost;
    progress.covered.assign(BitsOf(last).begin(), BitsOf(last).end());
    progress.count = last.count;
  }

  Graph& graph_;
  const Targets& targets_;
  const Estimate& estimate_;
  int64_t reset_cost_;
  int64_t ceiling_ = kNever;
  std::vector<Label> labels_;
  Bits pool_;
  absl::node_hash_map<int, std::vector<Peer>> peers_;  // By key.

  // Ties go to more coverage, and then to fewer steps.
  LeastFirst<std::tuple<int64_t, int, int, int>> queue_;
};

}  // namespace

Tour FindCheapestTour(Graph& graph, const std::vector<int>& items, int64_t reset_cost,
                      int64_t budget) {
  if (items.empty()) return {.exact = true};
  const Targets targets(items);
  const Progress start = {.covered = Bits(targets.words())};

  Progress best = start;
  const Estimate blind;
  for (const int64_t limit = graph.work() + budget; best.count < targets.size();) {
    if (Search(graph, targets, blind, reset_cost).Extend(best, best.count + 1, kNever, limit) !=
        Search::Result::kFound) {
      return best.count == 0 ? Tour() : best.tour;
    }
  }
  best.tour.exact = targets.size() == 1 || best.tour.cost == 0;
  if (best.tour.exact) return best.tour;

  const int64_t limit = graph.work() + budget;
  const Estimate estimate(graph, targets, reset_cost, budget / 2);
  Progress cheaper = start;
  const Search::Result result = Search(graph, targets, estimate, reset_cost)
                                    .Extend(cheaper, targets.size(), best.tour.cost, limit);
  if (result == Search::Result::kFound) best = std::move(cheaper);
  best.tour.exact = result != Search::Result::kOutOfBudget;
  return best.tour;
}

}  // namespace lockstep::generate
