#include "tester/online/hybrid/explorer.h"

#include <algorithm>
#include <deque>
#include <map>

#include "absl/strings/str_cat.h"
#include "tester/models/hybrid/widening.h"
#include "vclock/base/containers.h"

namespace lockstep::hybrid {
namespace {

// More states than this with the same locations are merged: at one instant, and in a search.
constexpr size_t kCrowdAtOnce = 32;
constexpr size_t kCrowdInSearch = 64;

// So many of them stay beside their hull, since a pass needs a run that the model really has.
constexpr size_t kExactStatesKept = 8;

// A hull grows exactly so many times before it is stretched.
constexpr size_t kPatientMerges = 8;

constexpr size_t kMostDetours = 256;

Rows Closed(Rows rows) {
  for (Row& row : rows) row.range = row.range.Closed();
  return rows;
}

void AddPartsOf(const Region& region, const std::vector<Rows>& pieces, std::vector<Region>& parts) {
  for (const Rows& piece : pieces) {
    if (Region part = region; part.Keep(piece)) parts.push_back(std::move(part));
  }
}

// The invariants are convex, so it is enough that they hold at both ends of a delay.
std::vector<Region> Waited(Region start, const Mode& mode, const Stamps& stamps, Duration until) {
  std::vector<Region> reached;
  if (!mode.flow.compact) reached.push_back(start);
  if (mode.flow.stops_time) return reached;
  start.Delay(mode.flow);
  if (stamps.KeepUntil(start, until) && start.Keep(mode.invariant)) {
    reached.push_back(std::move(start));
  }
  return reached;
}

// A run that goes round what is forbidden passes from one permitted piece to another, at a point
// that is in one of them and on the border of the other. Nothing if there are too many ways.
std::optional<std::vector<Region>> WaitedCleanly(const Region& start, const Mode& mode,
                                                 const Stamps& stamps, Duration until) {
  std::vector<Region> waiting;
  AddPartsOf(start, mode.permitted, waiting);
  const auto cross = [&](Region from, const Rows& before, const Rows& after) {
    if (!from.Keep(before)) return;
    for (Region& end : Waited(std::move(from), mode, stamps, until)) {
      if (end.Keep(after)) AddPartsOf(end, mode.permitted, waiting);
    }
  };
  if (mode.permitted.size() == 1 && !waiting.empty()) {
    cross(std::exchange(waiting, {}).front(), {}, {});
    return waiting;
  }
  std::vector<Region> done;
  for (size_t next = 0; next < waiting.size(); ++next) {
    const Region from = std::move(waiting[next]);
    const auto includes = [&](const Region& other) { return other.Includes(from); };
    if (std::ranges::any_of(done, includes)) continue;
    done.push_back(from);
    if (done.size() > kMostDetours) return std::nullopt;
    for (const Rows& piece : mode.permitted) {
      cross(from, Closed(piece), piece);
      cross(from, piece, Closed(piece));
    }
  }
  return done;
}

}  // namespace

// A set of states, none of which includes another. It is also the queue of a search.
class Explorer::Frontier {
 public:
  explicit Frontier(const Stamps& stamps) : stamps_(stamps) {}

  size_t added() const { return entries_.size(); }

  // Each once, in the order of adding. The result stays valid.
  const State* Next() {
    while (next_ < entries_.size() && entries_[next_].dropped) ++next_;
    return next_ < entries_.size() ? &entries_[next_++].state : nullptr;
  }

  // It is kept simplified.
  void Add(State state) {
    Group& group = groups_[state.locations];
    Range times = stamps_.TimesOf(state.region);
    for (const Entry* entry : group.members) {
      if (entry->times.Includes(times) && Includes(entry->state, state)) return;
    }
    std::erase_if(group.members, [&](Entry* entry) {
      return entry->dropped = times.Includes(entry->times) && Includes(state, entry->state);
    });
    state.region.Simplify();
    group.members.push_back(&entries_.emplace_back(Entry{std::move(state), std::move(times)}));
    ++group.added;
  }

