#include "tester/online/hybrid/space.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace lockstep::hybrid {
namespace {

// The longest look ahead. Zones count it in fractions of a nanosecond.
constexpr Duration kLongestSpan = std::chrono::hours(24);

// A look ahead may cost this many states, and so many more for each that it starts from.
constexpr size_t kSpareStates = 24;
constexpr size_t kStatesForEach = 8;

constexpr int kMostPicks = 16;

// What the conditions that name this variable alone leave of it.
Range Permitted(const Network& network, size_t variable) {
  Range permitted;
  for (const auto& [tests, rows, text] : network.forbidden) {
    if (!tests.empty() || rows.size() != 1) continue;
    const std::vector<Row> opposites = rows.front().Opposites();
    if (opposites.size() != 1) continue;
    const auto& [terms, range] = opposites.front();
    if (Lead(terms) == variable && HasOneVariable(terms)) {
      permitted = permitted.Within(range.Times(1 / terms[variable]));
    }
  }
  return permitted;
}

}  // namespace

Space::Space(const online::Timing& timing, const System& system, const online::Interface& interface,
             size_t max_states, Values values, InputEffect effect, bool gives_inputs)
    : Deadlines(timing, system, interface, max_states, values, effect),
      picks_(interface, values == Values::kPicked),
      unit_(std::min(timing.UnitLength(), kLongestSpan)),
      span_(kLongestSpan) {
  if (gives_inputs && stamps().reach() > Duration::zero() &&
      others_labels().size() < interface.channels().size()) {
    nominal_.emplace(*this, picks_);
  }
}

States Space::Initial() {
  States initial = explorer().Initial();
  if (nominal_) nominal_->MoveTo({}, {}, initial);
  return explorer().Tidied(std::move(initial));
}

// An event at `stamp` may stand for a time just before it.
States Space::AcceptSilence(const Ahead& ahead, Duration stamp) {
  const Stamps::Spread spread = {stamps().any().first - kNanosecond, stamps().any().last};
  States from = explorer().Tidied(explorer().At(ahead.states, stamp, spread));
  if (nominal_) nominal_->MoveTo(stamp, spread, from);
  return from;
}

States Space::AcceptEvent(const Ahead& ahead, const Action& action, Duration stamp, States after) {
  if (nominal_) nominal_->Take(action, stamp, after);
  if (std::ranges::none_of(after, IsClean)) breach_ = FirstBreach(ahead, {});
  const bool chosen_from_states = system().HasEnvironment() || !action.signals.empty();
  inputs_are_in_doubt_ |=
      explorer().approximate() && chosen_from_states && interface().IsGivenByTester(action);
  picked_.reset();
  return explorer().Tidied(std::move(after));
}

// Where the model is busy inside, the span shrinks to what the budget covers. Where that is next to
// nothing there is no budget, and the span grows only while nothing is observed.
States Space::Explored(const States& from, Duration stamp, Ahead& ahead) {
  const size_t budget = kSpareStates + (kStatesForEach * from.size());
  const Duration shortest = std::max(unit_ / 64, kNanosecond);
  for (Duration span = span_; span >= shortest;) {
    ahead.horizon = stamp + span;
    if (auto reached =
            explorer().Explore(from, {ahead.horizon + kNanosecond, ahead.rules, {}, budget})) {
      span_ = explorer().last_cost() * 2 < budget ? std::min(span * 2, kLongestSpan) : span;
      return *std::move(reached);
    }
    const Duration progress = explorer().last_progress() - stamp;
    span = std::min(span / 2, progress - stamps().any().last - (2 * kNanosecond));
  }
  span_ = unit_;
  ahead.horizon = stamp + std::clamp(stamp - ahead.last_event, unit_, kLongestSpan);
  return explorer().Explore(from, {ahead.horizon + kNanosecond, ahead.rules}).value_or(States());
}

void Space::LookAhead(const States& from, Duration stamp, Ahead& ahead) {
  ahead.states = Explored(from, stamp, ahead);
  if (nominal_) nominal_->LookAhead({ahead.horizon + kNanosecond, ahead.rules});
  is_forced_to_breach_ = false;
}

std::vector<EnabledAction> Space::Enabled(const States& states,
                                          std::span<const semantics::Assignment> /*chosen*/) {
  std::vector<EnabledAction> enabled = EnabledOn(states, interface().channels(), Rules::kWhole);
  if (nominal_) nominal_->RestrictInputs(enabled);
  return enabled;
}

Moves Space::MovesToGive(const States& states, const online::Event& input) {
  Moves moves = nominal_ ? nominal_->MovesAt(input.action, input.time) : Moves();
  return moves.empty() ? MovesAt(states, input.action, input.time, Rules::kWhole) : moves;
}

bool Space::PickSignals(const States& states, online::Event& input, vclock::Random& random) {
  const Moves moves = MovesToGive(states, input);
  for (int picks = 0; picks < kMostPicks && !moves.empty(); ++picks) {
    picks_.Choose(moves, input, &random);
    picked_ = {input.time, input.action};
    if (!Refusals(states, input.action).Contains(input.time)) return true;
    picks_.Forget();
  }
  return false;
}

void Space::Refresh(const States& states, online::Event& input) {
  if (picked_ == std::pair(input.time, input.action)) return;
  picks_.Choose(MovesToGive(states, input), input, nullptr);
}

void Space::Conclude(const Ahead& /*ahead*/, const States& last, online::Result& result) {
  result.method = explorer().method();
  result.approximate = explorer().approximate() && std::ranges::none_of(last, &State::exact);
  const Network& network = system().network;
  for (size_t variable = 0; variable < network.variables.size() && !last.empty(); ++variable) {
    Range range = last.front().region.RangeOf(variable);
    for (const State& state : last) range = range.Joined(state.region.RangeOf(variable));
    result.gauges.push_back({network.variables[variable].name,
                             AsInterval(Permitted(network, variable)), AsInterval(range)});
  }
}

// "plant.filling level=30..31.5".
std::string Space::Describe(const State& state) const {
  const Network& network = system().network;
  std::string line;
  for (size_t instance = 0; const model::Process& process : network.drawing.processes) {
    absl::StrAppend(&line, line.empty() ? "" : " ", process.name, ".",
                    process.locations[state.locations[instance++]].name);
  }
  for (size_t variable = 0; variable < network.variables.size(); ++variable) {
    const auto [low, high] = AsInterval(state.region.RangeOf(variable));
    const std::string from = absl::StrFormat("%.9g", low);
    const std::string to = absl::StrFormat("%.9g", high);
    absl::StrAppend(&line, " ", network.variables[variable].name, "=", from,
                    from == to ? "" : ".." + to);
  }
  return line;
}

}  // namespace lockstep::hybrid
