#include "tester/models/timed/semantics/semantics.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "tester/models/timed/semantics/actions.h"
#include "tester/models/timed/semantics/clock_bounds.h"
#include "tester/models/timed/semantics/evaluator.h"
#include "vclock/base/errors.h"

namespace lockstep::semantics {
namespace {

using Priority = std::pair<int, int>;  // Of the channel, then of the processes.

template <typename Int>
struct Candidate {
  Priority priority;
  Transition transition;
  zone::Zone<Int> zone;
};

// The actions that are wanted and those that may block them, highest first.
template <typename Int>
std::vector<Candidate<Int>> CandidatesOf(const model::Model& model, ActionFinder<Int>& finder,
                                         const State<Int>& state, const ActionFilter& filter) {
  ActionFilter everything = filter;
  everything.kind = ActionFilter::Kind::kAll;
  std::vector<Candidate<Int>> candidates;
  finder.Find(state, everything, [&](const Transition& transition, zone::Zone<Int>& zone) {
    const int channel = transition.channel;
    if (finder.IsOpenInput(channel) && !finder.Wanted(filter, channel)) return;
    Priority priority = {channel == kNoChannel ? 0 : model.channels[channel].priority, 0};
    for (const Move& move : transition.moves) {
      priority.second = std::max(priority.second, model.processes[move.process].priority);
    }
    candidates.push_back({priority, transition, zone});
  });
  std::ranges::stable_sort(candidates, std::greater(), &Candidate<Int>::priority);
  while (!candidates.empty() && !finder.Wanted(filter, candidates.back().transition.channel)) {
    candidates.pop_back();
  }
  return candidates;
}

}  // namespace

template <typename Int>
Semantics<Int>::Semantics(const model::Model& model, Options options)
    : model_(model),
      options_(std::move(options)),
      has_priorities_(HasPriorities(model)),
      evaluator_(std::make_unique<Evaluator<Int>>(model, options_.ticks_per_unit)) {
  options_.roles.resize(model.channels.size(), ChannelRole::kHidden);
  finder_ = std::make_unique<ActionFinder<Int>>(model, options_.roles, *evaluator_);
}

template <typename Int>
Semantics<Int>::~Semantics() = default;

template <typename Int>
absl::StatusOr<State<Int>> Semantics<Int>::Initial() {
  State<Int> state = {Map(model_.variables, &model::Variable::initial),
                      zone::Zone<Int>(dimension())};
  Extend(state.discrete, Map(model_.processes, &model::Process::initial));
  ProcessSet unchecked(model_.processes.size(), true);
  for (size_t i = 0; i < unchecked.size(); ++i) {
    unchecked[i] = false;
    ASSIGN_OR_RETURN(const bool holds, ApplyInvariants(state, &unchecked));
    if (holds) continue;
    const model::Process& process = model_.processes[i];
    const model::Location& location = process.locations[process.initial];
    return model_.EvaluationError(location.invariant.place,
                                  absl::StrCat("the initial state breaks the invariant of ",
                                               process.name, ".", location.name));
  }
  return state;
}

// Works out `next_.discrete` and the resets, and narrows `next_.zone` to the valuations that
// satisfy the new invariants once the clocks are set. Returns whether there are any.
template <typename Int>
bool Semantics<Int>::Fire(const Discrete& source, const ActionFilter& filter,
                          const Transition& transition) {
  next_.discrete = source;
  if (finder_->IsOpenInput(transition.channel)) {
    for (const auto& [variable, value] : filter.values) next_.discrete[variable] = value;
  }
  if (!evaluator_->Update(transition, next_.discrete) ||
      !evaluator_->Invariants(next_.discrete, filter.relaxed)) {
    return false;
  }
  Constraints<Int>& invariants = evaluator_->invariants();
  if (!options_.set_clocks.empty() && transition.channel != kNoChannel) {
    for (const zone::Clock clock : options_.set_clocks[transition.channel]) {
      if (std::ranges::count(evaluator_->resets(), clock, &Reset<Int>::clock) == 0) continue;
      std::erase_if(invariants, [&](const Constraint<Int>& one) {
        return one.left == clock || one.right == clock;
      });
    }
  }
  for (auto& [left, right, bound] : invariants) {
    for (const auto& [clock, value] : evaluator_->resets()) {
      if (left == clock) {
        bound = bound + zone::Bound<Int>::AtMost(-value);
        left = 0;
      }
      if (right == clock) {
        bound = bound + zone::Bound<Int>::AtMost(value);
        right = 0;
      }
    }
  }
  return ConstrainAll<Int>(next_.zone, invariants);
}

// An action is blocked at just those valuations where one of higher priority has a successor.
template <typename Int>
void Semantics<Int>::VisitByPriority(const State<Int>& state, const ActionFilter& filter,
                                     Visitor visit) {
  std::vector<std::pair<Priority, zone::Zone<Int>>> blockers;
  for (const Candidate<Int>& candidate : CandidatesOf(model_, *finder_, state, filter)) {
    std::vector<zone::Zone<Int>> pieces = {candidate.zone};
    for (const auto& [priority, zone] : blockers) {
      if (priority == candidate.priority || pieces.empty()) break;
      zone::SubtractFromAll(zone, pieces);
    }
    const int channel = candidate.transition.channel;
    for (zone::Zone<Int>& piece : pieces) {
      next_.zone = std::move(piece);
      if (!evaluator_->ok() || !Fire(state.discrete, filter, candidate.transition)) continue;
      if (!finder_->IsOpenInput(channel)) blockers.emplace_back(candidate.priority, next_.zone);
      if (finder_->Wanted(filter, channel)) visit(candidate.transition, next_);
    }
  }
}

template <typename Int>
absl::Status Semantics<Int>::ForEachEnabled(const State<Int>& state, const ActionFilter& filter,
                                            auto visit) {
  if (has_priorities_) {
    VisitByPriority(state, filter, visit);
  } else {
    finder_->Find(state, filter, [&](const Transition& transition, zone::Zone<Int>& zone) {
      std::swap(next_.zone, zone);
      if (Fire(state.discrete, filter, transition)) visit(transition, next_);
    });
  }
  return evaluator_->TakeStatus();
}

template <typename Int>
absl::Status Semantics<Int>::ForEachAction(const State<Int>& state, const ActionFilter& filter,
                                           Visitor visit) {
  return ForEachEnabled(state, filter, [&](const Transition& transition, State<Int>& next) {
    if (filter.keeps_source || model_.has_stopwatches) source_ = next.zone;
    for (const auto& [clock, value] : evaluator_->resets()) next.zone.Reset(clock, value);
    visit(transition, next);
  });
}

template <typename Int>
absl::StatusOr<std::vector<zone::Zone<Int>>> Semantics<Int>::EnabledZones(
    const State<Int>& state, const ActionFilter& filter) {
  std::vector<zone::Zone<Int>> zones;
  RETURN_IF_ERROR(ForEachEnabled(
      state, filter, [&](const Transition&, State<Int>& next) { zones.push_back(next.zone); }));
  return zones;
}

template <typename Int>
std::vector<zone::Clock> Semantics<Int>::ResetClocks() const {
  return Map(evaluator_->resets(), &Reset<Int>::clock);
}

template <typename Int>
bool Semantics<Int>::MayDelay(const State<Int>& state, const ProcessSet* relaxed) {
  for (int process = 0; process < std::ssize(model_.processes); ++process) {
    const int location = LocationOf(model_, state.discrete, process);
    if (model_.processes[process].locations[location].kind != model::Location::Kind::kNormal &&
        !Contains(relaxed, process)) {
      return false;
    }
  }
  return !finder_->UrgentActionEnabled(state, relaxed);
}

template <typename Int>
absl::StatusOr<bool> Semantics<Int>::KeepInvariants(State<Int>& state, const ProcessSet* relaxed,
                                                    bool delay) {
  bool holds = evaluator_->Invariants(state.discrete, relaxed);
  if (holds && delay && MayDelay(state, relaxed)) state.zone.Delay(evaluator_->stopped());
  holds = holds && ConstrainAll<Int>(state.zone, evaluator_->invariants());
  if (!evaluator_->ok()) return evaluator_->TakeStatus();
  return holds;
}

template <typename Int>
absl::StatusOr<DelayRule> Semantics<Int>::DelayRuleOf(const State<Int>& state,
                                                      const ProcessSet* relaxed) {
  evaluator_->Invariants(state.discrete, relaxed);
  DelayRule rule = {MayDelay(state, relaxed),
                    {evaluator_->stopped().begin(), evaluator_->stopped().end()}};
  if (!evaluator_->ok()) return evaluator_->TakeStatus();
  return rule;
}

template <typename Int>
void Semantics<Int>::FindLimits(const Discrete& discrete) {
  constexpr Int kUnlimited = zone::Bound<Int>::kMaxValue;
  if (!bounds_) bounds_ = std::make_unique<ClockBounds>(model_, /*symmetric=*/true);
  constants_.resize(model_.clocks.size());
  bounds_->Find<int64_t>(discrete, constants_, constants_);
  limits_.assign(dimension(), kUnlimited);
  const int64_t ticks = options_.ticks_per_unit;
  for (size_t clock = 0; clock < constants_.size(); ++clock) {
    if (constants_[clock] < 0) {
      limits_[clock] = zone::kNeverCompared;
    } else if (constants_[clock] < kUnlimited / ticks) {
      limits_[clock] = static_cast<Int>(constants_[clock] * ticks);
    }
  }
  for (const model::ClockTest& test : bounds_->differences()) {
    if (constants_[test.left] < 0 || constants_[test.right] < 0) continue;
    limits_[test.left] = limits_[test.right] = kUnlimited;
  }
  for (const zone::Clock clock : options_.read_clocks) limits_[clock] = kUnlimited;
}

template <typename Int>
void Semantics<Int>::Normalize(State<Int>& state) {
  FindLimits(state.discrete);
  state.zone.Extrapolate(limits_, limits_);
}

template <typename Int>
std::vector<zone::Clock> Semantics<Int>::SpentClocks(const State<Int>& state) {
  FindLimits(state.discrete);
  std::vector<zone::Clock> spent;
  for (zone::Clock clock = 1; clock < state.zone.dimension(); ++clock) {
    if (state.zone.NegatedLower(clock) < zone::Bound<Int>::AtMost(-limits_[clock])) {
      spent.push_back(clock);
    }
  }
  return spent;
}

template class Semantics<int32_t>;
template class Semantics<int64_t>;

}  // namespace lockstep::semantics