  // If many have been added at its locations, it becomes a hull round them too.
  bool Widen(State& state, size_t crowd) {
    Group& group = groups_[state.locations];
    const auto includes = [&](const Entry* entry) { return Includes(entry->state, state); };
    if (group.added < crowd || std::ranges::any_of(group.members, includes)) return false;
    std::optional<Hull>& hull = group.hulls[state.clean ? 1 : 0];
    const Polyhedron points = state.region.AsPolyhedron();
    if (!hull) {
      hull.emplace(points);
      for (const Entry* entry : group.members) {
        if (entry->state.clean == state.clean) hull->Add(entry->state.region.AsPolyhedron());
      }
    } else if (group.added - crowd < kPatientMerges) {
      hull->Add(points);
    } else {
      hull->Stretch(points);
    }
    state.region = Region(hull->points(), nullptr);
    state.exact = false;
    return true;
  }

  States Take() && {
    States states;
    for (Entry& entry : entries_) {
      if (!entry.dropped) states.push_back(std::move(entry.state));
    }
    return states;
  }

 private:
  struct Entry {
    State state;
    Range times;
    bool dropped = false;
  };

  struct Group {
    std::vector<Entry*> members;
    size_t added = 0;
    std::array<std::optional<Hull>, 2> hulls;  // Of those that are not clean, and those that are.
  };

