#include "tester/models/timed/search/trace.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tester/models/timed/model/outline.h"
#include "tester/models/timed/search/goal.h"
#include "tester/models/timed/semantics/semantics.h"

namespace lockstep::search {
namespace {

using Zone = zone::Zone<int64_t>;
using Bound = Zone::Bound;
using State = semantics::State<int64_t>;
using Point = std::vector<int64_t>;

// Keeps the valuations in whole ticks. A zone with no strict bound has such a valuation for each
// whole value that a clock can take, so choosing one clock after another never gets stuck.
bool KeepWholeTicks(Zone& zone) {
  for (zone::Clock x = 0; x < zone.dimension(); ++x) {
    for (zone::Clock y = 0; y < zone.dimension(); ++y) {
      const Bound bound = zone.at(x, y);
      if (bound.finite() && bound.strict() &&
          !zone.Constrain(x, y, Bound::AtMost(bound.value() - 1))) {
        return false;
      }
    }
  }
  return true;
}

// Whole units, halves, and then decimals.
int64_t NextScale(int64_t ticks) {
  if (ticks == 1) return 2;
  return ticks == 2 ? 10 : 10 * ticks;
}

// Goes forward along a path with exact zones, then back choosing one valuation in each.
class Replay {
 public:
  Replay(const model::Model& model, int64_t ticks_per_unit)
      : options_{.observer_clocks = 2, .ticks_per_unit = ticks_per_unit},
        semantics_(model, options_),
        since_action_(semantics_.ObserverClock(0)),
        since_start_(semantics_.ObserverClock(1)) {}

  // Fills in as much of the trace as it can.
  Trace Run(const Path& path, const model::Query* query) {
    Trace trace = {.ticks_per_unit = options_.ticks_per_unit};
    absl::StatusOr<State> initial = semantics_.Initial();
    if (!initial.ok()) return trace;
    trace.initial = initial->discrete;
    Arrive({.state = *std::move(initial)}, layers_.emplace_back());
    for (const PathStep& step : path) {
      layers_.push_back(Follow(layers_.back(), step));
      if (layers_.back().empty()) return trace;
      trace.steps.push_back({0, layers_.back()[0].transition, step.target});
    }
    GoalTester<int64_t> goals(semantics_.model(), options_);
    for (size_t i = 0; i < layers_.back().size(); ++i) {
      const State& state = layers_.back()[i].state;
      std::vector<Zone> ends = {state.zone};
      if (query != nullptr) ends = goals.Satisfying(*query, state).value_or(std::vector<Zone>());
      for (Zone& end : ends) {
        trace.timed = KeepWholeTicks(end) && ChooseTimes(i, Earliest(end), trace);
        if (trace.timed) return trace;
      }
    }
    return trace;
  }

 private:
  // One way to follow the path up to some step. There may be several, where a zone is cut up.
  struct Visit {
    size_t previous = 0;
    semantics::Transition transition;
    std::vector<zone::Clock> resets;
    Zone enabled;  // Just before the action.
    Zone entered;  // Just after it.
    std::vector<zone::Clock> stopped;
    State state;  // After any delay.
  };

  using Layer = std::vector<Visit>;

  void Arrive(Visit visit, Layer& layer) {
    visit.entered = visit.state.zone;
    // An invalid evaluation here is what the trace is for; the run then ends as the state is
    // entered.
    visit.stopped = semantics_.DelayRuleOf(visit.state).value_or(semantics::DelayRule{}).stopped;
    if (!semantics_.Delay(visit.state).ok()) visit.state.zone = visit.entered;
    const auto includes = [&](const Visit& other) {
      return other.state.zone.Includes(visit.state.zone);
    };
    if (std::ranges::none_of(layer, includes)) layer.push_back(std::move(visit));
  }

  Layer Follow(const Layer& layer, const PathStep& step) {
    Layer next;
    for (size_t i = 0; i < layer.size(); ++i) {
      const auto follow = [&](const semantics::Transition& transition, State& target) {
        Zone zone = semantics_.SourceZone();
        if (Fingerprint(transition) != step.transition || target.discrete != step.target ||
            !KeepWholeTicks(zone)) {
          return;
        }
        Visit visit = {i, transition, semantics_.ResetClocks(), zone};
        for (const zone::Clock clock : visit.resets)
          zone.Reset(clock, target.zone.Upper(clock).value());
        zone.Reset(since_action_);
        visit.resets.push_back(since_action_);
        visit.state = {target.discrete, zone};
        Arrive(std::move(visit), next);
      };
      // The search reports an invalid evaluation, and has followed the actions before it.
      semantics_.ForEachAction(layer[i].state, {.keeps_source = true}, follow).IgnoreError();
    }
    return next;
  }

