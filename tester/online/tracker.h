// Follows a timed trace through a model of any kind.
//
// A tracker holds every state that the model can be in from the last event up to a horizon, if
// nothing more is observed. Looking ahead once for each event is what lets the tester sleep: if the
// states end before the horizon, their end is the deadline, and the same states tell when each
// input and output is enabled. An event keeps their successors, and a silence that reaches the
// horizon keeps their last parts. Either way the next look ahead starts from what is kept.
#ifndef TESTER_ONLINE_TRACKER_H_
#define TESTER_ONLINE_TRACKER_H_

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "tester/online/crossings.h"
#include "tester/online/interleaving.h"
#include "tester/online/state_space.h"

namespace lockstep::online {

// Tells, as words and as data, of the `outputs` that the program could give between the last event
// and the horizon, which are the ends of `known`. The result has its time and deadline already.
void ExplainAllowed(const Interface& interface, const std::vector<EnabledAction>& outputs,
                    Window known, Result& result);

// Leaves the first few that differ, and a line that counts the rest.
void Abridge(std::vector<std::string>& lines);

template <StateSpace Space>
class TrackerOver : public Tracker {
 public:
  using States = Space::States;

  // The state space is made from these.
  template <typename... Arguments>
  explicit TrackerOver(Arguments&&... arguments) : space_(std::forward<Arguments>(arguments)...) {
    interface_ = &space_.interface();
    reach_ = space_.stamps().reach();
    free_variables_ = space_.free_variables();
    Restart(space_.Initial(), Duration::zero());
  }
  TrackerOver(const TrackerOver&) = delete;
  TrackerOver& operator=(const TrackerOver&) = delete;

  const Timing& timing() const { return space_.timing(); }
  Space& space() { return space_; }
  const States& states() const { return ahead_.states; }
  States StatesAt(Duration stamp) const { return space_.At(states(), stamp); }

  // Takes over from another tracker, whose states these are, at `stamp`.
  void Resume(States states, Duration stamp) {
    ahead_.states = std::move(states);
    MoveTo(stamp);
  }

  const absl::Status& status() const final { return space_.status(); }

  DeadlineOwner deadline_owner() final {
    if (!deadline()) return DeadlineOwner::kNobody;
    if (!owner_) owner_ = space_.OwnerOf(ahead_);
    return *owner_;
  }

  bool OthersOwe() final {
    if (deadline_owner() != DeadlineOwner::kEnvironment) return ProgramsDeadline().has_value();
    if (!simulator_can_meet_) simulator_can_meet_ = space_.SimulatorCanMeet(ahead_);
    return *simulator_can_meet_;
  }

  bool Wait(Duration stamp) final {
    MoveHorizonTo(stamp + kNanosecond);
    if (stamp > deadline().value_or(stamp)) return false;
    ahead_.silent_until = stamp;
    return true;
  }

  bool Take(const Action& action, Duration stamp, Order order = Order::kProgramFirst) override {
    const bool input = interface().IsInput(action);
    crossings_.Expire(stamp);
    MoveHorizonTo(stamp + Space::kHeadroom);
    States after = input ? States() : crossings_.Try(action, stamp);
    Extend(after, space_.After(states(), action, stamp, Rules::kWhole));
    if (after.empty()) return false;

    after = space_.AcceptEvent(ahead_, action, stamp, std::move(after));
    if (input) {
      crossings_.NoteInput(action, stamp, order, std::move(ahead_.states));
    } else {
      crossings_.NoteOutput();
    }
    Restart(std::move(after), stamp);
    return true;
  }

  void DropEnvironment() override {
    ahead_.rules = Rules::kProgram;
    MoveTo(deadline().value_or(horizon()));
  }

  SignalMatch MatchSignals(const Action& action, Duration stamp) final {
    return Wait(stamp) ? space_.MatchSignals(states(), action, stamp) : SignalMatch();
  }

  absl::StatusOr<std::vector<Action>> Interleave(const std::vector<OutputSequence>& connections,
                                                 Duration stamp) final {
    crossings_.Expire(stamp);
    return Interleaving(space_, crossings_, connections, stamp).From(StatesAt(stamp));
  }

  std::vector<EnabledAction> Enabled(std::span<const semantics::Assignment> chosen) final {
    return space_.Enabled(states(), chosen);
  }
  std::vector<EnabledAction> EnabledLike(const Action& action) final {
    return space_.EnabledLike(states(), action);
  }
  WindowSet Refusals(const Action& input) final { return space_.Refusals(states(), input); }
  bool TakesAtOnce(const Action& input, Duration stamp) final {
    return space_.TakesAtOnce(states(), input, stamp);
  }
  bool EnvironmentMayHurry() final { return space_.EnvironmentMayHurry(states()); }
  bool PickSignals(Event& input, Random* random) final {
    if (input.action.signals.empty()) return true;
    if (random == nullptr) MoveHorizonTo(input.time + Space::kHeadroom);
    return space_.PickSignals(states(), input, random);
  }

