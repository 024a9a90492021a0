#include "tester/online/hybrid/stepper.h"

#include <algorithm>
#include <cmath>

namespace lockstep::hybrid {
namespace {

std::vector<bool> ObservableLabels(const online::Interface& interface) {
  std::vector<bool> observable(interface.model().channels.size());
  for (const int label : interface.channels()) observable[label] = true;
  return observable;
}

}  // namespace

Stepper::Stepper(const online::Timing& timing, const System& system,
                 const online::Interface& interface, size_t max_states, Values values,
                 InputEffect effect)
    : system_(system),
      interface_(interface),
      values_(values),
      effect_(effect),
      explorer_(system, ObservableLabels(interface), timing, max_states),
      readings_(interface, values == Values::kPicked && stamps().reach() == Duration::zero()) {
  for (const int label : interface.channels()) {
    const Action& action = interface.Blank(label);
    (interface.IsInput(action) ? input_labels_ : output_labels_).push_back(label);
    if (!interface.IsGivenByTester(action)) others_labels_.push_back(label);
  }
}

Moves Stepper::MovesAt(const States& states, const Action& action, Duration stamp, Rules rules) {
  Moves moves;
  for (Move& move : explorer_.MovesOn(states, LabelOf(action), rules)) {
    if (stamps().KeepAt(move.from.region, stamp, SpreadOf(action)))
      moves.push_back(std::move(move));
  }
  return moves;
}

std::vector<EnabledAction> Stepper::EnabledOn(const States& states, const std::vector<int>& labels,
                                              Rules rules) {
  std::vector<EnabledAction> enabled;
  for (const int label : labels) {
    for (const Move& move : explorer_.MovesOn(states, label, rules)) {
      const Window window = stamps().Of(move.from.region, SpreadOf(interface_.Blank(label)));
      if (window.empty()) continue;
      interface_.ForEachAction(label, {}, [&](Action action) {
        action.signals = readings_.Envelopes({&move, 1}, action);
        enabled.push_back({std::move(action), window});
      });
    }
  }
  return enabled;
}

// A signal without ends leaves its variable alone.
bool Stepper::SetVariables(const Action& input, State& state) {
  for (size_t signal = 0; signal < input.signals.size(); ++signal) {
    const auto [low, high] = input.signals[signal];
    if (!std::isfinite(low) || !std::isfinite(high)) continue;
    const size_t variable = readings_.VariableOf(input, signal);
    const Range told = Range::Between(Rational::OfDecimal(low), Rational::OfDecimal(high));
    std::vector<bool> freed(system_.network.width());
    freed[variable] = true;
    if (!MayFixTrueTimes(input) && !state.region.Keep(variable, told)) return false;
    if (!state.region.Jump({}, freed) || !state.region.Keep(variable, told)) return false;
  }
  return state.region.Keep(explorer_.dynamics().ModeOf(state.locations, Rules::kWhole).invariant);
}

States Stepper::After(const States& states, const Action& action, Duration stamp, Rules rules) {
  if (effect_ == InputEffect::kSet && interface_.IsInput(action)) {
    States set;
    for (State& state : explorer_.At(states, stamp, SpreadOf(action))) {
      if (SetVariables(action, state)) set.push_back(std::move(state));
    }
    return Explorer::After(MovesAt(set, action, stamp, rules));
  }
  Moves moves = MovesAt(states, action, stamp, rules);
  readings_.Keep(moves, action);
  return Explorer::After(std::move(moves));
}

online::SignalMatch Stepper::MatchSignals(const States& states, const Action& action,
                                          Duration stamp) {
  const Moves moves = MovesAt(states, action, stamp, Rules::kWhole);
  if (moves.empty()) return {};
  return {readings_.Envelopes(moves, action), true};
}

std::vector<EnabledAction> Stepper::EnabledOutputs(const States& states) {
  States clean;
  std::ranges::copy_if(states, std::back_inserter(clean), IsClean);
  return EnabledOn(clean.empty() ? states : clean, output_labels_, Rules::kProgram);
}

// Values that are still to be picked are checked when they are.
online::WindowSet Stepper::Refusals(const States& states, const Action& input) {
  online::WindowSet refusals;
  const auto open = [](online::Interval signal) { return signal.low != signal.high; };
  if (std::ranges::any_of(input.signals, open)) return refusals;
  const Stamps::Spread spread = SpreadOf(input);
  for (const State& state : states) {
    for (const Rows& piece : explorer_.dynamics().Refusing(state.locations, LabelOf(input))) {
      Region region = state.region;
      if (!region.Keep(piece) || !readings_.Keep(region, input)) continue;
      const Range times = stamps().TimesOf(region);
      Window window = stamps().Inside(times, spread);
      if (times.low == stamps().TimesOf(state.region).low) {
        window.first = stamps().Of(times, spread).first;
      }
      refusals.Add(window);
    }
  }
  return refusals;
}

bool Stepper::EnvironmentMayHurry(const States& states) const {
  for (size_t instance = 0; instance < system_.environment.size(); ++instance) {
    const auto limits = [&](const State& state) {
      const std::vector<Location>& locations = system_.network.instances[instance].locations;
      return !locations[state.locations[instance]].invariant.empty();
    };
    if (system_.environment[instance] && std::ranges::any_of(states, limits)) return true;
  }
  return false;
}

// Where its label is possible, an output has wrong values rather than a wrong time.
std::vector<Window> Stepper::MissedWindows(const States& states, const Action& output,
                                           Duration stamp) {
  std::vector<Window> windows;
  if (!MovesAt(states, output, stamp, Rules::kProgram).empty()) return windows;
  Moves moves = explorer_.MovesOn(states, LabelOf(output), Rules::kProgram);
  readings_.Keep(moves, output);
  for (const Move& move : moves) {
    const Window window = stamps().Of(move.from.region, SpreadOf(output));
    if (!window.empty()) windows.push_back(window);
  }
  return windows;
}

}  // namespace lockstep::hybrid
