#include "tester/online/zones/monitor.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "tester/models/timed/model/outline.h"
#include "tester/online/zones/explain.h"
#include "tester/online/zones/untangle.h"
#include "vclock/base/random.h"

namespace lockstep::online {
namespace {

constexpr Duration kNanosecond(1);

// The usual look ahead, in model units.
constexpr int64_t kUsualSpan = int64_t{1} << 20;

// A look ahead may cost this many states, and so many more for each that it starts from.
constexpr size_t kBaseBudget = 128;
constexpr size_t kBudgetPerState = 16;

Duration UsualSpan(const Timing& timing) {
  const Duration longest = Stamps::Longest(timing.unit);
  return timing.UnitLength() > longest / kUsualSpan ? longest : timing.UnitLength() * kUsualSpan;
}

void Append(States from, States& to) { std::ranges::move(from, std::back_inserter(to)); }

// The ends get a quarter of the picks.
double PickIn(Interval range, Random& random) {
  constexpr int64_t kParts = int64_t{1} << 30;
  const int64_t part = std::clamp(random.Between(-kParts / 6, kParts * 7 / 6), int64_t{0}, kParts);
  return std::lerp(range.low, range.high, static_cast<double>(part) / kParts);
}

}  // namespace

Monitor::Monitor(const Interface& interface, const Partition& partition, const Timing& timing,
                 size_t max_states, Purpose purpose)
    : timing_(timing),
      has_environment_(partition.HasEnvironment()),
      stepper_(interface, partition, timing, max_states, std::move(purpose)),
      span_(UsualSpan(timing)),
      crossings_(timing) {
  LookAhead(stepper_.Initial(), Duration::zero());
}

void Monitor::LookAhead(const States& from, Duration stamp) {
  // The states go a nanosecond past the horizon, which tells it from a deadline.
  const auto explore = [&](std::optional<size_t> budget) {
    horizon_ = stamp + span_;
    return stepper_.Explore(from, horizon_ + kNanosecond, view_, budget);
  };
  const Duration shortest = std::min(timing_.UnitLength(), span_);
  size_t budget = kBaseBudget + (kBudgetPerState * from.size());
  std::optional<States> reached;
  while (span_ > shortest && !(reached = explore(budget))) {
    span_ = std::max(std::min(span_ / 32, UsualSpan(timing_)), shortest);
    budget *= 2;
  }
  if (!reached) reached = explore(std::nullopt);
  states_ = std::move(reached).value_or(States());
  if (stepper_.last_cost() * 2 < kBaseBudget + (kBudgetPerState * from.size())) {
    span_ = std::min(span_ * 2, Stamps::Longest(timing_.unit));
  }

  const Duration last = LastStamp(states_);
  deadline_ = last <= horizon_ ? std::optional(last) : std::nullopt;
  debtor_.reset();
  simulator_can_meet_.reset();
}

Duration Monitor::LastStamp(const States& states) const {
  Duration last{};
  for (const State& state : states) last = std::max(last, stepper_.stamps().Of(state.zone).last);
  return last;
}

// Whether only approximate states explain the trace and a silence up to `stamp`.
bool Monitor::RestsOnApproximation(Duration stamp) const {
  States exact = states_;
  if (std::erase_if(exact, std::mem_fn(&State::approximate)) == 0) return false;
  return exact.empty() || LastStamp(exact) < std::min(stamp, LastStamp(states_));
}

void Monitor::MoveTo(Duration stamp) {
  passed_an_output_ = passed_an_output_ || !stepper_.Outputs(states_).empty();
  LookAhead(stepper_.At(states_, stamp), stamp);
}

bool Monitor::ReachHorizon(Duration stamp) {
  while (!deadline_ && horizon_ < stamp) MoveTo(horizon_);
  return stamp <= deadline_.value_or(stamp);
}

bool Monitor::Wait(Duration stamp) {
  if (!ReachHorizon(stamp)) return false;
  silent_until_ = stamp;
  if (!deadline_ && stamp == horizon_) MoveTo(stamp);
  return true;
}

bool Monitor::Take(const Action& action, Duration stamp, Order order) {
  crossings_.Expire(stamp);
  const bool input = stepper_.interface().IsInput(action);
  States after = input ? States() : AfterCrossing(action, stamp);
  if (ReachHorizon(stamp)) {
    Append(stepper_.After(states_, action, stamp, View::kWhole), after);
  }
  if (after.empty()) return false;

  if (input) {
    inputs_in_doubt_ |= has_environment_ && std::ranges::all_of(after, &State::approximate);
    crossings_.NoteInput({action, stamp, std::move(states_)}, order);
  } else {
    crossings_.NoteOutput();
  }
  passed_an_output_ = false;
  LookAhead(after, stamp);
  return true;
}

States Monitor::AfterCrossing(const Action& output, Duration stamp) {
  const auto after = [&](const States& states, const Action& action, Duration time) {
    return stepper_.After(states, action, time, View::kWhole);
  };
  const auto until = [&](const States& states, Duration time) {
    return stepper_.Explore(states, time, View::kWhole).value_or(States());
  };
  return crossings_.Try(output, stamp, after, until);
}

bool Monitor::ProgramAllowedBeforeInput(const Action& output, Duration stamp) {
  return std::ranges::any_of(crossings_.inputs(), [&](const auto& input) {
    return !stepper_.After(input.before, output, stamp, View::kProgram).empty();
  });
}

Monitor::Debtor Monitor::debtor() {
  if (!deadline_) return Debtor::kNobody;
  if (debtor_) return *debtor_;
  const std::optional<States> alone =
      stepper_.Explore(stepper_.At(states_, *deadline_), *deadline_ + kNanosecond, View::kProgram);
  if (!alone || LastStamp(*alone) > *deadline_) return debtor_.emplace(Debtor::kEnvironment);
  const bool has_output = passed_an_output_ || !stepper_.Outputs(states_).empty();
  return debtor_.emplace(has_output ? Debtor::kProgram : Debtor::kModel);
}

bool Monitor::OthersOwe() {
  if (debtor() != Debtor::kEnvironment) return debtor() == Debtor::kProgram;
  if (!simulator_can_meet_) simulator_can_meet_ = SimulatorCanMeet(*deadline_);
  return *simulator_can_meet_;
}

// Whether a few events at the deadline, none of them the tester's, let time go on.
bool Monitor::SimulatorCanMeet(Duration deadline) {
  constexpr int kMostEvents = 6;
  constexpr size_t kMostStates = 2000;
  const Interface& interface = stepper_.interface();
  if (std::ranges::none_of(interface.declarations(), &ActionDeclaration::simulated)) return false;
  States states = stepper_.At(states_, deadline);
  for (int events = 0; events < kMostEvents && !states.empty(); ++events) {
    States after;
    std::vector<std::optional<int>> tried;
    for (const auto& [action, window] : stepper_.Openings(states, {})) {
      const std::optional<int> channel = interface.ChannelOf(action);
      if (interface.IsGivenByTester(action) || std::ranges::count(tried, channel) > 0) continue;
      tried.push_back(channel);
      Append(stepper_.After(states, action, std::min(window.last, deadline), View::kWhole), after);
    }
    states = stepper_.Explore(after, deadline + kNanosecond, View::kWhole, kMostStates)
                 .value_or(States());
    if (LastStamp(states) > deadline) return true;
  }
  return false;
}

void Monitor::DropEnvironment() {
  view_ = View::kProgram;
  MoveTo(deadline_.value_or(horizon_));
}

bool Monitor::PickAtItsTime(Event& input, Random& random) { return ReadClocks(input, &random); }

void Monitor::Refresh(Event& input) {
  if (!interface().read_clocks().empty() && ReachHorizon(input.time)) ReadClocks(input, nullptr);
}

// Each reading narrows the next. Without `random`, it is as near as can be to what it was.
bool Monitor::ReadClocks(Event& input, Random* random) {
  if (interface().read_clocks().empty()) return true;
  Action& action = input.action;
  input.envelopes.resize(action.signals.size(), {-HUGE_VAL, HUGE_VAL});
  const auto admits = [&](const Opening& opening) {
    return opening.window.Contains(input.time) && interface().Admits(opening.action, action);
  };

  // The program is told the clocks of the stamp itself, unless the input needs the tolerance.
  States states = stepper_.At(states_, input.time, {});
  if (std::ranges::none_of(stepper_.OpeningsLike(states, action), admits)) {
    states = stepper_.At(states_, input.time, stepper_.stamps().spread(Direction::kInput));
  }
  for (size_t i = 0; i < action.signals.size(); ++i) {
    if (interface().clocks(action)[i].reads == 0) continue;
    std::vector<Interval> ranges;
    for (const Opening& opening : stepper_.OpeningsLike(states, action)) {
      if (admits(opening)) ranges.push_back(opening.action.signals[i]);
    }
    if (ranges.empty()) return false;
    double wanted = action.signals[i].low;
    if (random != nullptr) wanted = PickIn(random->Pick(ranges), *random);
    input.envelopes[i] = std::ranges::min(ranges, {}, [&](Interval range) {
      return std::abs(wanted - std::clamp(wanted, range.low, range.high));
    });
    const double grain = interface().declarations()[action.declaration].bounds[i].grain;
    const double value = NearestOnGrain(wanted, input.envelopes[i], grain);
    action.signals[i] = {value, value};
    input.envelopes[i] = {std::min(input.envelopes[i].low, value),
                          std::max(input.envelopes[i].high, value)};
    states = stepper_.Reading(std::move(states), action, i);
  }
  return true;
}

bool Monitor::ProgramAllows(const Action& output, Duration stamp) {
  if (deadline_ && *deadline_ < stamp) return debtor() != Debtor::kProgram;
  const States now = stepper_.At(states_, stamp);
  if (!stepper_.EnvironmentSetsValues(output)) {
    return !stepper_.After(now, output, stamp, View::kProgram).empty();
  }
  // The values can be judged only where the environment receives.
  const Interface& interface = stepper_.interface();
  const auto on_channel = [&](const Opening& opening) {
    return interface.ChannelOf(opening.action) == interface.ChannelOf(output);
  };
  return std::ranges::any_of(stepper_.Outputs(now), on_channel) &&
         std::ranges::none_of(stepper_.Openings(now, {}), on_channel);
}

std::optional<Duration> Monitor::MissOf(const Action& output, Duration stamp) {
  return Miss(*this, output, stamp);
}

Fit Monitor::FitAt(const Action& action, Duration stamp) { return FitOf(*this, action, stamp); }

absl::StatusOr<std::vector<Action>> Monitor::OrderOf(const std::vector<Strand>& strands,
                                                     Duration stamp) {
  return Untangle(*this, strands, stamp);
}

// Why the states that were followed may not be the model's, as far as the verdict hangs on that.
std::string Monitor::DoubtAbout(const Result& result) const {
  if (result.verdict == Verdict::kPass &&
      RestsOnApproximation(std::max(result.time, silent_until_))) {
    return "the model's stopwatches had too many values to be followed exactly";
  }
  const model::Outline* outline = interface().model().outline.get();
  const bool is_breach = result.verdict == Verdict::kFail && result.cause != Cause::kFault;
  return is_breach && outline != nullptr ? outline->missing_action : "";
}

void Monitor::Complete(Duration since, Result& result) {
  if (const std::string doubt = DoubtAbout(result); !doubt.empty()) {
    result.verdict = Verdict::kInconclusive;
    result.cause = Cause::kDoubt;
    result.reason += ", but " + doubt;
  }
  if (status().ok()) return Explain(*this, timing_.unit, since, result);
  result.coverage = stepper_.CoverageOf({});
  result.locations.resize(model::ShownProcesses(interface().model()).size());
}

}  // namespace lockstep::online
