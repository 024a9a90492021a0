#include "tester/online/hybrid/stepper.h"

#include <algorithm>
#include <cmath>

#include "vclock/base/containers.h"

namespace lockstep::hybrid {

Stepper::Stepper(const Options& options)
    : options_(options),
      explorer_(options.split, interface(), timing(), options.max_states),
      readings_(interface(),
                options.values == Values::kPicked && stamps().reach() == Duration::zero()) {
  for (const int label : interface().channels()) {
    const Action& action = interface().Blank(label);
    (interface().IsInput(action) ? input_labels_ : output_labels_).push_back(label);
    if (!interface().IsGivenByTester(action)) others_labels_.push_back(label);
  }
}

Firings Stepper::FiringsAt(const States& states, const Action& action, Duration stamp,
                           Rules rules) {
  return stamps().At(explorer_.FiringsOn(states, LabelOf(action), rules), stamp, SpreadOf(action));
}

std::vector<EnabledAction> Stepper::EnabledOn(const States& states, const std::vector<int>& labels,
                                              Rules rules) {
  std::vector<EnabledAction> enabled;
  for (const int label : labels) {
    for (const Firing& firing : explorer_.FiringsOn(states, label, rules)) {
      const Window window = stamps().Of(firing.region, SpreadOf(interface().Blank(label)));
      if (window.empty()) continue;
      interface().ForEachAction(label, {}, [&](Action action) {
        action.signals = readings_.Envelopes({&firing, 1}, action);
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
    std::vector<bool> freed(network_.width());
    freed[variable] = true;
    if (!MayFixTrueTimes(input) && !state.region.Keep(variable, told)) return false;
    if (!state.region.Jump({}, freed) || !state.region.Keep(variable, told)) return false;
  }
  return state.region.Keep(explorer_.dynamics().ModeOf(state.locations, Rules::kWhole).invariant);
}

States Stepper::After(const States& states, const Action& action, Duration stamp, Rules rules) {
  if (options_.effect == InputEffect::kSet && interface().IsInput(action)) {
    States set = stamps().At(states, stamp, SpreadOf(action));
    KeepIf(set, [&](State& state) { return SetVariables(action, state); });
    return Explorer::After(FiringsAt(set, action, stamp, rules));
  }
  return Explorer::After(readings_.Kept(FiringsAt(states, action, stamp, rules), action));
}

online::SignalMatch Stepper::MatchSignals(const States& states, const Action& action,
                                          Duration stamp) {
  const Firings firings = FiringsAt(states, action, stamp, Rules::kWhole);
  if (firings.empty()) return {};
  return {readings_.Envelopes(firings, action), true};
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
  const Window spread = SpreadOf(input);
  for (const State& state : states) {
    for (const Rows& piece : explorer_.dynamics().Refusing(state.locations, LabelOf(input))) {
      Region region = state.region;
      if (!region.Keep(piece) || !readings_.Keep(region, input)) continue;
      const Range times = stamps().TimesOf(region);
      Window window = stamps().Of(times, spread, /*outward=*/false);
      if (times.low == stamps().TimesOf(state.region).low) {
        window.first = stamps().Of(times, spread).first;
      }
      refusals.Add(window);
    }
  }
  return refusals;
}

bool Stepper::EnvironmentMayHurry(const States& states) const {
  for (size_t instance = 0; instance < options_.split.environment.size(); ++instance) {
    const auto limits = [&](const State& state) {
      const std::vector<Location>& locations = network_.instances[instance].locations;
      return !locations[state.locations[instance]].invariant.empty();
    };
    if (options_.split.environment[instance] && std::ranges::any_of(states, limits)) return true;
  }
  return false;
}

// Where its label is possible, an output has wrong values rather than a wrong time.
std::vector<Window> Stepper::MissedWindows(const States& states, const Action& output,
                                           Duration stamp) {
  std::vector<Window> windows;
  if (!FiringsAt(states, output, stamp, Rules::kProgram).empty()) return windows;
  Firings firings = explorer_.FiringsOn(states, LabelOf(output), Rules::kProgram);
  for (const Firing& firing : readings_.Kept(std::move(firings), output)) {
    const Window window = stamps().Of(firing.region, SpreadOf(output));
    if (!window.empty()) windows.push_back(window);
  }
  return windows;
}

}  // namespace lockstep::hybrid
