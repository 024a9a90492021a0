#include "tester/online/hybrid/monitor.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "tester/online/crossings.h"
#include "tester/online/hybrid/explorer.h"
#include "tester/online/hybrid/punctual.h"
#include "tester/online/hybrid/readings.h"
#include "tester/online/hybrid/whereabouts.h"
#include "tester/online/zones/explain.h"
#include "tester/online/zones/untangle.h"

namespace lockstep::hybrid {
namespace {

using online::Action;
using online::Direction;
using online::Event;
using online::Opening;

constexpr Duration kTick(1);

// The longest look ahead. Zones count it in fractions of a nanosecond.
constexpr Duration kLongestSpan = std::chrono::hours(24);

// A look ahead may cost this many states, and so many more for each that it starts from.
constexpr size_t kSpareStates = 24;
constexpr size_t kStatesForEach = 8;

// For finding out who could let time go on.
constexpr size_t kStatesForBlame = 128;

constexpr int kMostPicks = 16;

std::vector<bool> ObservableLabels(const online::Interface& interface) {
  std::vector<bool> observable(interface.model().channels.size());
  for (const int label : interface.channels()) observable[label] = true;
  return observable;
}

// An input's value can say more than the program answers for: one that was rounded hides which side
// of a guard the true value is on, and a pick can fix the program's hidden choices, or its true
// times within a tolerance. From the first such input a second, lenient monitor follows the trace.
// In that one an input sets its variables, so it tells nothing about the others. Under a tolerance
// the time of an input can fix true times too, so there the environment may give it at any time. A
// failure stands only if the lenient monitor fails too.
class Monitor final : public online::Tracker {
 public:
  Monitor(const System& system, const online::Interface& interface,
          const online::Settings& settings, Values values)
      : system_(system),
        interface_(interface),
        settings_(settings),
        values_(values),
        explorer_(system, ObservableLabels(interface), settings.timing, settings.max_states),
        stamps_(explorer_.stamps()),
        readings_(interface, values == Values::kPicked && stamps_.reach() == Duration::zero()),
        picks_(interface, values == Values::kPicked),
        crossings_(settings.timing),
        unit_(std::min(settings.timing.UnitLength(), kLongestSpan)) {
    for (const int label : interface.channels()) {
      const Action& action = interface.Blank(label);
      (interface.IsInput(action) ? inputs_ : outputs_).push_back(label);
      if (!interface.IsGivenByTester(action)) others_.push_back(label);
    }
    States initial = explorer_.Initial();
    if (stamps_.reach() > Duration::zero() && !settings.passive &&
        others_.size() < interface.channels().size()) {
      punctual_.emplace(explorer_, interface, picks_).MoveTo({}, {}, initial);
    }
    Restart(std::move(initial), Duration::zero());
  }

  const absl::Status& status() const override { return explorer_.status(); }
  const online::Interface& interface() const override { return interface_; }
  Duration reach() const override { return stamps_.reach(); }
  Duration skew() const override { return stamps_.skew(); }
  Duration horizon() const override { return horizon_; }
  std::optional<Duration> deadline() const override { return deadline_; }

  Debtor debtor() override {
    if (!debtor_) debtor_ = FindDebtor();
    return *debtor_;
  }

  bool OthersOwe() override {
    if (debtor() != Debtor::kEnvironment) return debtor() == Debtor::kProgram;
    return others_.size() > outputs_.size() && Outlast(states_, view_, others_).value_or(false);
  }

  bool Wait(Duration stamp) override {
    while (!deadline_ && horizon_ <= stamp && status().ok()) MoveTo(horizon_);
    return !deadline_ || stamp <= *deadline_;
  }

  bool Take(const Action& action, Duration stamp, online::Order order) override {
    const bool input = interface_.IsInput(action);
    crossings_.Expire(stamp);
    States after;
    if (!input) {
      after = crossings_.Try(action, stamp, std::bind_front(&Monitor::After, this),
                             std::bind_front(&Monitor::Until, this));
    }
    Wait(stamp);
    if (!is_lenient_) TellLenient(action, stamp, order);
    std::ranges::move(After(states_, action, stamp), std::back_inserter(after));
    if (after.empty()) return false;
    if (punctual_) punctual_->Take(action, stamp, after);
    if (std::ranges::none_of(after, &State::clean)) breach_ = FirstBreach(states_, {});
    if (input) {
      const bool chosen_from_states = system_.HasEnvironment() || !action.signals.empty();
      inputs_are_in_doubt_ |=
          explorer_.approximate() && chosen_from_states && interface_.IsGivenByTester(action);
      crossings_.NoteInput({action, stamp, std::move(states_)}, order);
    } else {
      crossings_.NoteOutput();
    }
    Restart(std::move(after), stamp);
    return true;
  }

