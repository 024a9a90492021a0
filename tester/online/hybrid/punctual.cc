#include "tester/online/hybrid/punctual.h"

#include <algorithm>

namespace lockstep::hybrid {

Stamps::Spread PunctualRuns::SpreadOf(const online::Action& action) const {
  return explorer_.stamps().spread(interface_.declarations()[action.declaration].direction);
}

Moves PunctualRuns::Nearest(Moves moves, Duration stamp, Stamps::Spread spread) const {
  const Stamps& stamps = explorer_.stamps();
  std::optional<Duration> least;
  for (const Move& move : moves) {
    const Window times = stamps.Of(stamps.TimesOf(move.from.region), {});
    const Window offsets = spread.Within({times.first - stamp, times.last - stamp});
    if (offsets.empty()) continue;
    const Duration offset = std::clamp(Duration::zero(), offsets.first, offsets.last);
    if (!least || abs(offset) < abs(*least)) least = offset;
  }
  Moves nearest;
  for (Move& move : moves) {
    if (least && stamps.KeepAt(move.from.region, stamp + *least, {})) {
      nearest.push_back(std::move(move));
    }
  }
  return nearest;
}

Moves PunctualRuns::MovesAt(const online::Action& action, Duration stamp) {
  return Nearest(explorer_.MovesOn(states_, *interface_.ChannelOf(action), View::kWhole), stamp,
                 SpreadOf(action));
}

void PunctualRuns::Take(const online::Action& action, Duration stamp, const States& tolerated) {
  Moves moves = MovesAt(action, stamp);
  readings_.Keep(moves, action);
  Continue(Explorer::After(std::move(moves)), stamp, SpreadOf(action), tolerated);
}

void PunctualRuns::MoveTo(Duration stamp, Stamps::Spread spread, const States& tolerated) {
  Continue(explorer_.At(states_, stamp, spread), stamp, spread, tolerated);
}

// A breach that the tolerance has pardoned must not come back through the values of later inputs.
void PunctualRuns::Continue(States states, Duration stamp, Stamps::Spread spread,
                            const States& tolerated) {
  const bool clean = std::ranges::any_of(tolerated, &State::clean);
  const auto counts = [&](const State& state) { return state.clean || !clean; };
  if (std::ranges::none_of(states, counts)) {
    Moves stays;
    for (const State& state : tolerated) {
      if (counts(state)) stays.push_back({state});
    }
    states.clear();
    for (Move& stay : Nearest(std::move(stays), stamp, spread)) {
      states.push_back(std::move(stay.from));
    }
  }
  states_ = states.empty() ? tolerated : explorer_.Tidied(std::move(states));
}

void PunctualRuns::LookAhead(const Search& search) {
  states_ = explorer_.Explore(states_, search).value_or(States());
}

}  // namespace lockstep::hybrid
