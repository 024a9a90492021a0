#include "tester/models/statechart/verify/timing.h"

#include <algorithm>
#include <deque>
#include <numeric>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/container/node_hash_map.h"
#include "absl/strings/str_cat.h"
#include "tester/models/statechart/core/semantics.h"
#include "tester/models/timed/zone/zone.h"

namespace lockstep::statechart::verify {
namespace {

using Zone = zone::Zone<int64_t>;

constexpr int kMostCopies = 12;       // Of one delayed send.
constexpr int kMostRounds = 100'000;  // Of a cycle.

// A search with a gap can rule nothing out, and copies of delayed sends interleave in many ways.
constexpr size_t kMostNodesWithAGap = 100'000;

// Only the latest zones of a state are tried for a larger one, or a long count of ticks would take
// its square.
constexpr size_t kMostCompared = 64;
constexpr size_t kBytesOfANode = 512;  // Beside its zone and its cells.

struct Clocks {
  static constexpr zone::Clock kSinceStart = 1;
  static constexpr zone::Clock kFirst = 2;

  std::vector<int> timers;  // Of the clocks from kFirst on: ascending, and the oldest copy first.
  Zone zone = Zone(kFirst);

  friend bool operator==(const Clocks&, const Clocks&) = default;

  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const Clocks& clocks) {
    return Hash::combine(std::move(hash), clocks.timers, clocks.zone);
  }
};

// Replaces `dropped` clocks from `position` in Clocks::timers on by new ones for the `added`
// timers.
void Splice(Clocks& clocks, ptrdiff_t position, ptrdiff_t dropped, std::span<const int> added) {
  if (dropped == 0 && added.empty()) return;
  std::vector<zone::Clock> sources(clocks.zone.dimension());
  std::iota(sources.begin(), sources.end(), 0);
  const auto first = sources.begin() + Clocks::kFirst + position;
  sources.insert(sources.erase(first, first + dropped), added.size(), 0);
  const auto timer = clocks.timers.begin() + position;
  clocks.timers.insert(clocks.timers.erase(timer, timer + dropped), added.begin(), added.end());
  Zone zone(static_cast<int>(sources.size()));
  auto bound = zone.mutable_bounds().begin();
  for (const zone::Clock x : sources) {
    for (const zone::Clock y : sources) *bound++ = clocks.zone.at(x, y);
  }
  clocks.zone = std::move(zone);
}

class TimerZones {
 public:
  explicit TimerZones(const ClosedProgram& closed)
      : program_(closed.program), is_eager_(closed.checklist.eager) {
    int64_t unit = 0;
    for (const steps::Timer& timer : program_.timers) unit = std::gcd(unit, timer.time.count());
    for (const steps::Timer& timer : program_.timers) {
      times_.push_back(timer.time.count() / std::max<int64_t>(unit, 1));
      if (timer.absolute) latest_ = std::max(latest_, times_.back());
    }
  }

  // Why some step was refused that may be possible, or nothing.
  const std::string& gap() const { return gap_; }

  // The clocks after the step and any delay. Nothing if the step cannot happen in time.
  std::optional<Clocks> After(Clocks clocks, const steps::Successor& successor) {
    if (std::ranges::max(times_) > Zone::Bound::kMaxValue / 4) {
      gap_ = "its times differ too much in size";
      return std::nullopt;
    }
    int expired = kNone;
    if (const int step = successor.choice.step;
        step != kNone && program_.steps[step].kind == steps::StepRule::Kind::kTimeout) {
      expired = program_.steps[step].index;
      if (!Expire(clocks, expired)) return std::nullopt;
    }
    for (const steps::Noted& noted : successor.notes) {
      const steps::Note& note = program_.notes[noted.note];
      if (note.kind == steps::Note::Kind::kStopClock && note.index == expired) {
        expired = kNone;  // The other copies go on.
      } else if (!Apply(clocks, note)) {
        return std::nullopt;
      }
    }
    if (successor.state.fault != kNone) return clocks;
    if (!CountsAgree(clocks, successor.state) || !Wait(clocks, successor.state))
      return std::nullopt;
    return clocks;
  }

 private:
  zone::Clock ClockAt(const Clocks& clocks, ptrdiff_t position) const {
    return program_.timers[clocks.timers[position]].absolute
               ? Clocks::kSinceStart
               : Clocks::kFirst + static_cast<int>(position);
  }

  bool Expire(Clocks& clocks, int timer) const {
    const ptrdiff_t oldest = std::ranges::find(clocks.timers, timer) - clocks.timers.begin();
    if (!clocks.zone.ConstrainBetween(ClockAt(clocks, oldest), times_[timer], times_[timer])) {
      return false;
    }
    Splice(clocks, oldest, 1, {});
    return true;
  }