  void DropEnvironment() override {
    if (lenient_) lenient_->DropEnvironment();
    view_ = View::kProgram;
    MoveTo(deadline_.value_or(horizon_));
  }

  std::optional<std::string> Forbidden(std::optional<Duration> stamp) override {
    const bool breached = std::ranges::none_of(states_, &State::clean);
    const bool about_to = stamp && ends_in_breach_ && *deadline_ <= *stamp;
    if (states_.empty() || (!breached && !about_to)) return std::nullopt;
    const Condition* condition = FirstBreach(states_, breached ? Duration::zero() : *deadline_);
    if (condition == nullptr) condition = breach_;
    const std::string clause = "the run reaches a state that the model forbids";
    return condition == nullptr ? clause : absl::StrCat(clause, ": ", condition->text);
  }

  bool InputsAreInDoubt() const override { return inputs_are_in_doubt_; }

  std::optional<std::string> Excuse(std::optional<Duration> silent) override {
    if (!lenient_ || lenient_has_failed_) return std::nullopt;
    const bool owes = silent && !lenient_->Wait(*silent + kTick) &&
                      lenient_->debtor() == Debtor::kProgram && lenient_->status().ok();
    return owes ? std::nullopt : std::optional(excuse_);
  }

  std::vector<Opening> Openings(std::span<const semantics::Assignment> /*chosen*/) override {
    std::vector<Opening> openings = OpeningsOn(states_, interface_.channels(), View::kWhole);
    if (punctual_) KeepInputsPunctual(openings);
    return openings;
  }
  std::vector<Opening> OpeningsLike(const Action& action) override {
    return OpeningsOn(states_, {LabelOf(action)}, View::kWhole);
  }
  std::vector<Opening> Outputs() override {
    States clean = states_;
    std::erase_if(clean, [](const State& state) { return !state.clean; });
    return OpeningsOn(clean.empty() ? states_ : clean, outputs_, View::kProgram);
  }

  // Values that are still to be picked are checked when they are.
  online::WindowSet Refusals(const Action& input) override {
    online::WindowSet refusals;
    const auto open = [](online::Interval signal) { return signal.low != signal.high; };
    if (std::ranges::any_of(input.signals, open)) return refusals;
    const Stamps::Spread spread = stamps_.spread(Direction::kInput);
    for (const State& state : states_) {
      for (const Rows& piece : explorer_.dynamics().Refusing(state.locations, LabelOf(input))) {
        Region region = state.region;
        if (!region.Keep(piece) || !readings_.Keep(region, input)) continue;
        const Range times = stamps_.TimesOf(region);
        Window window = stamps_.Inside(times, spread);
        if (times.low == stamps_.TimesOf(state.region).low) {
          window.first = stamps_.Of(times, spread).first;
        }
        refusals.Add(window);
      }
    }
    return refusals;
  }

  bool EnvironmentMayHurry() override {
    for (size_t instance = 0; instance < system_.environment.size(); ++instance) {
      const auto limits = [&](const State& state) {
        const std::vector<Location>& locations = system_.network.instances[instance].locations;
        return !locations[state.locations[instance]].invariant.empty();
      };
      if (system_.environment[instance] && std::ranges::any_of(states_, limits)) return true;
    }
    return false;
  }

  bool PickAtItsTime(Event& input, vclock::Random& random) override {
    if (input.action.signals.empty()) return true;
    const Moves moves = MovesToGive(input);
    for (int picks = 0; picks < kMostPicks && !moves.empty(); ++picks) {
      picks_.Choose(moves, input, &random);
      picked_ = {input.time, input.action};
      if (!Refusals(input.action).Contains(input.time)) return true;
      picks_.Forget();
    }
    return false;
  }

  void Refresh(Event& input) override {
    if (input.action.signals.empty() || picked_ == std::pair(input.time, input.action)) return;
    Wait(input.time);
    picks_.Choose(MovesToGive(input), input, nullptr);
  }

