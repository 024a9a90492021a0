#include "tester/adapter/fmi/couplings.h"

#include <cmath>
#include <numeric>

#include "absl/strings/str_cat.h"
#include "tester/adapter/codec/scaling.h"

namespace lockstep::fmi {

Couplings::Couplings(const spec::Spec& spec, const std::vector<Stepping>& steppings)
    : spec(spec),
      steppings(steppings),
      all(spec.cosimulation->couplings),
      unread(steppings.size()) {
  all.resize(spec.actions.size());  // The model may have added some.
  for (const Stepping& one : steppings) {
    samplers.push_back({.grain = one.grain, .period = one.resolution});
  }
  std::set<std::optional<size_t>> origins;  // Of outputs: an FMU, or nothing for the program.
  bool watches_outputs = false;
  for (int i = 0; i < std::ssize(all); ++i) {
    const spec::Coupling& coupling = all[i];
    for (const spec::Transfer& set : coupling.sets) samplers[set.variable.fmu].inputs.push_back(i);
    has_watches = has_watches || IsWatch(coupling);
    if (spec.actions[i].direction != online::Direction::kOutput) continue;
    origins.insert(coupling.trigger ? std::optional(coupling.trigger->variable.fmu) : std::nullopt);
    fmus_give_outputs = fmus_give_outputs || coupling.trigger.has_value();
    watches_outputs = watches_outputs || IsWatch(coupling);
  }
  order_is_at_stake = watches_outputs && origins.size() > 1;
}

absl::Status Couplings::Admit(const online::Event& input) {
  const spec::Coupling& coupling = all[input.action.declaration];
  if (coupling.trigger) return absl::FailedPreconditionError("only its FMU can raise that input");
  for (const spec::Transfer& set : coupling.sets) {
    const size_t fmu = set.variable.fmu;
    if (input.time >= unread[fmu].until) unread[fmu].names.clear();
    unread[fmu].until = samplers[fmu].HasReadBy(input.time);
    if (unread[fmu].names.insert(set.variable.name).second) continue;
    return absl::FailedPreconditionError(absl::StrCat(
        "the FMU ", spec.cosimulation->fmus[fmu].name, " has not yet seen the last value of ",
        set.variable.name, ", and the model of the environment cannot wait for that"));
  }
  return absl::OkStatus();
}

void Couplings::AddSettings(const online::Action& action, Duration now,
                            std::vector<Setting>& to) const {
  const auto declaration = static_cast<size_t>(action.declaration);
  const std::vector<spec::Transfer>& sets = all[declaration].sets;
  for (size_t i = 0; i < sets.size(); ++i) {
    const spec::Transfer& set = sets[i];
    double value = set.constant;
    if (set.carried && *set.carried < action.values.size()) {
      value = static_cast<double>(action.values[*set.carried]);
    } else if (set.carried) {
      const size_t signal = *set.carried - action.values.size();
      value = adapter::WithoutNoise(
          std::midpoint(action.signals[signal].low, action.signals[signal].high) /
          spec.wordings[declaration].scalings[signal].scale);
    }
    to.push_back({now, declaration, i, value * set.times / set.over});
  }
}

absl::StatusOr<online::Action> Couplings::ActionOf(const Raised& raised) const {
  constexpr double kLargestValue = 1e18;
  online::Action action = {static_cast<int>(raised.action)};
  const size_t values = spec.actions[raised.action].values.size();
  for (size_t i = 0; i < raised.readings.size(); ++i) {
    const spec::Transfer& get = all[raised.action].gets[i];
    const double reading = raised.readings[i] * get.times / get.over;
    if (std::abs(reading) > kLargestValue) {
      return absl::OutOfRangeError(absl::StrCat("gave \"", raised.readings[i], "\" for ",
                                                get.variable.name, ", which no model can hold"));
    }
    if (i < values) {
      action.values.push_back(std::llround(reading));
    } else {
      action.signals.push_back(
          adapter::FromWire(reading, spec.wordings[raised.action].scalings[i - values]));
    }
  }
  return action;
}

}  // namespace lockstep::fmi
