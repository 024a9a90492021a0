#include "tester/online/inputs/offers.h"

#include <algorithm>

#include "absl/container/inlined_vector.h"

namespace lockstep::online {
namespace {

// A window of stamps reaches a tolerance beyond the true one, because of the event that it is
// measured from, and another because of its own. The two true times may be off by as much again.
constexpr int kTolerancesOfMargin = 4;

// The ends get more than their share.
int64_t PickBetween(Random& random, int64_t lower, int64_t upper) {
  const int64_t value = random.Between(lower, upper);
  if (!random.OneIn(4)) return value;
  return random.OneIn(2) ? lower : upper;
}

}  // namespace

std::optional<Offer> Offers::Choose(Window range, std::optional<int> favourite,
                                    std::optional<Action>& withheld) {
  enabled_ = tracker_.Enabled(ChooseFreeValues());
  std::vector<const Action*> untried;
  for (const EnabledAction& choice : enabled_) {
    if (interface_.IsGivenByTester(choice.action) && !choice.window.Within(range).empty()) {
      untried.push_back(&choice.action);
    }
  }
  while (!untried.empty()) {
    const Action& chosen = ChooseAction(untried, favourite);
    Offer offer = Prepare(chosen, range);
    if (offer.times.empty() && pace_.risky_inputs) FindTimes(offer, range, true);
    if (!offer.times.empty()) return offer;
    if (!offer.refusals.empty()) withheld = offer.input;
    std::erase_if(untried, [&](const Action* input) { return *input == chosen; });
  }
  return std::nullopt;
}

Offer Offers::For(const Action& input, Window range, std::vector<EnabledAction> enabled) {
  enabled_ = std::move(enabled);
  return Prepare(input, range);
}

bool Offers::OutlastsTheView(const Offer& offer, Window range) {
  const std::optional<Duration> deadline = tracker_.deadline();
  if (!deadline) return offer.closes > range.last;
  return offer.closes + timing_.Skew() + Duration(1) >= *deadline && tracker_.OthersOwe();
}

std::vector<semantics::Assignment> Offers::ChooseFreeValues() {
  std::vector<semantics::Assignment> values;
  for (const int variable : tracker_.free_variables()) {
    const auto [lower, upper] = interface_.model().variables[variable].range;
    int64_t value = PickBetween(random_, lower, upper);
    for (int i = 0; i < std::ssize(interface_.declarations()); ++i) {
      for (const Interface::Bounds& signal : interface_.bounds({i})) {
        if (variable == signal.low) value = lower;
        if (variable == signal.high) value = upper;
      }
    }
    values.push_back({variable, static_cast<int32_t>(value)});
  }
  return values;
}

const Action& Offers::ChooseAction(std::vector<const Action*>& candidates,
                                   std::optional<int> favourite) {
  absl::InlinedVector<int, 8> declarations;
  for (const Action* input : candidates) {
    if (std::ranges::count(declarations, input->declaration) > 0) continue;
    declarations.push_back(input->declaration);
  }
  int declaration = random_.Pick(declarations);
  if (favourite && std::ranges::count(declarations, *favourite) > 0) declaration = *favourite;
  const auto others = std::ranges::stable_partition(
      candidates, [&](const Action* input) { return input->declaration == declaration; });
  return *candidates[random_.Below(candidates.size() - others.size())];
}

Offer Offers::Prepare(const Action& input, Window range) {
  Offer offer = {.input = input, .envelopes = input.signals};
  for (size_t i = 0; i < input.signals.size(); ++i) {
    const BoundsDeclaration& declared = interface_.declarations()[input.declaration].bounds[i];
    if (!declared.variable.empty()) continue;  // It depends on the input's time.
    const int64_t steps = declared.steps;
    Interval& signal = offer.input.signals[i];
    const int64_t step = PickBetween(random_, static_cast<int64_t>(signal.low) * steps,
                                     static_cast<int64_t>(signal.high) * steps);
    const double value = static_cast<double>(step) / static_cast<double>(steps);
    signal.low = signal.high = std::clamp(value, signal.low, signal.high);
  }
  offer.refusals = tracker_.Refusals(offer.input);
  FindTimes(offer, range, false);
  return offer;
}

void Offers::FindTimes(Offer& offer, Window range, bool despite_refusals) const {
  WindowSet offered;
  for (const EnabledAction& choice : enabled_) {
    if (interface_.Admits(choice.action, offer.input)) offered.Add(choice.window);
  }
  if (!despite_refusals) {
    for (const Window refusal : offer.refusals.windows()) offered.Remove(refusal);
  }
  for (const Window window : offered.windows()) {
    const Window possible = window.Within(range);
    const Window inner = SafePart(window);
    if (possible.empty() || inner.first > possible.last) continue;
    offer.closes = window.last;
    offer.lateness = std::max(offer.lateness, possible.first - inner.last);
    offer.times.Add({std::max(inner.first, possible.first),
                     std::clamp(inner.last, possible.first, possible.last)});
  }
}

Window Offers::SafePart(Window window) const {
  const auto inset = [&](Duration end, Duration extra) {
    const Duration margin = (kTolerancesOfMargin * tracker_.reach()) + extra;

    // An end between two whole units comes from a rounded stamp, and may be a unit further in.
    const bool rounded = timing_.whole_units && end % timing_.UnitLength() != Duration::zero();
    return rounded ? margin + timing_.UnitLength() - kNanosecond : margin;
  };
  const Duration length = window.last - window.first;
  Duration front = inset(window.first, {});
  Duration back = inset(window.last, pace_.latency);
  if (front + back > length) {
    front = std::min(front, length - std::min(back, length - (length / 2)));
    back = std::min(back, length - front);
  }
  return {window.first + front,
          window.last > tracker_.horizon() ? window.last : window.last - back};
}

}  // namespace lockstep::online