  bool ProgramAllows(const Action& output, Duration stamp) override {
    if (deadline_ && *deadline_ < stamp) return debtor() != Debtor::kProgram;
    return ProgramHas(states_, output, stamp);
  }

  bool ProgramAllowedBeforeInput(const Action& output, Duration stamp) override {
    return std::ranges::any_of(crossings_.inputs(), [&](const auto& input) {
      return ProgramHas(input.before, output, stamp);
    });
  }

  // Where its label is possible, an output has wrong values rather than a wrong time.
  std::optional<Duration> MissOf(const Action& output, Duration stamp) override {
    std::optional<Duration> miss;
    if (!MovesAt(states_, output, stamp, View::kProgram).empty()) return miss;
    Moves moves = explorer_.MovesOn(states_, LabelOf(output), View::kProgram);
    readings_.Keep(moves, output);
    for (const Move& move : moves) {
      const Window window = WindowOf(move.from, stamps_.spread(Direction::kOutput));
      if (window.empty()) continue;
      const Duration offset = stamp - std::clamp(stamp, window.first, window.last);
      if (!miss || abs(offset) < abs(*miss)) miss = offset;
    }
    return miss;
  }

  online::Fit FitAt(const Action& action, Duration stamp) override {
    const Moves moves = MovesAt(states_, action, stamp, View::kWhole);
    if (moves.empty()) return {};
    return {readings_.Envelopes(moves, action), true};
  }

  absl::StatusOr<std::vector<Action>> OrderOf(const std::vector<online::Strand>& strands,
                                              Duration stamp) override {
    const auto covers = [&](const States& outer, const States& inner) {
      const States reached = Until(outer, stamp);
      return std::ranges::all_of(Until(inner, stamp), [&](const State& state) {
        return std::ranges::any_of(reached, [&](const State& one) { return one.Includes(state); });
      });
    };
    return online::UntangleAcross(crossings_, explorer_.At(states_, stamp, stamps_.any()), strands,
                                  stamp, std::bind_front(&Monitor::After, this),
                                  std::bind_front(&Monitor::Until, this), covers);
  }

  void Complete(Duration since, online::Result& result) override {
    result.method = explorer_.method();
    const States last = status().ok() ? StatesAt(result.time) : States();
    result.approximate = explorer_.approximate() && std::ranges::none_of(last, &State::exact);
    NoteWhereabouts(system_.network, last, result);
    if (!status().ok() || result.verdict == online::Verdict::kPass) return;
    debtor();

    // What matters then is what the values could have been at that time.
    if (result.cause == online::Cause::kWrongValues) states_ = last;
    online::ExplainAllowed(*this, since, result);
  }

 private:
  int LabelOf(const Action& action) const { return *interface_.ChannelOf(action); }

  Stamps::Spread SpreadOf(const Action& action) const {
    return stamps_.spread(interface_.declarations()[action.declaration].direction);
  }

  Window WindowOf(const State& state, Stamps::Spread spread) const {
    return stamps_.Of(stamps_.TimesOf(state.region), spread);
  }

  Moves MovesAt(const States& states, const Action& action, Duration stamp, View view) {
    Moves moves;
    for (Move& move : explorer_.MovesOn(states, LabelOf(action), view)) {
      if (stamps_.KeepAt(move.from.region, stamp, SpreadOf(action)))
        moves.push_back(std::move(move));
    }
    return moves;
  }

  Moves MovesToGive(const Event& input) {
    Moves moves = punctual_ ? punctual_->MovesAt(input.action, input.time) : Moves();
    return moves.empty() ? MovesAt(states_, input.action, input.time, View::kWhole) : moves;
  }

  // Where the punctual runs have no input left, the others' come only after they have ended.
  void KeepInputsPunctual(std::vector<Opening>& openings) {
    const auto is_given = [&](const Opening& one) {
      return interface_.IsGivenByTester(one.action);
    };
    std::vector<Opening> punctual = OpeningsOn(punctual_->states(), inputs_, View::kWhole);
    std::erase_if(punctual, [&](const Opening& one) {
      return !is_given(one) || one.window.last < last_event_;
    });
    if (!punctual.empty()) {
      std::erase_if(openings, is_given);
      std::ranges::move(punctual, std::back_inserter(openings));
      return;
    }
    Duration end{};
    for (const State& state : punctual_->states()) end = std::max(end, WindowOf(state, {}).last);
    for (Opening& one : openings) {
      if (is_given(one)) one.window.first = std::max(one.window.first, end + kTick);
    }
    std::erase_if(openings, [](const Opening& one) { return one.window.empty(); });
  }