  std::vector<EnabledAction> EnabledOutputs() final { return space_.EnabledOutputs(states()); }

  // After Take has refused an output: whether only the environment stood in its way.
  bool ProgramAllows(const Action& output, Duration stamp) {
    if (stamp > deadline().value_or(stamp)) return !ProgramsDeadline();
    return space_.ProgramAllows(states(), output, stamp);
  }

  OutputMismatch MismatchOf(const Action& output, Duration stamp) final {
    if (ProgramAllows(output, stamp)) return {.unreceived = true};
    crossings_.Expire(stamp);
    const bool crossed = std::ranges::any_of(crossings_.before(), [&](const States& before) {
      return !space_.After(before, output, stamp, Rules::kProgram).empty();
    });
    std::optional<Duration> miss;
    for (const Window window : space_.MissedWindows(states(), output, stamp)) {
      if (!miss || abs(window.OffsetOf(stamp)) < abs(*miss)) miss = window.OffsetOf(stamp);
    }
    return {.crossed = crossed, .miss = miss};
  }

  std::optional<std::string> Forbidden(std::optional<Duration> stamp) final {
    return space_.Forbidden(ahead_, stamp);
  }

  std::optional<std::string> Excuse(const Result& /*failure*/, Duration /*watched*/) override {
    if (!ahead_.inputs_are_in_doubt) return std::nullopt;
    return "after inputs that the environment may not be able to give";
  }

  void Complete(Result& result) final {
    States last = status().ok() ? FinalStates(result.time) : States();
    space_.Conclude(ahead_, last, result);
    result.coverage = CoverageOf(interface().model(), last);
    std::vector<std::set<int>> possible(result.coverage.edges.size());
    for (const auto& state : last) {
      space_.ForEachLocation(state,
                             [&](model::Part at) { possible[at.process].insert(at.number); });
    }
    for (const std::set<int>& one : possible) result.locations.emplace_back(one.begin(), one.end());
    if (!status().ok() || result.verdict == Verdict::kPass) return;

    for (const auto& state : last) result.states.push_back(space_.Describe(state));
    Abridge(result.states);
    const bool at_its_time = Space::kValuesFlow && result.cause == Cause::kWrongValues;
    if (deadline_owner() != DeadlineOwner::kEnvironment) result.deadline = deadline();
    ExplainAllowed(interface(), space_.EnabledOutputs(at_its_time ? last : states()),
                   {ahead_.last_event, horizon()}, result);
  }

 private:
  void Restart(States after_event, Duration stamp) {
    ahead_.after_event = std::move(after_event);
    ahead_.last_event = stamp;
    ahead_.has_moved = false;
    LookAhead(ahead_.after_event, stamp);
  }

  void MoveTo(Duration stamp) {
    ahead_.has_moved = true;
    LookAhead(space_.AcceptSilence(ahead_, stamp), stamp);
  }

  // Stops short at a deadline.
  void MoveHorizonTo(Duration stamp) {
    while (!deadline() && horizon() < stamp && status().ok()) MoveTo(horizon());
  }

  void LookAhead(const States& from, Duration stamp) {
    horizon_ = space_.LookAhead(from, stamp, ahead_);
    const Duration last = LastStamp(space_, states());
    ahead_.deadline = deadline_ = last <= horizon() ? std::optional(last) : std::nullopt;
    owner_.reset();
    simulator_can_meet_.reset();
  }

  // Those at `stamp`, or at the nearest time that is held: after the program's end the tracker has
  // moved on, to judge the silence that follows. Clean runs are preferred.
  States FinalStates(Duration stamp) const {
    Duration earliest = Duration::max();
    bool clean = false;
    for (const auto& state : states()) {
      earliest = std::min(earliest, space_.StampsOf(state).first);
      clean = clean || IsClean(state);
    }
    const Duration latest = clean ? deadline().value_or(horizon()) : horizon();
    States last = StatesAt(std::max(std::min(stamp, latest), earliest));
    std::erase_if(last, [&](const auto& state) { return clean && !IsClean(state); });
    return last;
  }

  Space space_;
  Crossings<Space> crossings_{space_};
  Lookahead<States> ahead_;

  // Each takes a search, so it is worked out on demand.
  std::optional<DeadlineOwner> owner_;
  std::optional<bool> simulator_can_meet_;
};

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_TRACKER_H_
