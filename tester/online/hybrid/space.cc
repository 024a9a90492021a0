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

Space::Space(const Options& options)
    : Deadlines(options),
      picks_(interface(), options.values == Values::kPicked),
      unit_(std::min(timing().UnitLength(), kLongestSpan)),
      span_(kLongestSpan) {
  if (options.gives_inputs && stamps().reach() > Duration::zero() &&
      others_labels_.size() < interface().channels().size()) {
    nominal_.emplace(*this, picks_);
  }
}

States Space::Initial() {
  States initial = explorer_.Initial();
  if (nominal_) nominal_->MoveTo({}, {}, initial);
  return explorer_.Tidied(std::move(initial));
}

// An event at `stamp` may stand for a time just before it.
States Space::AcceptSilence(const Ahead& ahead, Duration stamp) {
  const Window spread = {stamps().any().first - kNanosecond, stamps().any().last};
  States from = explorer_.Tidied(stamps().At(ahead.states, stamp, spread));
  if (nominal_) nominal_->MoveTo(stamp, spread, from);
  return from;
}

States Space::AcceptEvent(Ahead& ahead, const Action& action, Duration stamp, States after) {
  if (nominal_) nominal_->Take(action, stamp, after);
  if (std::ranges::none_of(after, IsClean)) breach_ = FirstBreach(ahead, {});
  const bool chosen_from_states = options_.split.HasEnvironment() || !action.signals.empty();
  ahead.inputs_are_in_doubt |=
      explorer_.approximate() && chosen_from_states && interface().IsGivenByTester(action);
  picked_.reset();
  return explorer_.Tidied(std::move(after));
}

// Where the model is busy inside, the span shrinks to what the budget covers. Where that is next to
// nothing there is no budget, and the span grows only while nothing is observed.
Duration Space::Explore(const States& from, Duration stamp, Ahead& ahead) {
  const size_t budget = kSpareStates + (kStatesForEach * from.size());
  const Duration shortest = std::max(unit_ / 64, kNanosecond);
  for (Duration span = span_; span >= shortest;) {
    if (auto reached =
            explorer_.Explore(from, {stamp + span + kNanosecond, ahead.rules, {}, budget})) {
      span_ = explorer_.last_cost() * 2 < budget ? std::min(span * 2, kLongestSpan) : span;
      ahead.states = *std::move(reached);
      return stamp + span;
    }
    const Duration progress = explorer_.last_progress() - stamp;
    span = std::min(span / 2, progress - stamps().any().last - (2 * kNanosecond));
  }
  span_ = unit_;
  const Duration horizon = stamp + std::clamp(stamp - ahead.last_event, unit_, kLongestSpan);
  ahead.states = explorer_.Explore(from, {horizon + kNanosecond, ahead.rules}).value_or(States());
  return horizon;
}

Duration Space::LookAhead(const States& from, Duration stamp, Ahead& ahead) {
  const Duration horizon = Explore(from, stamp, ahead);
  if (nominal_) nominal_->LookAhead({horizon + kNanosecond, ahead.rules});
  is_forced_to_breach_ = false;
  return horizon;
}

std::vector<EnabledAction> Space::Enabled(const States& states,
                                          std::span<const semantics::Assignment> /*chosen*/) {
  std::vector<EnabledAction> enabled = EnabledOn(states, interface().channels(), Rules::kWhole);
  if (nominal_) nominal_->RestrictInputs(enabled);
  return enabled;
}

bool Space::PickSignals(const States& states, online::Event& input, vclock::Random* random) {
  if (random == nullptr && picked_ == std::pair(input.time, input.action)) return true;
  Firings firings = nominal_ ? nominal_->FiringsAt(input.action, input.time) : Firings();
  if (firings.empty()) firings = FiringsAt(states, input.action, input.time, Rules::kWhole);
  if (random == nullptr) {
    picks_.Choose(std::move(firings), input, nullptr);
    return true;
  }
  for (int picks = 0; picks < kMostPicks && !firings.empty(); ++picks) {
    picks_.Choose(firings, input, random);
    picked_ = {input.time, input.action};
    if (!Refusals(states, input.action).Contains(input.time)) return true;
    picks_.Forget();
  }
  return false;
}

void Space::Conclude(const Ahead& /*ahead*/, const States& last, online::Result& result) {
  result.method = explorer_.method();
  result.approximate = explorer_.approximate() && std::ranges::none_of(last, &State::exact);
  for (size_t variable = 0; variable < network_.variables.size() && !last.empty(); ++variable) {
    Range range = last.front().region.RangeOf(variable);
    for (const State& state : last) range = range.Joined(state.region.RangeOf(variable));
    result.gauges.push_back({network_.variables[variable].name,
                             AsInterval(Permitted(network_, variable)), AsInterval(range)});
  }
}

// "plant.filling level=30..31.5".
std::string Space::Describe(const State& state) const {
  std::string line;
  for (size_t instance = 0; const model::Process& process : network_.drawing.processes) {
    absl::StrAppend(&line, line.empty() ? "" : " ", process.name, ".",
                    process.locations[state.locations[instance++]].name);
  }
  for (size_t variable = 0; variable < network_.variables.size(); ++variable) {
    const auto [low, high] = AsInterval(state.region.RangeOf(variable));
    const std::string from = absl::StrFormat("%.9g", low);
    const std::string to = absl::StrFormat("%.9g", high);
    absl::StrAppend(&line, " ", network_.variables[variable].name, "=", from,
                    from == to ? "" : ".." + to);
  }
  return line;
}

}  // namespace lockstep::hybrid