  bool IsPicked(const Action& action) const {
    return values_ == Values::kPicked && interface_.IsGivenByTester(action);
  }

  bool MayFixTrueTimes(const Action& input) const {
    return IsPicked(input) && reach() > Duration::zero();
  }

  // The input with all that each signal may stand for. Sets `excuse_` if that can matter.
  Action Loosened(const Action& input, Duration stamp) {
    Action loose = input;
    std::optional<Moves> moves;
    for (size_t signal = 0; signal < input.signals.size(); ++signal) {
      const size_t variable = readings_.VariableOf(input, signal);
      const auto note = [&](absl::string_view before, absl::string_view after) {
        if (excuse_.empty())
          excuse_ = absl::StrCat(before, system_.network.variables[variable].name, after);
      };
      if (IsPicked(input) && system_.up_to_program[variable]) {
        note("the tester picked values of ", ", which is up to the program");
        loose.signals[signal] = {-HUGE_VAL, HUGE_VAL};
        continue;
      }
      if (MayFixTrueTimes(input)) {
        note("the values that the tester picked for ", " may have used up the tolerance");
      } else if (!lenient_ && !system_.read_by_program[variable]) {
        loose.signals[signal] = AsInterval(readings_.Meant(input, signal));
        continue;
      }
      if (!moves) moves = MovesAt(states_, input, stamp, View::kWhole);
      if (readings_.IsExact(*moves, input, signal)) continue;
      note("the program was told only rounded values of ", "");
      loose.signals[signal] = AsInterval(readings_.Meant(input, signal));
    }
    return loose;
  }

  void TellLenient(const Action& action, Duration stamp, online::Order order) {
    const bool input = interface_.IsInput(action);
    const Action told = input ? Loosened(action, stamp) : action;
    const bool untied = system_.untied && reach() > Duration::zero();
    if (untied && excuse_.empty() && MayFixTrueTimes(action)) {
      excuse_ = "the times that the tester picked for inputs may have used up the tolerance";
    }
    if (excuse_.empty() || lenient_has_failed_) return;
    if (!lenient_) {
      online::Settings settings = settings_;
      settings.passive = true;
      lenient_ = std::make_unique<Monitor>(untied ? *system_.untied : system_, interface_, settings,
                                           values_);
      lenient_->is_lenient_ = true;
      lenient_->states_ = states_;
      lenient_->MoveTo(stamp);
    }
    if (!lenient_->status().ok()) return;
    const bool fails = lenient_->Take(told, stamp, order)
                           ? lenient_->Forbidden(std::nullopt).has_value()
                           : !input && !lenient_->ProgramAllows(told, stamp);
    lenient_has_failed_ = fails && lenient_->status().ok();
  }

  // Gives the variables the values of a loosened input.
  bool Impose(const Action& input, State& state) {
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
    return state.region.Keep(explorer_.dynamics().ModeOf(state.locations, View::kWhole).invariant);
  }

  States After(const States& states, const Action& action, Duration stamp) {
    if (is_lenient_ && interface_.IsInput(action)) {
      States imposed;
      for (State& state : explorer_.At(states, stamp, SpreadOf(action))) {
        if (Impose(action, state)) imposed.push_back(std::move(state));
      }
      return Explorer::After(MovesAt(imposed, action, stamp, View::kWhole));
    }
    Moves moves = MovesAt(states, action, stamp, View::kWhole);
    readings_.Keep(moves, action);
    return Explorer::After(std::move(moves));
  }

  States Until(const States& states, Duration stamp) {
    return explorer_.Explore(states, {stamp}).value_or(States());
  }

  bool ProgramHas(const States& states, const Action& output, Duration stamp) {
    Moves moves = MovesAt(states, output, stamp, View::kProgram);
    readings_.Keep(moves, output);
    return !moves.empty();
  }

  std::vector<Opening> OpeningsOn(const States& states, const std::vector<int>& labels, View view) {
    std::vector<Opening> openings;
    for (const int label : labels) {
      for (const Move& move : explorer_.MovesOn(states, label, view)) {
        const Window window = WindowOf(move.from, SpreadOf(interface_.Blank(label)));
        if (window.empty()) continue;
        interface_.ForEachAction(label, {}, [&](Action action) {
          action.signals = readings_.Envelopes({&move, 1}, action);
          openings.push_back({std::move(action), window});
        });
      }
    }
    return openings;
  }