  const Stamps& stamps_;
  std::deque<Entry> entries_;
  std::map<Locations, Group> groups_;
  size_t next_ = 0;
};

Explorer::Explorer(const SplitNetwork& split, const online::Interface& interface,
                   const online::Timing& timing, size_t max_states)
    : network_(split.network),
      dynamics_(split, interface),
      stamps_(split.network.time(), timing),
      stopwatches_(Stopwatches::For(split.network, timing.unit.nanoseconds)),
      max_states_(max_states) {
  for (int label = 0; label < std::ssize(interface.model().channels); ++label) {
    if (!interface.DirectionOf(label)) internal_.push_back(label);
  }
}

std::string Explorer::method() const {
  if (!used_zones_) return "polyhedra";
  return used_polyhedra_ ? "stopwatches and polyhedra" : "stopwatches";
}

States Explorer::Initial() {
  absl::StatusOr<std::vector<Origin>> origins = OriginsOf(network_);
  status_.Update(origins.status());
  States states;
  for (auto& [locations, points] : std::move(origins).value_or(std::vector<Origin>())) {
    states.push_back({locations, Region(points, stopwatches_ ? &*stopwatches_ : nullptr)});
  }
  return states;
}

void Explorer::Enter(State state, const ExploreOptions& search, Frontier& frontier) {
  const Mode& mode = dynamics_.ModeOf(state.locations, search.rules);
  if (!stamps_.KeepUntil(state.region, search.until) || !state.region.Keep(mode.invariant)) return;
  const auto add = [&](Region region, bool clean, bool exact = true) {
    State reached = {state.locations, std::move(region), clean, state.taken, state.exact && exact};
    if (!search.budget && frontier.Widen(reached, kCrowdInSearch)) {
      approximate_ = true;
      if (!stamps_.KeepUntil(reached.region, search.until)) return;
      if (!reached.region.Keep(mode.invariant)) return;
    }
    if (!search.goal) (reached.region.is_zone() ? used_zones_ : used_polyhedra_) = true;
    frontier.Add(std::move(reached));
  };
  std::vector<Region> reached = Waited(state.region, mode, stamps_, search.until);
  const auto is_met = [&](const Condition* condition) {
    return std::ranges::any_of(reached, [&](Region one) { return one.Keep(condition->rows); });
  };
  const bool at_risk = state.clean && std::ranges::any_of(mode.forbidden, is_met);
  if (at_risk) {
    std::optional<std::vector<Region>> clean =
        WaitedCleanly(state.region, mode, stamps_, search.until);
    const bool exact = clean.has_value();
    if (!exact) {
      approximate_ = true;
      clean.emplace();
      for (const Region& region : reached) AddPartsOf(region, mode.permitted, *clean);
    }
    for (Region& region : *clean) add(std::move(region), true, exact);
  }
  for (Region& region : reached) add(std::move(region), state.clean && !at_risk);
}

std::optional<States> Explorer::Explore(const States& from, const ExploreOptions& search) {
  Frontier frontier(stamps_);
  for (const State& state : from) Enter(state, search, frontier);
  std::vector<int> labels = internal_;
  std::ranges::copy(search.silent, std::back_inserter(labels));
  const size_t limit = std::min(search.budget.value_or(max_states_), max_states_);
  for (const State* next = frontier.Next(); next && status().ok(); next = frontier.Next()) {
    if (search.goal && stamps_.Of(next->region, stamps_.any()).last > *search.goal) {
      return States{*next};
    }
    if (frontier.added() > limit) {
      for (last_progress_ = search.until; next != nullptr; next = frontier.Next()) {
        last_progress_ = std::min(last_progress_, stamps_.Of(next->region, {}).first);
      }
      if (search.budget) return std::nullopt;
      status_ = absl::ResourceExhaustedError(
          absl::StrCat("the model can be in more states than the tester follows (", limit, ")"));
      return std::nullopt;
    }
    for (const int label : labels) {
      for (State& after : After(FiringsOn({next, 1}, label, search.rules))) {
        Enter(std::move(after), search, frontier);
      }
    }
  }
  last_cost_ = frontier.added();
  return std::move(frontier).Take();
}

Firings Explorer::FiringsOn(std::span<const State> states, int label, Rules rules) {
  Firings firings;
  for (const State& state : states) {
    for (const Transition& transition : dynamics_.Transitions(state.locations, label, rules)) {
      Firing firing = {state, &transition};
      if (firing.region.Keep(transition.enabled)) firings.push_back(std::move(firing));
    }
  }
  return firings;
}

States Explorer::After(Firings firings) {
  States states;
  for (Firing& firing : firings) {
    const Transition& transition = *firing.transition;
    if (!firing.region.Jump(transition.relation, transition.assigned)) continue;
    firing.locations = transition.target;
    for (const size_t edge : transition.edges) firing.taken.Add(edge);
    states.push_back(std::move(static_cast<State&>(firing)));
  }
  return states;
}

States Explorer::Tidied(States states) {
  if (states.size() == 1) {
    states.front().region.Simplify();
  } else {
    Frontier distinct(stamps_);
    for (State& state : states) distinct.Add(std::move(state));
    states = std::move(distinct).Take();
  }
  if (states.size() > kCrowdAtOnce) {
    std::map<std::pair<Locations, bool>, States> groups;
    for (State& state : std::exchange(states, {})) {
      groups[{state.locations, state.clean}].push_back(std::move(state));
    }
    for (auto& [key, group] : groups) {
      if (group.size() > kCrowdAtOnce) {
        Hull hull(group.front().region.AsPolyhedron());
        for (const State& state : group) hull.Add(state.region.AsPolyhedron());
        State merged = {key.first, Region(hull.points(), nullptr), key.second, group.front().taken,
                        false};
        merged.region.Simplify();
        std::erase_if(group, [](const State& state) { return !state.exact; });
        group.resize(std::min(group.size(), kExactStatesKept));
        group.push_back(std::move(merged));
        approximate_ = true;
      }
      Extend(states, std::move(group));
    }
  }
  States trimmed;
  for (State& state : states) {
    if (state.region.is_zone()) continue;
    const Polyhedron& points = state.region.AsPolyhedron();
    std::optional<Polyhedron> coarse = Coarsened(points);
    if (!coarse) continue;
    if (std::optional<Polyhedron> inner = state.exact ? Trimmed(points) : std::nullopt) {
      trimmed.push_back(
          {state.locations, Region(*std::move(inner), nullptr), state.clean, state.taken});
    }
    state.region = Region(*std::move(coarse), nullptr);
    state.exact = false;
    approximate_ = true;
  }
  Extend(states, std::move(trimmed));
  return states;
}

}  // namespace lockstep::hybrid
