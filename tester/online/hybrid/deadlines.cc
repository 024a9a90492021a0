#include <algorithm>

#include "absl/strings/str_cat.h"
#include "tester/online/hybrid/space.h"
#include "vclock/base/containers.h"

namespace lockstep::hybrid {
namespace {

using online::DeadlineOwner;

// For finding out who could let time go on.
constexpr size_t kStatesForBlame = 128;

}  // namespace

// Whether forbidden runs, and only those, go on after the deadline.
bool Deadlines::EndsInBreach(const Ahead& ahead) const {
  const auto goes_on = [&](const State& state) {
    return !state.clean && StampsOf(state).last > *ahead.deadline;
  };
  return is_forced_to_breach_ || std::ranges::any_of(ahead.states, goes_on);
}

// Whether time can pass the deadline, with the help of the `silent` labels. Nothing if that is too
// much to find out.
std::optional<bool> Deadlines::Outlast(Duration deadline, States from, Rules rules,
                                       const std::vector<int>& silent) {
  for (State& state : from) state.clean = false;
  const std::optional<States> reached = explorer_.Explore(
      from, {deadline + kNanosecond, rules, silent, kStatesForBlame + (2 * from.size()), deadline});
  if (!reached) return std::nullopt;
  return !reached->empty() && StampsOf(reached->back()).last > deadline;
}

// Labels have no sender, and one automaton may hold the invariants of both sides. So a deadline is
// the program's only if outputs would have met it, and the tester's if inputs are needed.
DeadlineOwner Deadlines::OwnerOf(const Ahead& ahead) {
  if (EndsInBreach(ahead)) return DeadlineOwner::kProgram;
  const Duration deadline = *ahead.deadline;
  const Rules rules = ahead.rules;
  const std::vector<int>& outputs = output_labels_;
  const bool split = rules == Rules::kWhole && options_.split.HasEnvironment();
  const States last = At(ahead.states, deadline);
  if (split && Outlast(deadline, last, Rules::kProgram, {}).value_or(true)) {
    return DeadlineOwner::kEnvironment;
  }
  const auto met = [&](const States& from, Rules whose, const std::vector<int>& labels) {
    return !outputs.empty() && Outlast(deadline, from, whose, labels).value_or(false);
  };
  if (met(ahead.states, rules, outputs) || met(last, rules, outputs))
    return DeadlineOwner::kProgram;
  if (rules == Rules::kWhole && !input_labels_.empty()) {
    const std::optional<States> fed = explorer_.Explore(
        last, {deadline, rules, input_labels_, kStatesForBlame + (2 * last.size())});
    if (!fed || Outlast(deadline, *fed, rules, outputs).value_or(true)) {
      return DeadlineOwner::kEnvironment;
    }
  }
  const bool owes = met(last, rules, interface().channels()) ||
                    (split && met(ahead.states, Rules::kProgram, outputs)) ||
                    (ahead.has_moved && met(ahead.after_event, rules, outputs));
  if (owes) return DeadlineOwner::kProgram;
  const auto is_lost = [&](const State& one) { return !one.clean || IsForcedToBreach(ahead, one); };
  is_forced_to_breach_ = std::ranges::any_of(last, IsClean) && std::ranges::all_of(last, is_lost);
  return is_forced_to_breach_ ? DeadlineOwner::kProgram : DeadlineOwner::kModel;
}

bool Deadlines::SimulatorCanMeet(const Ahead& ahead) {
  return others_labels_.size() > output_labels_.size() &&
         Outlast(*ahead.deadline, ahead.states, ahead.rules, others_labels_).value_or(false);
}

// Whether internal steps lead to a forbidden state, and out of all invariants that run out.
bool Deadlines::IsForcedToBreach(const Ahead& ahead, const State& from) {
  const Flow& flow = explorer_.dynamics().ModeOf(from.locations, ahead.rules).flow;
  if (flow.stops_time) return false;
  const ExploreOptions search = {*ahead.deadline, ahead.rules, {}, kStatesForBlame};
  for (State& state : explorer_.Explore({from}, search).value_or(States())) {
    if (state.clean) continue;
    Rows kept;
    for (size_t instance = 0; instance < from.locations.size(); ++instance) {
      const int location = from.locations[instance];
      if (state.locations[instance] != location) continue;
      Extend(kept, network_.instances[instance].locations[location].invariant);
    }
    state.region.Delay(flow);
    if (state.region.Keep(kept) && stamps().KeepUntil(state.region, search.until + kNanosecond) &&
        StampsOf(state).last > search.until) {
      return true;
    }
  }
  return false;
}

// The forbidden condition that some of the states meet soonest, from `stamp` on.
const Condition* Deadlines::FirstBreach(const Ahead& ahead, Duration stamp) {
  const size_t clock = network_.time();
  const Range times = {.low = Limit{stamps().Units(stamp + stamps().any().first)}};
  const Condition* first = nullptr;
  Rational soonest;
  for (const State& state : ahead.states) {
    if (state.clean) continue;
    const Mode& mode = explorer_.dynamics().ModeOf(state.locations, ahead.rules);
    for (const Condition* condition : mode.forbidden) {
      Region region = state.region;
      if (!region.Keep(condition->rows) || !region.Keep(clock, times)) continue;
      const Rational time = stamps().TimesOf(region).low->value;
      if (first != nullptr && time >= soonest) continue;
      first = condition;
      soonest = time;
    }
  }
  return first;
}

std::optional<std::string> Deadlines::Forbidden(const Ahead& ahead, std::optional<Duration> stamp) {
  const bool breached = std::ranges::none_of(ahead.states, IsClean);
  const bool about_to = stamp && ahead.deadline && *ahead.deadline <= *stamp && EndsInBreach(ahead);
  if (ahead.states.empty() || (!breached && !about_to)) return std::nullopt;
  const Condition* condition = FirstBreach(ahead, breached ? Duration::zero() : *ahead.deadline);
  if (condition == nullptr) condition = breach_;
  const std::string clause = "the run reaches a state that the model forbids";
  return condition == nullptr ? clause : absl::StrCat(clause, ": ", condition->text);
}

}  // namespace lockstep::hybrid