  void Restart(States states, Duration stamp) {
    after_event_ = explorer_.Tidied(std::move(states));
    last_event_ = stamp;
    has_moved_ = false;
    picked_.reset();
    LookAhead(after_event_, stamp);
  }

  // An event at `stamp` may stand for a time just before it.
  void MoveTo(Duration stamp) {
    has_moved_ = true;
    const Stamps::Spread spread = {stamps_.any().first - kTick, stamps_.any().last};
    const States from = explorer_.Tidied(explorer_.At(states_, stamp, spread));
    if (punctual_) punctual_->MoveTo(stamp, spread, from);
    LookAhead(from, stamp);
  }

  // Where the model is busy inside, the span shrinks to what the budget covers. Where that is next
  // to nothing there is no budget, and the span grows only while nothing is observed.
  States Explored(const States& from, Duration stamp) {
    const size_t budget = kSpareStates + (kStatesForEach * from.size());
    const Duration shortest = std::max(unit_ / 64, kTick);
    for (Duration span = span_; span >= shortest;) {
      horizon_ = stamp + span;
      if (auto reached = explorer_.Explore(from, {horizon_ + kTick, view_, {}, budget})) {
        span_ = explorer_.last_cost() * 2 < budget ? std::min(span * 2, kLongestSpan) : span;
        return *std::move(reached);
      }
      span =
          std::min(span / 2, explorer_.last_progress() - stamp - stamps_.any().last - (2 * kTick));
    }
    span_ = unit_;
    horizon_ = stamp + std::clamp(stamp - last_event_, unit_, kLongestSpan);
    return explorer_.Explore(from, {horizon_ + kTick, view_}).value_or(States());
  }

  void LookAhead(const States& from, Duration stamp) {
    states_ = Explored(from, stamp);
    if (punctual_) punctual_->LookAhead({horizon_ + kTick, view_});
    Duration last{};
    Duration last_clean{};
    for (const State& state : states_) {
      const Duration end = WindowOf(state, stamps_.any()).last;
      last = std::max(last, end);
      if (state.clean) last_clean = std::max(last_clean, end);
    }
    deadline_ = last_clean <= horizon_ ? std::optional(last_clean) : std::nullopt;
    ends_in_breach_ = deadline_ && last_clean < last;
    debtor_.reset();
  }

  // Whether time can pass the deadline, with the help of the `silent` labels. Nothing if that is
  // too much to find out.
  std::optional<bool> Outlast(States from, View view, const std::vector<int>& silent) {
    for (State& state : from) state.clean = false;
    const std::optional<States> reached = explorer_.Explore(
        from, {*deadline_ + kTick, view, silent, kStatesForBlame + (2 * from.size()), deadline_});
    if (!reached) return std::nullopt;
    return !reached->empty() && WindowOf(reached->back(), stamps_.any()).last > *deadline_;
  }

  // Labels have no sender, and one automaton may hold the invariants of both sides. So a deadline
  // is the program's only if outputs would have met it, and the tester's if inputs are needed.
  Debtor FindDebtor() {
    if (!deadline_) return Debtor::kNobody;
    if (ends_in_breach_) return Debtor::kProgram;
    const bool whole = view_ == View::kWhole;
    const bool split = whole && system_.HasEnvironment();
    const States last = explorer_.At(states_, *deadline_, stamps_.any());
    if (split && Outlast(last, View::kProgram, {}).value_or(true)) return Debtor::kEnvironment;
    const auto met = [&](const States& from, View view, const std::vector<int>& labels) {
      return !outputs_.empty() && Outlast(from, view, labels).value_or(false);
    };
    if (met(states_, view_, outputs_) || met(last, view_, outputs_)) return Debtor::kProgram;
    if (whole && !inputs_.empty()) {
      const std::optional<States> fed = explorer_.Explore(
          last, {*deadline_, view_, inputs_, kStatesForBlame + (2 * last.size())});
      if (!fed || Outlast(*fed, view_, outputs_).value_or(true)) return Debtor::kEnvironment;
    }
    const bool owes = met(last, view_, interface_.channels()) ||
                      (split && met(states_, View::kProgram, outputs_)) ||
                      (has_moved_ && met(after_event_, view_, outputs_));
    if (owes) return Debtor::kProgram;
    ends_in_breach_ = std::ranges::any_of(last, &State::clean) &&
                      std::ranges::all_of(last, [&](const State& state) {
                        return !state.clean || IsForcedToBreach(state);
                      });
    return ends_in_breach_ ? Debtor::kProgram : Debtor::kModel;
  }

