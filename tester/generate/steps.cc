#include "tester/generate/steps.h"

#include <algorithm>
#include <optional>
#include <set>

#include "tester/models/timed/model/outline.h"
#include "vclock/base/errors.h"

namespace lockstep::generate {
namespace {

using semantics::ActionFilter;
using Use = SplitModel::Channel::Use;

// The most combinations of values that are tried for one input.
constexpr int64_t kMostValues = 1024;

// The ends of the range, and the model's constants with their neighbours.
std::vector<int32_t> LikelyValues(const model::Model& model, model::Range range) {
  std::set<int32_t> values = {range.lower, range.upper};
  for (const model::Instruction& instruction : model.program.instructions) {
    if (instruction.op != model::Op::kPush) continue;
    for (const int64_t offset : {-1, 0, 1}) {
      const int64_t value = instruction.a + offset;
      if (range.Contains(value)) values.insert(static_cast<int32_t>(value));
    }
  }
  return {values.begin(), values.end()};
}

// Subtracting cuts a zone along every bound, which with many clocks gives many needless pieces.
// They are all of their hull unless the program can move somewhere in that.
void JoinIfConvex(std::vector<Zone>& calm, const std::vector<Successor>& steps) {
  if (calm.size() < 2) return;
  Zone hull = calm[0];
  for (const Zone& piece : calm) {
    std::ranges::transform(hull.bounds(), piece.bounds(), hull.mutable_bounds().begin(),
                           [](Zone::Bound a, Zone::Bound b) { return std::max(a, b); });
  }
  const auto meets_hull = [&](const Successor& one) {
    return one.step.by_program() && Zone(hull).Intersect(one.enabled);
  };
  if (std::ranges::none_of(steps, meets_hull)) calm = {std::move(hull)};
}

// One way to follow a path up to some step. There are several where a zone is cut up.
struct Visit {
  size_t previous = 0;
  Successor arrival;  // Its state is after any delay.
  bool may_delay = true;
};

using Layer = std::vector<Visit>;

void Arrive(Stepper& stepper, Successor arrival, size_t previous, Layer& layer) {
  Visit visit = {previous, std::move(arrival)};
  State& state = visit.arrival.state;
  visit.may_delay = stepper.MayDelay(state);
  if (!stepper.Delay(state)) return;
  // Being early is never worse, so upper bounds on the time would only keep visits apart.
  const int dimension = state.zone.dimension();
  std::ranges::fill(state.zone.mutable_bounds().last(dimension).first(dimension - 1),
                    Zone::Bound::Infinity());
  const auto includes = [&](const Visit& other) {
    return other.arrival.state.zone.Includes(state.zone);
  };
  if (std::ranges::none_of(layer, includes)) layer.push_back(std::move(visit));
}

// The time of step `from`, less that of step `to`, is within `bound`.
struct Gap {
  size_t from = 0;
  size_t to = 0;
  Zone::Bound bound;
};

// A clock's value is the time since the step that set it, so each bound of a zone is a gap.
std::vector<Gap> GapsAlong(const std::vector<const Visit*>& visits, zone::Clock clocks) {
  std::vector<Gap> gaps;
  std::vector<std::pair<size_t, int64_t>> origins(clocks);  // The step, and the value that it set.
  for (size_t step = 1; step < visits.size(); ++step) {
    gaps.push_back({step - 1, step, Zone::Bound::Zero()});
    if (!visits[step - 1]->may_delay) gaps.push_back({step, step - 1, Zone::Bound::Zero()});
    origins[0] = {step, 0};
    const Successor& arrival = visits[step]->arrival;
    for (zone::Clock x = 0; x < clocks; ++x) {
      for (zone::Clock y = 0; y < clocks; ++y) {
        const Zone::Bound bound = arrival.enabled.at(x, y);
        if (!bound.finite() || origins[x].first == origins[y].first) continue;
        gaps.push_back({origins[y].first, origins[x].first,
                        bound + Zone::Bound::AtMost(origins[y].second - origins[x].second)});
      }
    }
    for (const zone::Clock clock : arrival.resets) {  // A delay leaves its least value as it was.
      origins[clock] = {step, -arrival.state.zone.NegatedLower(clock).value()};
    }
  }
  return gaps;
}

// The least solution in whole ticks, by Bellman and Ford.
std::optional<std::vector<int64_t>> EarliestTimes(const std::vector<Gap>& gaps, size_t steps,
                                                  int64_t ticks_per_unit) {
  std::vector<int64_t> times(steps);
  for (size_t round = 0; round <= steps && times[0] == 0; ++round) {
    bool stable = true;
    for (const auto& [from, to, bound] : gaps) {
      const int64_t least =
          times[from] - (bound.value() * ticks_per_unit) + (bound.strict() ? 1 : 0);
      stable = stable && least <= times[to];
      times[to] = std::max(times[to], least);
    }
    if (stable) return times;
  }
  return std::nullopt;
}

absl::StatusOr<TimedPath> ChooseTimes(const std::vector<Layer>& layers, zone::Clock clock) {
  const auto start = [&](const Visit& visit) {
    return visit.arrival.state.zone.NegatedLower(clock);
  };
  std::vector<const Visit*> visits(layers.size());
  visits.back() = &*std::ranges::max_element(layers.back(), {}, start);
  for (size_t i = layers.size() - 1; i > 0; --i)
    visits[i - 1] = &layers[i - 1][visits[i]->previous];
  const std::vector<Gap> gaps = GapsAlong(visits, clock);
  for (const int64_t ticks_per_unit : {1'000, 1'000'000}) {
    const std::optional<std::vector<int64_t>> times =
        EarliestTimes(gaps, visits.size(), ticks_per_unit);
    if (!times) continue;
    TimedPath run = {.ticks_per_unit = ticks_per_unit,
                     .least_time = -start(*visits.back()).value()};
    for (size_t i = 0; i < visits.size(); ++i) {
      const Successor& arrival = visits[i]->arrival;
      run.moments.push_back({arrival.step, (*times)[i], arrival.state.discrete});
    }
    return run;
  }
  return absl::OutOfRangeError("a test needs more than a million steps within one time unit");
}

}  // namespace

bool SplitModel::HasEnvironment() const { return std::ranges::count(environment, true) > 0; }

semantics::Options SplitModel::SemanticsOptions() const {
  const std::vector<Use> uses = Map(channels, &Channel::use);
  return {.observer_clocks = 1, .roles = semantics::RolesOf(*model, uses, !HasEnvironment())};
}

Stepper::Stepper(const SplitModel& system, Races races)
    : system_(system),
      races_(races),
      semantics_(*system.model, system.SemanticsOptions()),
      goals_(*system.model, system.SemanticsOptions()),
      machine_(*system.model) {
  const auto chooses = [](const SplitModel::Channel& channel) { return !channel.chosen.empty(); };
  if (std::ranges::none_of(system.channels, chooses)) return;
  values_ = Map(system.channels, [&](const auto& channel) { return ValuesFor(channel.chosen); });
}

std::vector<Stepper::Values> Stepper::ValuesFor(const std::vector<int>& variables) {
  const model::Model& model = *system_.model;
  int64_t count = 1;
  for (const int variable : variables) {
    count = std::min(count * model.variables[variable].range.size(), kMostValues + 1);
  }
  samples_values_ = samples_values_ || count > kMostValues;
  std::vector<Values> combinations(1);
  for (const int variable : variables) {
    const model::Range range = model.variables[variable].range;
    std::vector<int32_t> values;
    if (count > kMostValues) values = LikelyValues(model, range);
    for (int i = 0; count <= kMostValues && i < range.size(); ++i)
      values.push_back(range.lower + i);
    std::vector<Values> longer;
    const size_t all = combinations.size() * values.size();
    const size_t kept = std::min<size_t>(all, kMostValues);
    for (size_t i = 0; i < kept; ++i) {
      const size_t pick = i * all / kept;
      longer.push_back(combinations[pick / values.size()]);
      longer.back().push_back({variable, values[pick % values.size()]});
    }
    combinations = std::move(longer);
  }
  return combinations;
}

Step::Kind Stepper::KindOf(const semantics::Transition& transition) const {
  const int channel = transition.channel;
  const Use use = channel == semantics::kNoChannel ? Use::kInternal : system_.channels[channel].use;
  if (use != Use::kInternal) return use == Use::kInput ? Step::Kind::kInput : Step::Kind::kOutput;
  return system_.environment[transition.moves[0].process] ? Step::Kind::kEnvironment
                                                          : Step::Kind::kProgram;
}

std::span<const semantics::Assignment> Stepper::ValuesOf(const Step& step) const {
  if (step.kind != Step::Kind::kInput || values_.empty()) return {};
  return values_[step.transition.channel][step.choice];
}

std::vector<Successor> Stepper::Start() {
  absl::StatusOr<State> initial = semantics_.Initial();
  status_.Update(initial.status());
  if (!initial.ok()) return {};
  return {{.state = *std::move(initial)}};
}

std::vector<Successor> Stepper::Moves(const State& state, bool in_detail) {
  std::vector<Successor> successors;
  const auto collect = [&](ActionFilter filter, int choice) {
    const auto add = [&](const semantics::Transition& transition, State& after) {
      successors.push_back({{KindOf(transition), transition, choice}, after});
      if (!in_detail) return;
      successors.back().enabled = semantics_.SourceZone();
      successors.back().resets = semantics_.ResetClocks();
    };
    filter.keeps_source = in_detail;
    status_.Update(semantics_.ForEachAction(state, filter, add));
  };
  collect({values_.empty() ? ActionFilter::Kind::kAll : ActionFilter::Kind::kInternal}, 0);
  for (int channel = 0; channel < std::ssize(values_); ++channel) {
    if (system_.channels[channel].use == Use::kInternal) continue;
    for (int choice = 0; choice < std::ssize(values_[channel]); ++choice) {
      collect({ActionFilter::Kind::kChannel, channel, values_[channel][choice]}, choice);
    }
  }
  if (!status_.ok()) successors.clear();
  return successors;
}

std::vector<Successor> Stepper::MovesWithoutRaces(const State& state) {
  avoided_a_race_ = true;
  std::vector<Successor> successors = Moves(state, /*in_detail=*/true);
  std::erase_if(successors,
                [](const Successor& one) { return one.step.kind == Step::Kind::kInput; });
  std::vector<Zone> calm = {state.zone};
  for (const Successor& one : successors) {
    if (one.step.by_program()) zone::SubtractFromAll(one.enabled, calm);
  }
  JoinIfConvex(calm, successors);
  for (Zone& zone : calm) {
    for (Successor& one : Moves({state.discrete, std::move(zone)}, /*in_detail=*/true)) {
      if (one.step.kind == Step::Kind::kInput) successors.push_back(std::move(one));
    }
  }
  return successors;
}

std::vector<Successor> Stepper::Successors(const State& state, bool in_detail) {
  std::vector<Successor> successors = Moves(state, in_detail);
  const auto is_input = [](const Step& step) { return step.kind == Step::Kind::kInput; };
  if (races_ == Races::kAvoided && std::ranges::any_of(successors, is_input, &Successor::step) &&
      std::ranges::any_of(successors, &Step::by_program, &Successor::step)) {
    successors = MovesWithoutRaces(state);
  }
  if (const model::Outline* outline = system_.model->outline.get(); outline && !held_inputs_back_) {
    held_inputs_back_ =
        machine_.Evaluate(outline->listens, state.discrete.data()) && machine_.result() == 0;
  }
  const std::vector<model::Query>& purposes = system_.model->queries;
  for (int purpose = 0; purpose < std::ssize(purposes); ++purpose) {
    const absl::StatusOr<std::vector<Zone>> zones = goals_.Satisfying(purposes[purpose], state);
    status_.Update(zones.status());
    if (!zones.ok()) continue;
    for (const Zone& zone : *zones) {
      successors.push_back({{Step::Kind::kPurpose, {}, purpose}, {state.discrete, zone}, zone});
    }
  }
  return successors;
}

bool Stepper::Delay(State& state, const semantics::ProcessSet* relaxed) {
  const absl::StatusOr<bool> valid = semantics_.Delay(state, relaxed);
  status_.Update(valid.status());
  return valid.value_or(false);
}

bool Stepper::MayDelay(const State& state) {
  const absl::StatusOr<semantics::DelayRule> rule = semantics_.DelayRuleOf(state);
  status_.Update(rule.status());
  return rule.ok() && rule->may_delay;
}

absl::StatusOr<TimedPath> Schedule(
    Stepper& stepper, const Path& path,
    const std::function<std::vector<Zone>(const State&)>& last_zones) {
  std::vector<Layer> layers(1);
  for (Successor& start : stepper.Start()) Arrive(stepper, std::move(start), 0, layers[0]);
  for (size_t step = 1; step < path.size() + (last_zones ? 1 : 0); ++step) {
    Layer next;
    for (size_t i = 0; i < layers.back().size(); ++i) {
      const State& state = layers.back()[i].arrival.state;
      if (step == path.size()) {
        for (const Zone& zone : last_zones(state)) {
          Arrive(stepper, {{Step::Kind::kPurpose}, {state.discrete, zone}, zone}, i, next);
        }
        continue;
      }
      for (Successor& successor : stepper.Successors(state, /*in_detail=*/true)) {
        if (successor.step == path[step]) Arrive(stepper, std::move(successor), i, next);
      }
    }
    layers.push_back(std::move(next));
  }
  RETURN_IF_ERROR(stepper.status());
  if (layers.back().empty()) return absl::InternalError("a path of the search has no exact run");
  return ChooseTimes(layers, stepper.clock());
}

}  // namespace lockstep::generate
