#include "tester/online/stepper.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_cat.h"

namespace lockstep::online {
namespace {

using semantics::Assignment;
using semantics::ChannelRole;
using semantics::Request;
using semantics::Transition;
using Zone = Stamps::Zone;

constexpr size_t kMaxStates = 100'000;
constexpr size_t kMaxZonesOfOneState = 5'000;

semantics::Options OptionsFor(const Interface& interface, TimeUnit unit, bool open) {
  semantics::Options options = {.observer_clocks = 1, .ticks_per_unit = unit.nanoseconds};
  options.roles.resize(interface.model().channels.size(), ChannelRole::kHidden);
  for (const int channel : interface.channels()) {
    const bool input = interface.DirectionOf(channel) == Direction::kInput;
    const ChannelRole open_role = input ? ChannelRole::kOpenInput : ChannelRole::kOpenOutput;
    options.roles[channel] = open ? open_role : ChannelRole::kObservable;
  }
  return options;
}

std::vector<int> UnwrittenInputVariables(const Interface& interface) {
  std::set<int> variables;
  for (const int channel : interface.channels()) {
    if (interface.DirectionOf(channel) != Direction::kInput) continue;
    const std::vector<int>& carried = interface.variables(interface.Blank(channel));
    variables.insert(carried.begin(), carried.end());
  }
  variables.erase(Interface::kIndex);
  for (const model::Process& process : interface.model().processes) {
    for (const model::Edge& edge : process.edges) {
      for (const int channel : edge.channels) {
        if (interface.DirectionOf(channel) != Direction::kInput) continue;
        for (const int carried : interface.variables(interface.Blank(channel))) {
          if (std::ranges::binary_search(edge.footprint.writes, carried)) variables.erase(carried);
        }
      }
    }
  }
  return {variables.begin(), variables.end()};
}

}  // namespace

Stepper::Stepper(const Interface& interface, const Partition& partition, TimeUnit unit,
                 Duration tolerance)
    : interface_(interface),
      environment_(partition.environment),
      whole_(interface.model(), OptionsFor(interface, unit, !partition.HasEnvironment())),
      program_(interface.model(), OptionsFor(interface, unit, true)),
      stamps_(whole_.ObserverClock(0), unit, tolerance) {
  if (!partition.HasEnvironment()) free_variables_ = UnwrittenInputVariables(interface);
}

States Stepper::Initial() {
  absl::StatusOr<State> initial = whole_.Initial();
  status_.Update(initial.status());
  if (!initial.ok()) return {};
  return {*std::move(initial)};
}

States Stepper::At(const States& states, Duration stamp) const {
  States kept;
  for (const State& state : states) {
    if (!stamps_.Of(state.zone).Contains(stamp)) continue;
    if (!stamps_.KeepAt(kept.emplace_back(state).zone, stamp)) kept.pop_back();
  }
  return kept;
}

std::optional<States> Stepper::Explore(const States& from, Duration until, View view,
                                       std::optional<size_t> budget) {
  Semantics& semantics = SemanticsOf(view);
  const Request internal = {.kind = Request::Kind::kInternal,
                            .relaxed = view == View::kProgram ? &environment_ : nullptr};
  const auto wait_in = [&](State&& state) {
    semantics.Normalize(state);
    const absl::StatusOr<bool> valid = semantics.Delay(state, internal.relaxed);
    status_.Update(valid.status());
    if (valid.value_or(false) && stamps_.KeepUntil(state.zone, until)) {
      reached_.Add(std::move(state));
    }
  };
  const auto step = [&](const Transition&, State& after) { wait_in(std::move(after)); };
  for (State state : from) wait_in(std::move(state));

  // A committed environment cannot keep a real program from its internal steps.
  const Request inside_program = {
      .kind = Request::Kind::kInternal, .relaxed = &environment_, .frozen = &environment_};
  const size_t limit = std::min(budget.value_or(kMaxStates), kMaxStates);
  bool too_many = false;
  for (const State* next = reached_.Next(); next && status_.ok(); next = reached_.Next()) {
    too_many = reached_.added() > limit || reached_.most_zones() > kMaxZonesOfOneState;
    if (too_many) break;
    current_ = *next;
    status_.Update(semantics.ForEachAction(current_, internal, step));
    if (view == View::kWhole && IsCommitted(interface_.model(), current_, &environment_)) {
      status_.Update(semantics.ForEachAction(current_, inside_program, step));
    }
  }
  last_cost_ = reached_.added();
  States reached = reached_.Take();
  if (!too_many) return reached;
  if (!budget) {
    status_.Update(absl::ResourceExhaustedError(absl::StrCat(
        "the model can be in more states than the tester follows (", kMaxStates, ", or ",
        kMaxZonesOfOneState, " that differ only in clocks); they differ most in ",
        DescribeVariety(interface_.model(), reached))));
  }
  return std::nullopt;
}

Request Stepper::RequestFor(int channel, View view) const {
  const semantics::ProcessSet* left_out = view == View::kProgram ? &environment_ : nullptr;
  return {
      .kind = Request::Kind::kChannel, .channel = channel, .relaxed = left_out, .frozen = left_out};
}

Stepper::Assignments Stepper::ValuesFromOutside(const Action& action, View view) const {
  Assignments values;
  if (!interface_.IsInput(action)) return values;
  for (size_t i = 0; i < action.values.size(); ++i) {
    const int variable = interface_.variables(action)[i];
    if (variable == Interface::kIndex) continue;
    const bool outside = std::ranges::binary_search(free_variables_, variable) ||
                         (view == View::kProgram && std::ranges::count(environment_, true) > 0);
    if (outside && interface_.model().variables[variable].range.Contains(action.values[i])) {
      values.push_back({variable, static_cast<int32_t>(action.values[i])});
    }
  }
  return values;
}

States Stepper::After(const States& states, const Action& action, Duration stamp, View view) {
  States successors;
  const std::optional<int> channel = interface_.ChannelOf(action);
  if (!channel) return successors;
  const Assignments values = ValuesFromOutside(action, view);
  Request request = RequestFor(*channel, view);
  request.values = values;
  for (const State& state : states) {
    if (!stamps_.Of(state.zone).Contains(stamp)) continue;
    current_ = state;
    if (!stamps_.KeepAt(current_.zone, stamp)) continue;
    status_.Update(
        SemanticsOf(view).ForEachAction(current_, request, [&](const Transition&, State& after) {
          if (interface_.Carries(after.discrete, action)) successors.push_back(std::move(after));
        }));
  }
  return successors;
}

void Stepper::AddOpenings(const States& states, const Request& request, View view,
                          std::vector<Opening>& openings) {
  const auto add = [&](const Transition& transition, State& after) {
    const Window window = stamps_.Of(after.zone);
    if (window.empty()) return;
    interface_.ForEachAction(transition.channel, after.discrete,
                             [&](const Action& action) { openings.push_back({action, window}); });
  };
  for (const State& state : states) {
    status_.Update(SemanticsOf(view).ForEachAction(state, request, add));
  }
}

std::vector<Opening> Stepper::Openings(const States& states, std::span<const Assignment> chosen) {
  std::vector<Opening> openings;
  if (chosen.empty()) {
    AddOpenings(states, {.kind = Request::Kind::kObservable}, View::kWhole, openings);
    return openings;
  }
  for (const int channel : interface_.channels()) {
    const std::vector<int>& carried = interface_.variables(interface_.Blank(channel));
    Assignments values;
    std::ranges::copy_if(chosen, std::back_inserter(values), [&](const Assignment& value) {
      return std::ranges::count(carried, value.variable) > 0;
    });
    Request request = RequestFor(channel, View::kWhole);
    request.values = values;
    AddOpenings(states, request, View::kWhole, openings);
  }
  return openings;
}

std::vector<Opening> Stepper::Outputs(const States& states) {
  std::vector<Opening> openings;
  for (const int channel : interface_.channels()) {
    if (interface_.DirectionOf(channel) != Direction::kOutput) continue;
    const size_t before = openings.size();
    if (EnvironmentSetsValues(interface_.Blank(channel))) {
      AddOpenings(states, RequestFor(channel, View::kWhole), View::kWhole, openings);
    }
    if (openings.size() > before) continue;
    AddOpenings(states, RequestFor(channel, View::kProgram), View::kProgram, openings);
  }
  return openings;
}

bool Stepper::EnvironmentSetsValues(const Action& output) const {
  const std::optional<int> channel = interface_.ChannelOf(output);
  const auto sets_value = [&](const model::Edge& edge) {
    return std::ranges::binary_search(edge.channels, *channel) &&
           std::ranges::find_first_of(edge.footprint.writes, interface_.variables(output)) !=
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

WindowSet Stepper::Refusals(const States& states, const Action& input) {
  const Assignments values = ValuesFromOutside(input, View::kProgram);
  Request request = RequestFor(interface_.ChannelOf(input).value_or(0), View::kProgram);
  request.values = values;
  WindowSet refusals;
  std::vector<bool> carries;
  for (const State& state : states) {
    // Without its sender's updates an edge may prove invalid. That says nothing of the whole model.
    const auto enabled = program_.EnabledZones(state, request);
    if (!enabled.ok()) continue;
    carries.assign(input.values.empty() ? enabled->size() : 0, true);
    if (!input.values.empty()) {
      status_.Update(program_.ForEachAction(state, request, [&](const Transition&, State& after) {
        carries.push_back(interface_.Carries(after.discrete, input));
      }));
    }
    std::vector<Zone> refusing = {state.zone};
    for (size_t i = 0; i < carries.size() && !refusing.empty(); ++i) {
      if (carries[i]) zone::SubtractFromAll((*enabled)[i], refusing);
    }
    if (refusing.empty()) continue;
    const std::optional<Zone> waiting = WaitingPart(state);
    for (Zone& zone : refusing) {
      if (waiting && zone.Intersect(*waiting)) refusals.Add(stamps_.Of(zone));
    }
  }
  return refusals;
}

}  // namespace lockstep::online