  // Whether internal steps lead to a forbidden state, and out of all invariants that run out.
  bool IsForcedToBreach(const State& from) {
    const Flow& flow = explorer_.dynamics().ModeOf(from.locations, view_).flow;
    if (flow.stops_time) return false;
    const Search search = {*deadline_, view_, {}, kStatesForBlame};
    for (State& state : explorer_.Explore({from}, search).value_or(States())) {
      if (state.clean) continue;
      Rows kept;
      for (size_t instance = 0; instance < from.locations.size(); ++instance) {
        const int location = from.locations[instance];
        if (state.locations[instance] != location) continue;
        std::ranges::copy(system_.network.instances[instance].locations[location].invariant,
                          std::back_inserter(kept));
      }
      state.region.Delay(flow);
      if (state.region.Keep(kept) && stamps_.KeepUntil(state.region, *deadline_ + kTick) &&
          WindowOf(state, stamps_.any()).last > *deadline_) {
        return true;
      }
    }
    return false;
  }

  // The forbidden condition that some of the states meet soonest, from `stamp` on.
  const Condition* FirstBreach(const States& states, Duration stamp) {
    const Range times = {.low = Limit{stamps_.Units(stamp + stamps_.any().first)}};
    const Condition* first = nullptr;
    Rational soonest;
    for (const State& state : states) {
      if (state.clean) continue;
      for (const Condition* condition :
           explorer_.dynamics().ModeOf(state.locations, view_).forbidden) {
        Region region = state.region;
        if (!region.Keep(condition->rows) || !region.Keep(system_.network.time(), times)) continue;
        const Rational time = stamps_.TimesOf(region).low->value;
        if (first != nullptr && time >= soonest) continue;
        first = condition;
        soonest = time;
      }
    }
    return first;
  }

  // Or at the nearest time that is held. Runs that were never forbidden are preferred.
  States StatesAt(Duration stamp) const {
    Duration earliest = Duration::max();
    for (const State& state : states_) {
      earliest = std::min(earliest, WindowOf(state, stamps_.any()).first);
    }
    const bool clean = std::ranges::any_of(states_, &State::clean);
    const Duration latest = clean ? deadline_.value_or(horizon_) : horizon_;
    States states =
        explorer_.At(states_, std::max(std::min(stamp, latest), earliest), stamps_.any());
    if (clean) std::erase_if(states, [](const State& state) { return !state.clean; });
    return states;
  }

  const System& system_;
  const online::Interface& interface_;
  online::Settings settings_;
  Values values_;
  Explorer explorer_;
  const Stamps& stamps_;
  Readings readings_;
  Readings picks_;                        // The same, as it is without a tolerance.
  std::optional<PunctualRuns> punctual_;  // Only under a tolerance, for giving inputs.
  online::Crossings<States> crossings_;
  Duration unit_;

  // Labels.
  std::vector<int> inputs_;
  std::vector<int> outputs_;
  std::vector<int> others_;  // Those that are not the tester's to give.

  View view_ = View::kWhole;  // For looking ahead.
  Duration last_event_{};
  States after_event_;
  States states_;
  bool has_moved_ = false;  // `states_` begin later than the last event.
  Duration span_ = kLongestSpan;
  Duration horizon_{};
  std::optional<Duration> deadline_;
  bool ends_in_breach_ = false;        // Only forbidden runs go on after the deadline.
  const Condition* breach_ = nullptr;  // One that may have been met before the last event.
  std::optional<Debtor> debtor_;       // Worked out on demand.
  std::optional<std::pair<Duration, Action>> picked_;
  bool inputs_are_in_doubt_ = false;

  bool is_lenient_ = false;
  std::string excuse_;  // Why there is a lenient monitor.
  std::unique_ptr<Monitor> lenient_;
  bool lenient_has_failed_ = false;
};

}  // namespace

std::unique_ptr<online::Tracker> MakeMonitor(const System& system,
                                             const online::Interface& interface,
                                             const online::Settings& settings, Values values) {
  return std::make_unique<Monitor>(system, interface, settings, values);
}

}  // namespace lockstep::hybrid