  // Chooses the time since the start first, which is the last clock.
  static Point Earliest(Zone zone) {
    Point point(zone.dimension());
    for (zone::Clock clock = zone.dimension() - 1; clock > 0; --clock) {
      point[clock] = -zone.NegatedLower(clock).value();
      static_cast<void>(zone.ConstrainBetween(clock, point[clock], point[clock]));
    }
    return point;
  }

  bool ChooseTimes(size_t last, Point point, Trace& trace) const {
    trace.end_time = point[since_start_];
    trace.end_clocks.assign(point.begin(), point.begin() + since_action_);
    for (size_t layer = layers_.size(); layer-- > 0;) {
      const Visit& visit = layers_[layer][last];
      const int64_t delay = point[since_action_];
      Zone entered = visit.entered;
      Zone before = visit.enabled;
      for (zone::Clock clock = 1; clock <= since_start_; ++clock) {
        const bool stopped = std::ranges::count(visit.stopped, clock) > 0;
        const int64_t value = point[clock] - (stopped ? 0 : delay);
        if (!entered.ConstrainBetween(clock, value, value)) return false;
        const bool kept = layer > 0 && std::ranges::count(visit.resets, clock) == 0;
        if (kept && !before.ConstrainBetween(clock, value, value)) return false;
      }
      if (layer == 0) break;
      point = Earliest(before);
      trace.steps[layer - 1].time = point[since_start_];
      trace.steps[layer - 1].transition = visit.transition;
      last = visit.previous;
    }
    return true;
  }

  semantics::Options options_;
  semantics::Semantics<int64_t> semantics_;
  zone::Clock since_action_;
  zone::Clock since_start_;
  std::vector<Layer> layers_;
};

}  // namespace

uint32_t Fingerprint(const semantics::Transition& transition) {
  uint32_t print = 0;
  for (const semantics::Move& move : transition.moves) {
    for (const int part : {move.process, move.edge, move.selection}) {
      print = (print + static_cast<uint32_t>(part) + 1) * 0x9E3779B1U;
    }
  }
  return print;
}

Trace MakeTrace(const model::Model& model, const Path& path, const model::Query* query) {
  // A run of n events needs at most n different fractions, so that many ticks are enough.
  for (int64_t ticks = 1;; ticks = NextScale(ticks)) {
    Trace trace = Replay(model, ticks).Run(path, query);
    if (trace.timed || ticks > std::ssize(path) + 2) return trace;
  }
}

std::string DescribeChanges(const model::Model& model, const Trace& trace, size_t index) {
  const semantics::Discrete& before = index == 0 ? trace.initial : trace.steps[index - 1].target;
  const semantics::Discrete& after = trace.steps[index].target;
  std::vector<std::string> changes;
  for (size_t i = 0; i < model.variables.size(); ++i) {
    if (before[i] == after[i] || !model::IsShown(model, model.variables[i])) continue;
    changes.push_back(absl::StrCat(model.variables[i].name, "=",
                                   semantics::FormatValue(model.variables[i], after[i])));
  }
  return absl::StrJoin(changes, " ");
}

std::string DescribeEnd(const model::Model& model, const Trace& trace) {
  const semantics::Discrete& end = trace.steps.empty() ? trace.initial : trace.steps.back().target;
  const int64_t ticks = model::TicksPerShownUnit(model, trace.ticks_per_unit);
  std::string text = semantics::Describe(model, end);
  for (zone::Clock clock = 1; trace.timed && clock < std::ssize(model.clocks); ++clock) {
    if (!semantics::IsShown(model, end, clock)) continue;
    absl::StrAppend(&text, " ", model.clocks[clock].name, "=",
                    semantics::FormatUnits(trace.end_clocks[clock], ticks));
  }
  return text;
}

}  // namespace lockstep::search