  bool Apply(Clocks& clocks, const steps::Note& note) {
    using Kind = steps::Note::Kind;
    const int timer = note.index;
    if (note.kind == Kind::kMissClock) {
      return clocks.zone.Constrain(0, Clocks::kSinceStart, Zone::Bound::AtMost(-times_[timer]));
    }
    if (note.kind != Kind::kStartClock && note.kind != Kind::kStopClock) return true;
    const auto copies = std::ranges::equal_range(clocks.timers, timer);
    const ptrdiff_t first = copies.begin() - clocks.timers.begin();
    const ptrdiff_t count = std::ssize(copies);
    if (note.kind == Kind::kStopClock) {
      Splice(clocks, first, count, {});
    } else if (program_.timers[timer].more == kNone) {
      Splice(clocks, first, count, {&timer, 1});
      return !program_.timers[timer].absolute ||
             clocks.zone.Constrain(Clocks::kSinceStart, 0, Zone::Bound::Less(times_[timer]));
    } else if (count < kMostCopies) {
      Splice(clocks, first + count, 0, {&timer, 1});
    } else {
      gap_ = absl::StrCat("more than ", kMostCopies, " copies of a delayed send can be under way");
      return false;
    }
    return true;
  }

  // Where the program has counted "many" copies, it guesses how many are left.
  bool CountsAgree(const Clocks& clocks, const steps::State& state) const {
    return std::ranges::all_of(clocks.timers, [&](int timer) {
      const int more = program_.timers[timer].more;
      return more == kNone ||
             state.cells[more] ==
                 std::min<int64_t>(std::ranges::count(clocks.timers, timer) - 1, kCountedSends);
    });
  }

  bool Wait(Clocks& clocks, const steps::State& state) const {
    if (is_eager_ || steps::Evaluate(program_.idle, state) != 0) clocks.zone.Delay();
    std::vector<int64_t> limits(clocks.zone.dimension(), zone::kNeverCompared);
    limits[0] = 0;
    limits[Clocks::kSinceStart] = latest_;
    for (ptrdiff_t position = 0; position < std::ssize(clocks.timers); ++position) {
      const zone::Clock clock = ClockAt(clocks, position);
      const int64_t time = times_[clocks.timers[position]];
      if (!clocks.zone.Constrain(clock, 0, Zone::Bound::AtMost(time))) return false;
      limits[clock] = std::max(limits[clock], time);
    }
    clocks.zone.Extrapolate(limits, limits);
    return true;
  }

  const steps::Program& program_;
  bool is_eager_;                          // Time may pass while the system is busy.
  std::vector<int64_t> times_;             // Of the timers, in their largest common unit.
  int64_t latest_ = zone::kNeverCompared;  // Of the times that count from the start.
  std::string gap_;
};

}  // namespace

bool FitsTime(const ClosedProgram& closed, const Trail& trail) {
  if (closed.program.timers.empty()) return true;
  TimerZones timer_zones(closed);
  std::optional<Clocks> clocks = Clocks();
  const auto follow = [&](std::span<const steps::Successor> successors) {
    for (const steps::Successor& successor : successors) {
      if (clocks) clocks = timer_zones.After(*std::move(clocks), successor);
    }
  };
  const size_t cycle = trail.cycle.value_or(trail.steps.size());
  follow(std::span(trail.steps).first(cycle));
  absl::flat_hash_set<Clocks> seen;
  while (clocks && seen.size() < kMostRounds) {
    if (!seen.insert(*clocks).second) return true;
    follow(std::span(trail.steps).subspan(cycle));
  }
  return false;
}

std::string SearchInTime(const ClosedProgram& closed, const Limits& limits, TimedVisitor visit) {
  TimerZones timer_zones(closed);
  RunTree tree(closed.program);
  std::deque<Clocks> clocks = {Clocks()};  // By node.
  absl::node_hash_map<steps::State, std::vector<const Clocks*>> zones;
  absl::flat_hash_set<std::pair<const steps::State*, Clocks>> seen;
  size_t bytes = 0;
  size_t node = 0;
  const auto follow = [&](steps::Successor& successor) {
    std::optional<Clocks> after = timer_zones.After(clocks[node], successor);
    if (!after) return true;
    const auto trail = [&] {
      Trail run = {tree.PathTo(node)};
      run.steps.push_back(successor);
      return run;
    };
    if (!visit(successor, trail)) return false;
    auto& [state, known] = *zones.try_emplace(std::move(successor.state)).first;
    const auto covers = [&](const Clocks* other) {
      return other->timers == after->timers && other->zone.Includes(after->zone);
    };
    if (std::ranges::any_of(std::span(known).last(std::min(known.size(), kMostCompared)), covers) ||
        !seen.emplace(&state, *after).second) {
      return true;
    }
    bytes += kBytesOfANode + (2 * after->zone.bounds().size_bytes()) +
             (known.empty() ? std::span(state.cells).size_bytes() : 0);
    tree.Add(node, std::move(successor.choice), state);
    known.push_back(&clocks.emplace_back(*std::move(after)));
    return true;
  };
  const double deadline = subprocess::RealSeconds() + limits.seconds;
  for (; tree.Expand(node, follow); ++node) {
    if (node + 1 == tree.size()) return timer_zones.gap();
    if (bytes > limits.memory) return "the search ran out of memory";
    if (subprocess::RealSeconds() > deadline) return "the search ran out of time";
    if (!limits.keep_going()) return "the search was interrupted";
    if (!timer_zones.gap().empty() && node > kMostNodesWithAGap) return timer_zones.gap();
  }
  return "";
}

}  // namespace lockstep::statechart::verify
