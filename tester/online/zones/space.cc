#include "tester/online/zones/space.h"

#include <algorithm>
#include <cmath>
#include <functional>

namespace lockstep::online {
namespace {

// The usual look ahead, in model units.
constexpr int64_t kUsualSpan = int64_t{1} << 20;

// A look ahead may cost this many states, and so many more for each that it starts from.
constexpr size_t kBaseBudget = 128;
constexpr size_t kBudgetPerState = 16;

// The ends get a quarter of the picks.
double PickIn(Interval range, Random& random) {
  constexpr int64_t kParts = int64_t{1} << 30;
  const int64_t part = std::clamp(random.Between(-kParts / 6, kParts * 7 / 6), int64_t{0}, kParts);
  return std::lerp(range.low, range.high, static_cast<double>(part) / kParts);
}

}  // namespace

template class TrackerOver<ZoneSpace>;

Duration ZoneSpace::UsualSpan() const {
  const Duration longest = LongestTime(timing().unit);
  return timing().UnitLength() > longest / kUsualSpan ? longest
                                                      : timing().UnitLength() * kUsualSpan;
}

States ZoneSpace::AcceptSilence(const Ahead& ahead, Duration stamp) {
  passed_an_output_ = passed_an_output_ || !EnabledOutputs(ahead.states).empty();
  return At(ahead.states, stamp);
}

States ZoneSpace::AcceptEvent(Ahead& ahead, const Action& action, Duration /*stamp*/,
                              States after) {
  ahead.inputs_are_in_doubt |= has_environment() && interface().IsInput(action) &&
                               std::ranges::all_of(after, &State::approximate);
  passed_an_output_ = false;
  return after;
}

Duration ZoneSpace::LookAhead(const States& from, Duration stamp, Ahead& ahead) {
  const auto explore = [&](std::optional<size_t> budget) {
    return Explore(from, stamp + span_ + kNanosecond, ahead.rules, budget);
  };
  const Duration shortest = std::min(timing().UnitLength(), span_);
  const size_t usual_budget = kBaseBudget + (kBudgetPerState * from.size());
  std::optional<States> reached;
  for (size_t budget = usual_budget; span_ > shortest && !(reached = explore(budget));
       budget *= 2) {
    span_ = std::max(std::min(span_ / 32, UsualSpan()), shortest);
  }
  if (!reached) reached = explore(std::nullopt);
  ahead.states = std::move(reached).value_or(States());
  const Duration horizon = stamp + span_;
  if (last_cost() * 2 < usual_budget) span_ = std::min(span_ * 2, LongestTime(timing().unit));
  return horizon;
}

DeadlineOwner ZoneSpace::OwnerOf(const Ahead& ahead) {
  const Duration deadline = *ahead.deadline;
  const std::optional<States> alone =
      Explore(At(ahead.states, deadline), deadline + kNanosecond, Rules::kProgram);
  if (!alone || LastStamp(*this, *alone) > deadline) return DeadlineOwner::kEnvironment;
  const bool has_output = passed_an_output_ || !EnabledOutputs(ahead.states).empty();
  return has_output ? DeadlineOwner::kProgram : DeadlineOwner::kModel;
}

// Whether a few events at the deadline, none of them the tester's, let time go on.
bool ZoneSpace::SimulatorCanMeet(const Ahead& ahead) {
  constexpr int kMostEvents = 6;
  constexpr size_t kMostStates = 2000;
  if (std::ranges::none_of(interface().declarations(), &ActionDeclaration::simulated)) return false;
  const Duration deadline = *ahead.deadline;
  States states = At(ahead.states, deadline);
  for (int events = 0; events < kMostEvents && !states.empty(); ++events) {
    States after;
    std::vector<std::optional<int>> tried;
    for (const auto& [action, window] : Enabled(states, {})) {
      const std::optional<int> channel = interface().ChannelOf(action);
      if (interface().IsGivenByTester(action) || std::ranges::count(tried, channel) > 0) continue;
      tried.push_back(channel);
      Extend(after, After(states, action, std::min(window.last, deadline), Rules::kWhole));
    }
    states = Explore(after, deadline + kNanosecond, Rules::kWhole, kMostStates).value_or(States());
    if (LastStamp(*this, states) > deadline) return true;
  }
  return false;
}

// Each reading narrows the next. Without `random`, it is as near as can be to what it was.
bool ZoneSpace::PickSignals(const States& from, Event& input, Random* random) {
  if (interface().read_clocks().empty()) return true;
  Action& action = input.action;
  input.envelopes.resize(action.signals.size(), {-HUGE_VAL, HUGE_VAL});
  const auto admits = [&](const EnabledAction& choice) {
    return choice.window.Contains(input.time) && interface().Admits(choice.action, action);
  };

  // The program is told the clocks of the stamp itself, unless the input needs the tolerance.
  States states = At(from, input.time, {});
  if (std::ranges::none_of(EnabledLike(states, action), admits)) {
    states = At(from, input.time, stamps().spread(Direction::kInput));
  }
  for (size_t i = 0; i < action.signals.size(); ++i) {
    if (interface().bounds(action)[i].reads == 0) continue;
    std::vector<Interval> ranges;
    for (const EnabledAction& choice : EnabledLike(states, action)) {
      if (admits(choice)) ranges.push_back(choice.action.signals[i]);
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
    states = Reading(std::move(states), action, i);
  }
  return true;
}

SignalMatch ZoneSpace::MatchSignals(const States& states, const Action& action, Duration stamp) {
  SignalMatch match;
  const bool reads = !interface().read_clocks().empty();
  const States now = reads ? At(states, stamp) : States();
  for (const auto& [offered, window] : EnabledLike(reads ? now : states, action)) {
    if (offered.declaration != action.declaration || offered.values != action.values) continue;
    if (!window.Contains(stamp)) continue;
    if (match.envelopes.empty()) match.envelopes = offered.signals;
    bool inside = true;
    for (size_t i = 0; i < action.signals.size(); ++i) {
      const auto [low, high] = offered.signals[i];
      match.envelopes[i] = {std::min(match.envelopes[i].low, low),
                            std::max(match.envelopes[i].high, high)};
      if (interface().bounds(action)[i].reads != 0) continue;  // It is not rounded out.
      inside = inside && low <= action.signals[i].low && action.signals[i].high <= high;
    }
    match.inside = match.inside || inside;
  }
  return match;
}

bool ZoneSpace::ProgramAllows(const States& states, const Action& output, Duration stamp) {
  const States now = At(states, stamp);
  if (!EnvironmentSetsValues(output)) return !After(now, output, stamp, Rules::kProgram).empty();

  // The values can be judged only where the environment receives.
  const auto on_channel = [&](const EnabledAction& one) {
    return interface().ChannelOf(one.action) == interface().ChannelOf(output);
  };
  return std::ranges::any_of(EnabledOutputs(now), on_channel) &&
         std::ranges::none_of(Enabled(now, {}), on_channel);
}

std::vector<Window> ZoneSpace::MissedWindows(const States& states, const Action& output,
                                             Duration /*stamp*/) {
  std::vector<Window> windows;
  for (const auto& [action, window] : EnabledOutputs(Reading(states, output))) {
    if (interface().Admits(action, output)) windows.push_back(window);
  }
  return windows;
}

// Whether only approximate states explain the trace and a silence up to `stamp`.
bool ZoneSpace::RestsOnApproximation(const States& states, Duration stamp) const {
  States exact = states;
  if (std::erase_if(exact, std::mem_fn(&State::approximate)) == 0) return false;
  return exact.empty() || LastStamp(*this, exact) < std::min(stamp, LastStamp(*this, states));
}

void ZoneSpace::Conclude(const Ahead& ahead, States& last, Result& result) const {
  const model::Outline* outline = interface().model().outline.get();
  if (result.verdict == Verdict::kPass &&
      RestsOnApproximation(ahead.states, std::max(result.time, ahead.silent_until))) {
    Withdraw(result, Cause::kDoubt,
             "the model's stopwatches had too many values to be followed exactly");
  } else if (BreaksTheModel(result) && outline != nullptr && !outline->missing_action.empty()) {
    Withdraw(result, Cause::kDoubt, outline->missing_action);
  }

  // States that the model only passes through are left out.
  StateSet distinct;
  for (State& state : last) distinct.Add(std::move(state));
  last = distinct.Take();
  const auto passing = [&](const State& state) { return IsCommitted(interface().model(), state); };
  if (!std::ranges::all_of(last, passing)) std::erase_if(last, passing);
}

}  // namespace lockstep::online
