#include "tester/online/zones/stepper.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "tester/models/timed/model/outline.h"
#include "tester/online/zones/stopwatches.h"
#include "vclock/base/containers.h"

namespace lockstep::online {
namespace {

using semantics::ActionFilter;
using semantics::Assignment;
using semantics::Transition;
using Zone = Stamps::Zone;
using Successor = semantics::State<int64_t>;

constexpr size_t kMaxZonesOfOneState = 5'000;
constexpr size_t kCrowdOfActions = 100'000;

std::vector<int> UnwrittenInputVariables(const Interface& interface) {
  std::set<int> variables;
  for (const int channel : interface.channels()) {
    if (interface.DirectionOf(channel) != Direction::kInput) continue;
    const std::vector<int>& carried = interface.carried(interface.Blank(channel));
    variables.insert(carried.begin(), carried.end());
  }
  for (const model::Process& process : interface.model().processes) {
    for (const model::Edge& edge : process.edges) {
      for (const int channel : edge.channels) {
        if (interface.DirectionOf(channel) != Direction::kInput) continue;
        for (const int carried : interface.carried(interface.Blank(channel))) {
          if (std::ranges::binary_search(edge.footprint.writes, carried)) variables.erase(carried);
        }
      }
    }
  }
  return {variables.begin(), variables.end()};
}

std::vector<zone::Clock> ClocksSetOn(const Interface& interface, int channel) {
  const std::vector<ActionDeclaration>& declarations = interface.declarations();
  const std::string& name = declarations[interface.Blank(channel).declaration].channel;
  std::vector<zone::Clock> set;
  for (int i = 0; i < std::ssize(declarations); ++i) {
    if (declarations[i].channel != name) continue;
    for (const Interface::Bounds& signal : interface.bounds({i})) {
      if (signal.sets != 0) set.push_back(signal.sets);
    }
  }
  return set;
}

semantics::Options Watching(const Purpose& purpose, semantics::Options options) {
  Extend(options.read_clocks, purpose.clocks);
  return options;
}

// Widening the zone round a shape would lose what the zone says, so that only forgets whole clocks.
bool Normalize(State& state, semantics::Semantics<int64_t>& semantics) {
  if (state.shape) {
    const std::vector<zone::Clock> spent = semantics.SpentClocks(state);
    const Zone before = state.zone;
    Successor wide = state;
    semantics.Normalize(wide);
    for (const zone::Clock clock : spent) {
      state.zone.Free(clock);
      if (!state.zone.Constrain(0, clock, wide.zone.NegatedLower(clock))) return false;
    }
    if (state.zone != before && !ResetShape(state, before, spent)) return false;
  }
  if (!state.shape) semantics.Normalize(state);
  return true;
}

// Many states show the same few actions, and each may show very many.
void DropRepeats(std::vector<EnabledAction>& enabled) {
  absl::flat_hash_set<std::tuple<Action, int64_t, int64_t>> seen;
  std::erase_if(enabled, [&](const EnabledAction& one) {
    return !seen.emplace(one.action, one.window.first.count(), one.window.last.count()).second;
  });
}

}  // namespace

semantics::Options OptionsFor(const Interface& interface, TimeUnit unit, bool open,
                              int observer_clocks) {
  using semantics::ChannelUse;
  semantics::Options options = {.observer_clocks = observer_clocks,
                                .ticks_per_unit = unit.nanoseconds,
                                .read_clocks = interface.read_clocks()};
  std::vector<ChannelUse> uses(interface.model().channels.size(), ChannelUse::kInternal);
  for (const int channel : interface.channels()) {
    const bool input = interface.DirectionOf(channel) == Direction::kInput;
    uses[channel] = input ? ChannelUse::kInput : ChannelUse::kOutput;
    if (!interface.has_clock_signals()) continue;
    options.set_clocks.resize(uses.size());
    options.set_clocks[channel] = ClocksSetOn(interface, channel);
  }
  options.roles = semantics::RolesOf(interface.model(), uses, open);
  return options;
}

Stepper::Stepper(const Interface& interface, const Partition& partition, const Timing& timing,
                 size_t max_states, Purpose purpose)
    : interface_(interface),
      timing_(timing),
      environment_(partition.environment),
      has_environment_(partition.HasEnvironment()),
      purpose_(std::move(purpose)),
      whole_(interface.model(),
             Watching(purpose_, OptionsFor(interface, timing.unit, !has_environment_))),
      program_(interface.model(), OptionsFor(interface, timing.unit, true)),
      stamps_(whole_.ObserverClock(0), timing),
      clock_signals_(interface, timing.unit.nanoseconds, stamps_),
      max_states_(max_states) {
  if (!has_environment_) free_variables_ = UnwrittenInputVariables(interface);
}

States Stepper::Initial() {
  absl::StatusOr<Successor> initial = whole_.Initial();
  status_.Update(initial.status());
  if (!initial.ok()) return {};
  return {State{*std::move(initial)}};
}

std::optional<State> Stepper::Follow(const State& from, const Transition& transition,
                                     Successor&& after, const Semantics& semantics) const {
  std::optional<State> next(std::in_place, std::move(after), from.taken, from.shape,
                            from.approximate, from.met_purpose);
  if (from.shape && !ResetShape(*next, semantics.SourceZone(), semantics.ResetClocks())) {
    next.reset();
    return next;
  }
  for (const semantics::Move& move : transition.moves) {
    model::ForEachShownEdge(interface_.model(), move.process, move.edge, [&](model::Part edge) {
      next->taken.Add(first_edges_[edge.process] + edge.number);
    });
  }
  return next;
}

States Stepper::At(const States& states, Duration stamp, Stamps::Spread spread) const {
  States kept;
  for (const State& state : states) {
    if (!stamps_.Of(state.zone, spread).Contains(stamp)) continue;
    State& part = kept.emplace_back(state);
    if (!stamps_.KeepAt(part.zone, stamp, spread) || !FitShape(part)) kept.pop_back();
  }
  return kept;
}

States Stepper::Reading(States states, const Action& action, std::optional<size_t> signal) const {
  KeepIf(states, [&](State& state) {
    const bool reads = signal ? clock_signals_.KeepReading(state.zone, action, *signal)
                              : clock_signals_.KeepReadings(state.zone, action);
    return reads && FitShape(state);
  });
  return states;
}

void Stepper::WaitIn(State&& state, Duration until, Rules rules) {
  Semantics& semantics = SemanticsOf(rules);
  if (!Normalize(state, semantics)) return;
  semantics::DelayRule delay = {.may_delay = false};
  if (interface_.model().has_stopwatches) {
    delay = semantics.DelayRuleOf(state, LeftOut(rules)).value_or(delay);
  }
  std::optional<Successor> before;
  if (delay.may_delay && (state.shape || !delay.stopped.empty())) before = state;
  if (!Holds(semantics.Delay(state, LeftOut(rules)))) return;
  const std::vector<Zone> parts =
      purpose_.parts && !state.met_purpose ? purpose_.parts(state) : std::vector<Zone>();
  if (!stamps_.KeepUntil(state.zone, until)) return;
  if (before && !DelayShape(state, before->zone, delay.stopped, semantics.SpentClocks(*before))) {
    return;
  }
  for (const Zone& part : parts) {
    State met = state;
    met.met_purpose = true;
    if (met.zone.Intersect(part) && FitShape(met)) WaitIn(std::move(met), until, rules);
  }
  reached_.Add(std::move(state));
}

std::optional<States> Stepper::Explore(const States& from, Duration until, Rules rules,
                                       std::optional<size_t> budget) {
  Semantics& semantics = SemanticsOf(rules);
  const ActionFilter internal = {.kind = ActionFilter::Kind::kInternal, .relaxed = LeftOut(rules)};
  const auto step = [&](const Transition& transition, Successor& after) {
    if (std::optional<State> next = Follow(current_, transition, std::move(after), semantics)) {
      WaitIn(*std::move(next), until, rules);
    }
  };
  for (State state : from) WaitIn(std::move(state), until, rules);

  // A committed environment cannot keep a real program from its internal steps.
  const ActionFilter inside_program = {
      .kind = ActionFilter::Kind::kInternal, .relaxed = &environment_, .frozen = &environment_};
  const size_t limit = std::min(budget.value_or(max_states_), max_states_);
  bool too_many = false;
  for (const State* next = reached_.Next(); next && status_.ok(); next = reached_.Next()) {
    too_many = reached_.added() > limit || reached_.most_zones() > kMaxZonesOfOneState;
    if (too_many) break;
    current_ = *next;
    status_.Update(semantics.ForEachAction(current_, internal, step));
    if (rules == Rules::kWhole && IsCommitted(interface_.model(), current_, &environment_)) {
      status_.Update(semantics.ForEachAction(current_, inside_program, step));
    }
  }
  last_cost_ = reached_.added();
  States reached = reached_.Take();
  if (!too_many) return reached;
  if (!budget) RefuseAsTooMany(reached);
  return std::nullopt;
}

void Stepper::RefuseAsTooMany(const States& states) {
  status_.Update(absl::ResourceExhaustedError(absl::StrCat(
      "the model can be in more states than the tester follows (", max_states_, ", or ",
      kMaxZonesOfOneState, " that differ only in clocks); they differ most in ",
      DescribeVariety(interface_.model(), states))));
}

ActionFilter Stepper::FilterFor(int channel, Rules rules,
                                std::span<const Assignment> values) const {
  return {.kind = ActionFilter::Kind::kChannel,
          .channel = channel,
          .values = values,
          .relaxed = LeftOut(rules),
          .frozen = LeftOut(rules)};
}

Stepper::Assignments Stepper::ValuesFromOutside(const Action& action, Rules rules) const {
  Assignments values;
  if (!interface_.IsInput(action)) return values;
  const auto give = [&](int variable, int64_t value) {
    const bool outside = std::ranges::binary_search(free_variables_, variable) ||
                         (rules == Rules::kProgram && has_environment_);
    if (outside && interface_.model().variables[variable].range.Contains(value)) {
      values.push_back({variable, static_cast<int32_t>(value)});
    }
  };
  for (size_t i = 0; i < action.values.size(); ++i) {
    const int variable = interface_.variables(action)[i];
    if (variable != Interface::kIndex) give(variable, action.values[i]);
  }
  for (size_t i = 0; i < action.signals.size(); ++i) {
    const auto [low, high, reads, sets] = interface_.bounds(action)[i];
    if (reads != 0) continue;
    const Interval round = RoundedOut(action.signals[i]);
    for (const auto& [variable, end] : {std::pair(low, round.low), std::pair(high, round.high)}) {
      const auto [lower, upper] = interface_.model().variables[variable].range;
      give(variable, static_cast<int64_t>(std::clamp<double>(end, lower, upper)));
    }
  }
  return values;
}

States Stepper::After(const States& states, const Action& action, Duration stamp, Rules rules) {
  States successors;
  const std::optional<int> channel = interface_.ChannelOf(action);
  if (!channel) return successors;
  const Assignments values = ValuesFromOutside(action, rules);
  successors.reserve(states.size());
  const ActionFilter filter = FilterFor(*channel, rules, values);
  const Stamps::Spread spread =
      stamps_.spread(interface_.declarations()[action.declaration].direction);
  Semantics& semantics = SemanticsOf(rules);
  const auto set_clocks = [&](Successor& after) {
    return clock_signals_.Set(after.zone, action, semantics.ResetClocks()) &&
           Holds(semantics.ApplyInvariants(after, filter.relaxed));
  };
  const auto keep = [&](const Transition& transition, Successor& after) {
    if (!interface_.Carries(after.discrete, action)) return;
    interface_.Narrow(after.discrete, action);
    if (interface_.has_clock_signals() && !set_clocks(after)) return;
    if (std::optional<State> next = Follow(current_, transition, std::move(after), semantics)) {
      successors.push_back(*std::move(next));
    }
  };
  for (const State& state : states) {
    if (!stamps_.Of(state.zone, spread).Contains(stamp)) continue;
    current_ = state;
    if (!stamps_.KeepAt(current_.zone, stamp, spread)) continue;
    if (!clock_signals_.KeepReadings(current_.zone, action)) continue;
    status_.Update(semantics.ForEachAction(current_, filter, keep));
    if (successors.size() / 2 <= max_states_) continue;

    for (State& successor : successors) {
      if (reached_.most_zones() <= kMaxZonesOfOneState) reached_.Add(std::move(successor));
    }
    const bool too_many = reached_.most_zones() > kMaxZonesOfOneState;
    successors = reached_.Take();
    if (!too_many && successors.size() <= max_states_) continue;
    RefuseAsTooMany(successors);
    break;
  }
  return successors;
}

void Stepper::AddEnabled(const States& states, ActionFilter filter, Rules rules,
                         std::vector<EnabledAction>& enabled) {
  Semantics& semantics = SemanticsOf(rules);
  filter.keeps_source = !interface_.read_clocks().empty();  // They are read before they are reset.
  size_t crowd = kCrowdOfActions + (2 * enabled.size());
  for (const State& state : states) {
    const auto add = [&](const Transition& transition, Successor& after) {
      const Stamps::Spread spread = stamps_.spread(*interface_.DirectionOf(transition.channel));
      if (state.shape) {
        probe_ = {{{}, semantics.SourceZone()}, {}, state.shape};
        if (stamps_.Of(after.zone, spread).empty() || !FitShape(probe_)) return;
      }
      const Window window = stamps_.Of(state.shape ? probe_.zone : after.zone, spread);
      if (window.empty()) return;
      const Zone& source = state.shape ? probe_.zone : semantics.SourceZone();
      interface_.ForEachAction(transition.channel, after.discrete, [&](const Action& action) {
        enabled.push_back({action, window});
        if (filter.keeps_source) clock_signals_.Read(source, enabled.back().action);
      });
    };
    status_.Update(semantics.ForEachAction(state, filter, add));
    if (enabled.size() < crowd) continue;
    DropRepeats(enabled);
    crowd = kCrowdOfActions + (2 * enabled.size());
  }
}

std::vector<EnabledAction> Stepper::Enabled(const States& states,
                                            std::span<const Assignment> chosen) {
  std::vector<EnabledAction> enabled;
  if (chosen.empty()) {
    AddEnabled(states, {.kind = ActionFilter::Kind::kObservable}, Rules::kWhole, enabled);
    return enabled;
  }
  for (const int channel : interface_.channels()) {
    const std::vector<int>& carried = interface_.carried(interface_.Blank(channel));
    Assignments values;
    std::ranges::copy_if(chosen, std::back_inserter(values), [&](const Assignment& value) {
      return std::ranges::count(carried, value.variable) > 0;
    });
    AddEnabled(states, FilterFor(channel, Rules::kWhole, values), Rules::kWhole, enabled);
  }
  return enabled;
}

std::vector<EnabledAction> Stepper::EnabledLike(const States& states, const Action& action) {
  std::vector<EnabledAction> enabled;
  const std::optional<int> channel = interface_.ChannelOf(action);
  if (!channel) return enabled;
  const Assignments values = ValuesFromOutside(action, Rules::kWhole);
  AddEnabled(states, FilterFor(*channel, Rules::kWhole, values), Rules::kWhole, enabled);
  return enabled;
}

bool Stepper::EnvironmentMayHurry(const States& states) const {
  const model::Model& model = interface_.model();
  for (int process = 0; process < std::ssize(environment_); ++process) {
    const auto limits = [&](const State& state) {
      const int location = semantics::LocationOf(model, state.discrete, process);
      return !model.processes[process].locations[location].footprint.tests.empty();
    };
    if (environment_[process] && std::ranges::any_of(states, limits)) return true;
  }
  return false;
}

std::vector<EnabledAction> Stepper::EnabledOutputs(const States& states) {
  std::vector<EnabledAction> enabled;
  for (const int channel : interface_.channels()) {
    if (interface_.DirectionOf(channel) != Direction::kOutput) continue;
    const size_t before = enabled.size();
    if (EnvironmentSetsValues(interface_.Blank(channel))) {
      AddEnabled(states, FilterFor(channel, Rules::kWhole), Rules::kWhole, enabled);
    }
    if (enabled.size() > before) continue;
    AddEnabled(states, FilterFor(channel, Rules::kProgram), Rules::kProgram, enabled);
  }
  return enabled;
}

bool Stepper::EnvironmentSetsValues(const Action& output) const {
  const std::optional<int> channel = interface_.ChannelOf(output);
  const auto sets_value = [&](const model::Edge& edge) {
    return std::ranges::binary_search(edge.channels, *channel) &&
           std::ranges::find_first_of(edge.footprint.writes, interface_.carried(output)) !=
               edge.footprint.writes.end();
  };
  for (size_t process = 0; channel && process < environment_.size(); ++process) {
    const std::vector<model::Edge>& edges = interface_.model().processes[process].edges;
    if (environment_[process] && std::ranges::any_of(edges, sets_value)) return true;
  }
  return false;
}

std::optional<Zone> Stepper::WaitingPart(const State& state) {
  // Reset, the clock that tells the time measures the delay instead.
  probe_ = state;
  probe_.zone.Reset(stamps_.clock());
  if (!program_.Delay(probe_, &environment_).value_or(false)) return std::nullopt;
  if (probe_.zone.Upper(stamps_.clock()) <= Zone::Bound::Zero()) return std::nullopt;
  Zone waiting = state.zone;
  for (zone::Clock clock = 1; clock < stamps_.clock(); ++clock) {
    const Zone::Bound end = probe_.zone.Upper(clock);
    if (end.finite() && !waiting.Constrain(clock, 0, Zone::Bound::Less(end.value()))) return {};
  }
  return waiting;
}

// `in_passing` adds the states that the program must leave at once, but for committed ones.
WindowSet Stepper::Refusals(const States& states, const Action& input, bool in_passing) {
  const Assignments values = ValuesFromOutside(input, Rules::kProgram);
  const int channel = interface_.ChannelOf(input).value_or(0);
  ActionFilter filter = FilterFor(channel, Rules::kProgram, values);
  filter.keeps_source = true;
  WindowSet refusals;
  for (const State& state : states) {
    // Most states of statecharts lie inside a step, where they cannot wait.
    if (interface_.model().outline && IsCommitted(interface_.model(), state)) continue;
    std::vector<Zone> refusing = {state.zone};
    const auto subtract = [&](const Transition& /*transition*/, Successor& after) {
      if (!interface_.Carries(after.discrete, input)) return;
      zone::SubtractFromAll(program_.SourceZone(), refusing);
    };

    // Without its sender's updates an edge may prove invalid. That says nothing of the whole model.
    if (!program_.ForEachAction(state, filter, subtract).ok() || refusing.empty()) continue;
    const bool whole = in_passing && !IsCommitted(interface_.model(), state);
    const std::optional<Zone> waiting = whole ? state.zone : WaitingPart(state);
    for (Zone& zone : refusing) {
      if (!waiting || !zone.Intersect(*waiting)) continue;
      refusals.Add(stamps_.Of(zone, stamps_.spread(Direction::kInput)));
    }
  }
  return refusals;
}

bool Stepper::TakesAtOnce(const States& states, const Action& input, Duration stamp) {
  const auto is_now = [&](const EnabledAction& output) { return output.window.first <= stamp; };
  return std::ranges::none_of(EnabledOutputs(states), is_now) &&
         !Refusals(states, input, /*in_passing=*/true).Contains(stamp);
}

}  // namespace lockstep::online
