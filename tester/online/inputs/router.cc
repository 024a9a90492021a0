#include "tester/online/inputs/router.h"

#include <algorithm>
#include <deque>
#include <functional>
#include <queue>

#include "absl/container/flat_hash_map.h"
#include "vclock/base/containers.h"

namespace lockstep::online {
namespace {

using semantics::ActionFilter;
using semantics::Transition;
using Symbolic = semantics::State<int64_t>;
using Values = std::vector<semantics::Assignment>;
using Zone = Stamps::Zone;

constexpr size_t kMostStates = 20'000;
constexpr size_t kMostZonesOfOneState = 64;
constexpr int64_t kMostValues = 128;  // Of one input, in one search.

// Other steps cost 1, so that a model that is busy inside does not use up the search.
constexpr int64_t kCostOfInput = 16;

// Adds a clock that equals the last one.
Symbolic WithSecondObserver(const State& state) {
  const int last = state.zone.dimension() - 1;
  Zone zone(last + 2);
  auto bound = zone.mutable_bounds().begin();
  for (int x = 0; x < zone.dimension(); ++x) {
    for (int y = 0; y < zone.dimension(); ++y) {
      *bound++ = state.zone.at(std::min(x, last), std::min(y, last));
    }
  }
  return {state.discrete, std::move(zone)};
}

// The states of a search, cheapest first.
class Frontier {
 public:
  struct Node {
    Symbolic state;
    int64_t cost = 0;
    const Node* parent = nullptr;
    Transition transition;
    const Values* values = nullptr;
  };

  void Add(Node node) {
    std::vector<const Node*>& alike = by_discrete_[node.state.discrete];
    const auto covers = [&](const Node* other) {
      return other->cost <= node.cost && other->state.zone.Includes(node.state.zone);
    };
    if (alike.size() == kMostZonesOfOneState || std::ranges::any_of(alike, covers)) return;
    queue_.emplace(node.cost, nodes_.size());
    alike.push_back(&nodes_.emplace_back(std::move(node)));
  }

  const Node* Next() {
    if (queue_.empty() || nodes_.size() > kMostStates) return nullptr;
    const Node* next = &nodes_[queue_.top().second];
    queue_.pop();
    return next;
  }

 private:
  using Entry = std::pair<int64_t, size_t>;

