#include "tester/online/monitor.h"

#include <algorithm>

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

}  // namespace

Monitor::Monitor(const Interface& interface, const Partition& partition, const Timing& timing,
                 size_t max_states)
    : timing_(timing),
      stepper_(interface, partition, timing, max_states),
      span_(UsualSpan(timing)) {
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
}

Duration Monitor::LastStamp(const States& states) const {
  Duration last{};
  for (const State& state : states) last = std::max(last, stepper_.stamps().Of(state.zone).last);
  return last;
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
  if (!deadline_ && stamp == horizon_) MoveTo(stamp);
  return true;
}

bool Monitor::Take(const Action& action, Duration stamp, Order order) {
  const Duration overlap =
      timing_.events_may_cross
          ? (2 * timing_.tolerance) + timing_.input_transit.most + timing_.output_transit.most
          : Duration::zero();
  while (!recent_inputs_.empty() && recent_inputs_.front().stamp + overlap < stamp) {
    recent_inputs_.pop_front();
  }
  const bool input = stepper_.interface().IsInput(action);
  std::vector<States> befores;
  States after = input ? States() : AfterCrossing(action, stamp, befores);
  if (ReachHorizon(stamp)) {
    Append(stepper_.After(states_, action, stamp, View::kWhole), after);
  }
  if (after.empty()) return false;

  for (size_t i = 0; i < befores.size(); ++i) recent_inputs_[i].before = std::move(befores[i]);
  const bool tied = timing_.ties_may_cross && order == Order::kInputFirst;
  if (input && (timing_.events_may_cross || tied)) {
    recent_inputs_.push_back({action, stamp, std::move(states_)});
  } else if (input) {
    recent_inputs_.clear();
  }
  passed_an_output_ = false;
  LookAhead(after, stamp);
  return true;
}

// Puts the output before each recent input in turn. `befores` gets the states before each of them
// with the output in their past, so that a second output can cross the same input.
States Monitor::AfterCrossing(const Action& output, Duration stamp, std::vector<States>& befores) {
  States crossed;
  for (const RecentInput& input : recent_inputs_) {
    Append(stepper_.After(input.before, output, stamp, View::kWhole), crossed);
    befores.push_back(stepper_.Explore(crossed, input.stamp, View::kWhole).value_or(States()));
    crossed = stepper_.After(befores.back(), input.action, input.stamp, View::kWhole);
  }
  return crossed;
}

bool Monitor::ProgramAllowedBeforeInput(const Action& output, Duration stamp) {
  return std::ranges::any_of(recent_inputs_, [&](const RecentInput& input) {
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

void Monitor::DropEnvironment() {
  view_ = View::kProgram;
  MoveTo(deadline_.value_or(horizon_));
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

}  // namespace lockstep::online
