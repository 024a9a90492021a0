#include <algorithm>

#include "tester/online/hybrid/space.h"
#include "vclock/base/containers.h"

namespace lockstep::hybrid {
namespace {

// The parts that hold as near to `stamp` as any does, within its spread.
template <typename State>
std::vector<State> Nearest(const Stamps& stamps, std::vector<State> states, Duration stamp,
                           Window spread) {
  std::optional<Duration> least;
  for (const State& state : states) {
    const Window times = stamps.Of(state.region, {});
    const Window offsets = spread.Within({times.first - stamp, times.last - stamp});
    if (offsets.empty()) continue;
    const Duration offset = std::clamp(Duration::zero(), offsets.first, offsets.last);
    if (!least || abs(offset) < abs(*least)) least = offset;
  }
  return least ? stamps.At(std::move(states), stamp + *least, {}) : std::vector<State>();
}

}  // namespace

Firings NominalRuns::FiringsAt(const Action& action, Duration stamp) {
  Firings firings = explorer_.FiringsOn(states_, stepper_.LabelOf(action), Rules::kWhole);
  return Nearest(stepper_.stamps(), std::move(firings), stamp, stepper_.SpreadOf(action));
}

void NominalRuns::Take(const Action& action, Duration stamp, const States& tolerated) {
  last_event_ = stamp;
  States after = Explorer::After(readings_.Kept(FiringsAt(action, stamp), action));
  Continue(std::move(after), stamp, stepper_.SpreadOf(action), tolerated);
}

void NominalRuns::MoveTo(Duration stamp, Window spread, const States& tolerated) {
  Continue(stepper_.stamps().At(states_, stamp, spread), stamp, spread, tolerated);
}

// A breach that the tolerance has pardoned must not come back through the values of later inputs.
void NominalRuns::Continue(States states, Duration stamp, Window spread, const States& tolerated) {
  const bool clean = std::ranges::any_of(tolerated, &State::clean);
  const auto counts = [&](const State& state) { return state.clean || !clean; };
  if (std::ranges::none_of(states, counts)) {
    states.clear();
    std::ranges::copy_if(tolerated, std::back_inserter(states), counts);
    states = Nearest(stepper_.stamps(), std::move(states), stamp, spread);
  }
  states_ = states.empty() ? tolerated : explorer_.Tidied(std::move(states));
}

void NominalRuns::LookAhead(const ExploreOptions& search) {
  states_ = explorer_.Explore(states_, search).value_or(States());
}

void NominalRuns::RestrictInputs(std::vector<EnabledAction>& enabled) {
  const auto is_given = [&](const EnabledAction& one) {
    return stepper_.interface().IsGivenByTester(one.action);
  };
  std::vector<EnabledAction> own =
      stepper_.EnabledOn(states_, stepper_.input_labels(), Rules::kWhole);
  std::erase_if(own,
                [&](const auto& one) { return !is_given(one) || one.window.last < last_event_; });
  if (!own.empty()) {
    std::erase_if(enabled, is_given);
    Extend(enabled, std::move(own));
    return;
  }
  Duration end{};
  for (const State& state : states_)
    end = std::max(end, stepper_.stamps().Of(state.region, {}).last);
  for (EnabledAction& one : enabled) {
    if (is_given(one)) one.window.first = std::max(one.window.first, end + kNanosecond);
  }
  std::erase_if(enabled, [](const EnabledAction& one) { return one.window.empty(); });
}

}  // namespace lockstep::hybrid