  std::deque<Node> nodes_;
  absl::flat_hash_map<semantics::Discrete, std::vector<const Node*>> by_discrete_;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue_;
};

std::vector<Leg> RouteTo(const Frontier::Node& last) {
  std::vector<Leg> route;
  for (const Frontier::Node* node = &last; node->parent != nullptr; node = node->parent) {
    route.push_back({node->parent->state.discrete, node->transition, *node->values});
  }
  std::ranges::reverse(route);
  return route;
}

// All combinations if they are few, and otherwise the ends and a sample.
std::vector<Values> ValuesToTry(const Stepper& stepper, int channel, Random& random) {
  const Interface& interface = stepper.interface();
  const Action& blank = interface.Blank(channel);
  std::vector<Values> tries = {{}};
  for (const int variable : interface.carried(blank)) {
    if (!std::ranges::binary_search(stepper.free_variables(), variable)) continue;
    const model::Range range = interface.model().variables[variable].range;
    const bool ends_a_signal =
        std::ranges::count(interface.bounds(blank), variable, &Interface::Bounds::high) > 0;
    const int64_t known = std::ssize(tries);
    const int64_t wanted = ends_a_signal ? known : known * range.size();
    std::vector<Values> longer;
    for (int64_t i = 0; i < std::min(wanted, kMostValues); ++i) {
      Values& values = longer.emplace_back(tries[i % known]);
      int64_t value = range.lower + (i / known);
      if (ends_a_signal) {
        if (!values.empty()) value = std::clamp(values.back().value, range.lower, range.upper);
      } else if (wanted > kMostValues && i > 0) {
        value = i == 1 ? range.upper : random.Between(range.lower, range.upper);
      }
      values.push_back({variable, static_cast<int32_t>(value)});
    }
    tries = std::move(longer);
  }
  return tries;
}

// A kind of transition to look for.
struct Probe {
  ActionFilter filter;
  Values values;
};

std::vector<Probe> Probes(const Stepper& stepper, Random& random) {
  if (stepper.free_variables().empty()) return {Probe()};
  std::vector<Probe> probes = {{{.kind = ActionFilter::Kind::kInternal}}};
  for (const int channel : stepper.interface().channels()) {
    const bool input = stepper.interface().DirectionOf(channel) == Direction::kInput;
    for (Values& values : input ? ValuesToTry(stepper, channel, random) : std::vector<Values>(1)) {
      probes.push_back(
          {{.kind = ActionFilter::Kind::kChannel, .channel = channel}, std::move(values)});
    }
  }
  for (Probe& probe : probes) probe.filter.values = probe.values;
  return probes;
}

}  // namespace

Router::Router(const Stepper& stepper, Random& random)
    : stepper_(stepper),
      random_(random),
      semantics_(interface_.model(),
                 OptionsFor(interface_, stepper.timing().unit, !stepper.has_environment(), 2)) {}

std::vector<Leg> Router::Find(const States& from, absl::FunctionRef<bool(semantics::Move)> wanted) {
  Frontier frontier;
  const auto add = [&](Frontier::Node node) {
    semantics_.Normalize(node.state);
    if (!semantics_.Delay(node.state).value_or(false)) return;
    node.state.zone.Free(semantics_.ObserverClock(0));
    node.state.zone.Free(semantics_.ObserverClock(1));
    frontier.Add(std::move(node));
  };
  for (const State& state : from) add({WithSecondObserver(state)});

  const std::vector<Probe> probes = Probes(stepper_, random_);
  std::optional<Frontier::Node> best;
  uint64_t ties = 0;
  while (const Frontier::Node* node = frontier.Next()) {
    if (best && node->cost + kCostOfInput > best->cost) break;
    for (const Probe& probe : probes) {
      const auto step = [&](const Transition& transition, Symbolic& after) {
        const bool input = interface_.DirectionOf(transition.channel) == Direction::kInput;
        Frontier::Node next = {std::move(after), node->cost + (input ? kCostOfInput : 1), node,
                               transition, &probe.values};
        if (std::ranges::none_of(transition.moves, wanted)) return add(std::move(next));
        if (!best || next.cost < best->cost) ties = 0;
        if ((!best || next.cost <= best->cost) && random_.OneIn(++ties)) best = std::move(next);
      };
      // An invalid evaluation matters only if the test gets there, and then the tracker meets it.
      semantics_.ForEachAction(node->state, probe.filter, step).IgnoreError();
    }
  }
  return best ? RouteTo(*best) : std::vector<Leg>();
}

std::vector<Symbolic> Router::Follow(std::vector<Symbolic> states, const Leg& leg) {
  std::vector<Symbolic> next;
  const auto keep = [&](const Transition& transition, Symbolic& after) {
    if (transition == leg.transition && next.size() < kMostZonesOfOneState) {
      next.push_back(std::move(after));
    }
  };
  ActionFilter filter = {.kind = ActionFilter::Kind::kInternal};
  if (const int channel = leg.transition.channel; interface_.DirectionOf(channel)) {
    filter = {.kind = ActionFilter::Kind::kChannel, .channel = channel, .values = leg.values};
  }
  for (Symbolic& state : states) {
    if (!semantics_.Delay(state).value_or(false)) continue;
    semantics_.ForEachAction(state, filter, keep).IgnoreError();
  }
  return next;
}

std::optional<Departure> Router::Depart(const States& from, std::span<const Leg> route,
                                        Duration end) {
  const Stamps& stamps = stepper_.stamps();
  const zone::Clock time = stamps.clock();
  const zone::Clock since = semantics_.ObserverClock(1);
  std::vector<Symbolic> states;
  for (const State& state : from) {
    if (state.discrete == route.front().source) states.push_back(WithSecondObserver(state));
  }
  std::optional<Departure> departure;
  for (size_t leg = 0; leg < route.size() && !states.empty(); ++leg) {
    states = Follow(std::move(states), route[leg]);
    KeepIf(states, [&](Symbolic& state) { return stamps.KeepUntil(state.zone, end); });
    const int channel = route[leg].transition.channel;
    const bool shows = interface_.DirectionOf(channel).has_value();
    if (departure || states.empty() || !(shows || leg + 1 == route.size())) continue;
    departure = {leg};
    for (Symbolic& state : states) state.zone.Reset(since);
    if (!shows) continue;
    interface_.ForEachAction(channel, states.front().discrete,
                             [&](const Action& action) { departure->action = action; });
  }
  if (states.empty() || !departure) return std::nullopt;

  // The two observer clocks differ by the time of departure.
  const Zone& arrival = states.front().zone;
  Zone moment(arrival.dimension());
  moment.Free(time);
  if (!moment.Constrain(time, 0, arrival.at(time, since)) ||
      !moment.Constrain(0, time, arrival.at(since, time))) {
    return std::nullopt;
  }
  departure->window = stamps.Of(moment, {});
  return departure->window.empty() ? std::nullopt : departure;
}

}  // namespace lockstep::online
