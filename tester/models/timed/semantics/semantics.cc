#include "tester/models/timed/semantics/semantics.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "tester/models/timed/semantics/actions.h"
#include "tester/models/timed/semantics/clock_bounds.h"
#include "tester/models/timed/semantics/evaluator.h"
#include "vclock/base/status_macros.h"

namespace lockstep::semantics {

template <typename Int>
class Semantics<Int>::Engine {
 public:
  using Zone = zone::Zone<Int>;
  using Bound = zone::Bound<Int>;

  // Gets a successor whose clocks have not been set yet, so its zone is where the action is
  // enabled.
  using EnabledVisitor = absl::FunctionRef<void(const Transition&, State<Int>&)>;

  Engine(const model::Model& model, Options options)
      : model_(model),
        options_(WithRoles(model, std::move(options))),
        has_priorities_(HasPriorities(model)),
        evaluator_(model, options_.ticks_per_unit),
        finder_(model, options_.roles, evaluator_) {}

  const model::Model& model() const { return model_; }
  int dimension() const {
    return static_cast<int>(model_.clocks.size()) + options_.observer_clocks;
  }

  absl::Status ForEachEnabled(const State<Int>& state, const ActionFilter& filter,
                              EnabledVisitor visit) {
    if (has_priorities_) {
      VisitByPriority(state, filter, visit);
    } else {
      finder_.Find(state, filter, [&](const Transition& transition, Zone& zone) {
        std::swap(next_.zone, zone);
        if (Fire(state.discrete, filter, transition)) visit(transition, next_);
      });
    }
    return evaluator_.TakeStatus();
  }

  const std::vector<Reset<Int>>& resets() const { return resets_; }

  const Zone& source() const { return source_; }

  // Completes the successor that an EnabledVisitor was given.
  void ApplyResets(Zone& zone) {
    if (model_.has_stopwatches) source_ = zone;
    for (const auto& [clock, value] : resets_) zone.Reset(clock, value);
  }

  absl::StatusOr<bool> ApplyInvariants(State<Int>& state, const ProcessSet* relaxed, bool delay) {
    bool holds = evaluator_.Invariants(state.discrete, relaxed, invariants_);
    if (holds && delay && MayDelay(state, relaxed)) state.zone.Delay(evaluator_.stopped());
    holds = holds && ConstrainAll<Int>(state.zone, invariants_);
    if (!evaluator_.ok()) return evaluator_.TakeStatus();
    return holds;
  }

  absl::StatusOr<DelayRule> DelayRuleOf(const State<Int>& state, const ProcessSet* relaxed) {
    evaluator_.Invariants(state.discrete, relaxed, invariants_);
    DelayRule rule = {MayDelay(state, relaxed),
                      {evaluator_.stopped().begin(), evaluator_.stopped().end()}};
    if (!evaluator_.ok()) return evaluator_.TakeStatus();
    return rule;
  }

  // For each clock, the largest constant that it can still meet.
  const std::vector<Int>& LimitsOf(const Discrete& discrete);

 private:
  struct Candidate {
    std::pair<int, int> priority;  // Of the channel, then of the processes.
    Transition transition;
    Zone zone;
  };

  static Options WithRoles(const model::Model& model, Options options) {
    options.roles.resize(model.channels.size(), ChannelRole::kHidden);
    return options;
  }

  bool IsOpenInput(int channel) const {
    return channel != kNoChannel && options_.roles[channel] == ChannelRole::kOpenInput;
  }

  bool MayDelay(const State<Int>& state, const ProcessSet* relaxed);
  bool Fire(const Discrete& source, const ActionFilter& filter, const Transition& transition);
  std::vector<Candidate> CandidatesByPriority(const State<Int>& state, const ActionFilter& filter);
  void VisitByPriority(const State<Int>& state, const ActionFilter& filter, EnabledVisitor visit);

  const model::Model& model_;
  const Options options_;
  const bool has_priorities_;
  Evaluator<Int> evaluator_;
  ActionFinder<Int> finder_;
  State<Int> next_;
  Zone source_;
  std::vector<Reset<Int>> resets_;
  Constraints<Int> invariants_;
  std::optional<ClockBounds> bounds_;  // Only LimitsOf needs these.
  std::vector<int64_t> constants_;
  std::vector<Int> limits_;
};

template <typename Int>
bool Semantics<Int>::Engine::MayDelay(const State<Int>& state, const ProcessSet* relaxed) {
  for (int process = 0; process < std::ssize(model_.processes); ++process) {
    const int location = LocationOf(model_, state.discrete, process);
    if (model_.processes[process].locations[location].kind != model::Location::Kind::kNormal &&
        !Contains(relaxed, process)) {
      return false;
    }
  }
  return !finder_.UrgentActionEnabled(state, relaxed);
}

// Works out `next_.discrete` and `resets_`, and narrows `next_.zone` to the valuations that satisfy
// the new invariants once the clocks are set. Returns whether there are any.
template <typename Int>
bool Semantics<Int>::Engine::Fire(const Discrete& source, const ActionFilter& filter,
                                  const Transition& transition) {
  next_.discrete = source;
  if (IsOpenInput(transition.channel)) {
    for (const auto& [variable, value] : filter.values) next_.discrete[variable] = value;
  }
  if (!evaluator_.Update(transition, next_.discrete, resets_) ||
      !evaluator_.Invariants(next_.discrete, filter.relaxed, invariants_)) {
    return false;
  }
  if (!options_.set_clocks.empty() && transition.channel != kNoChannel) {
    for (const zone::Clock clock : options_.set_clocks[transition.channel]) {
      if (std::ranges::count(resets_, clock, &Reset<Int>::clock) == 0) continue;
      std::erase_if(invariants_, [&](const Constraint<Int>& one) {
        return one.left == clock || one.right == clock;
      });
    }
  }
  for (auto& [left, right, bound] : invariants_) {
    for (const auto& [clock, value] : resets_) {
      if (left == clock) {
        bound = bound + Bound::AtMost(-value);
        left = 0;
      }
      if (right == clock) {
        bound = bound + Bound::AtMost(value);
        right = 0;
      }
    }
  }
  return ConstrainAll<Int>(next_.zone, invariants_);
}

template <typename Int>
auto Semantics<Int>::Engine::CandidatesByPriority(const State<Int>& state,
                                                  const ActionFilter& filter)
    -> std::vector<Candidate> {
  ActionFilter everything = filter;
  everything.kind = ActionFilter::Kind::kAll;
  std::vector<Candidate> candidates;
  finder_.Find(state, everything, [&](const Transition& transition, Zone& zone) {
    if (IsOpenInput(transition.channel) && !finder_.Wanted(filter, transition.channel)) return;
    std::pair<int, int> priority;
    if (transition.channel != kNoChannel)
      priority.first = model_.channels[transition.channel].priority;
    for (const Move& move : transition.moves) {
      priority.second = std::max(priority.second, model_.processes[move.process].priority);
    }
    candidates.push_back({priority, transition, zone});
  });
  std::ranges::stable_sort(candidates, std::greater(), &Candidate::priority);
  while (!candidates.empty() && !finder_.Wanted(filter, candidates.back().transition.channel)) {
    candidates.pop_back();
  }
  return candidates;
}

// An action is blocked at just those valuations where one of higher priority has a successor.
template <typename Int>
void Semantics<Int>::Engine::VisitByPriority(const State<Int>& state, const ActionFilter& filter,
                                             EnabledVisitor visit) {
  std::vector<std::pair<std::pair<int, int>, Zone>> blockers;
  for (const Candidate& candidate : CandidatesByPriority(state, filter)) {
    std::vector<Zone> pieces = {candidate.zone};
    for (const auto& [priority, zone] : blockers) {
      if (priority == candidate.priority || pieces.empty()) break;
      zone::SubtractFromAll(zone, pieces);
    }
    const int channel = candidate.transition.channel;
    for (Zone& piece : pieces) {
      next_.zone = std::move(piece);
      if (!evaluator_.ok() || !Fire(state.discrete, filter, candidate.transition)) continue;
      if (!IsOpenInput(channel)) blockers.emplace_back(candidate.priority, next_.zone);
      if (finder_.Wanted(filter, channel)) visit(candidate.transition, next_);
    }
  }
}

template <typename Int>
const std::vector<Int>& Semantics<Int>::Engine::LimitsOf(const Discrete& discrete) {
  if (!bounds_) bounds_.emplace(model_, /*symmetric=*/true);
  constants_.resize(model_.clocks.size());
  bounds_->Find<int64_t>(discrete, constants_, constants_);
  limits_.assign(dimension(), Bound::kMaxValue);
  const int64_t ticks = options_.ticks_per_unit;
  for (size_t clock = 0; clock < constants_.size(); ++clock) {
    if (constants_[clock] < 0) {
      limits_[clock] = zone::kNeverCompared;
    } else if (constants_[clock] < Bound::kMaxValue / ticks) {
      limits_[clock] = static_cast<Int>(constants_[clock] * ticks);
    }
  }
  for (const model::ClockTest& test : bounds_->differences()) {
    if (constants_[test.left] < 0 || constants_[test.right] < 0) continue;
    limits_[test.left] = limits_[test.right] = Bound::kMaxValue;
  }
  for (const zone::Clock clock : options_.read_clocks) limits_[clock] = Bound::kMaxValue;
  return limits_;
}

template <typename Int>
Semantics<Int>::Semantics(const model::Model& model, Options options)
    : engine_(std::make_unique<Engine>(model, std::move(options))) {}

template <typename Int>
Semantics<Int>::Semantics(Semantics&&) noexcept = default;

template <typename Int>
Semantics<Int>& Semantics<Int>::operator=(Semantics&&) noexcept = default;

template <typename Int>
Semantics<Int>::~Semantics() = default;

template <typename Int>
const model::Model& Semantics<Int>::model() const {
  return engine_->model();
}

template <typename Int>
zone::Clock Semantics<Int>::ObserverClock(int index) const {
  return static_cast<int>(model().clocks.size()) + index;
}

template <typename Int>
absl::StatusOr<State<Int>> Semantics<Int>::Initial() {
  State<Int> state = {.zone = zone::Zone<Int>(engine_->dimension())};
  for (const model::Variable& variable : model().variables)
    state.discrete.push_back(variable.initial);
  for (const model::Process& process : model().processes) state.discrete.push_back(process.initial);
  ProcessSet unchecked(model().processes.size(), true);
  for (size_t i = 0; i < unchecked.size(); ++i) {
    unchecked[i] = false;
    ASSIGN_OR_RETURN(const bool holds, ApplyInvariants(state, &unchecked));
    if (holds) continue;
    const model::Process& process = model().processes[i];
    const model::Location& location = process.locations[process.initial];
    return model().InvalidAt(location.invariant.place,
                             absl::StrCat("the initial state breaks the invariant of ",
                                          process.name, ".", location.name));
  }
  return state;
}

template <typename Int>
absl::Status Semantics<Int>::ForEachAction(const State<Int>& state, const ActionFilter& filter,
                                           Visitor visit) {
  return engine_->ForEachEnabled(state, filter,
                                 [&](const Transition& transition, State<Int>& next) {
                                   engine_->ApplyResets(next.zone);
                                   visit(transition, next);
                                 });
}

template <typename Int>
absl::StatusOr<std::vector<zone::Zone<Int>>> Semantics<Int>::EnabledZones(
    const State<Int>& state, const ActionFilter& filter) {
  std::vector<zone::Zone<Int>> zones;
  RETURN_IF_ERROR(engine_->ForEachEnabled(
      state, filter, [&](const Transition&, State<Int>& next) { zones.push_back(next.zone); }));
  return zones;
}

template <typename Int>
std::vector<zone::Clock> Semantics<Int>::ResetClocks() const {
  std::vector<zone::Clock> clocks;
  for (const Reset<Int>& reset : engine_->resets()) clocks.push_back(reset.clock);
  return clocks;
}

template <typename Int>
const zone::Zone<Int>& Semantics<Int>::SourceZone() const {
  return engine_->source();
}

template <typename Int>
absl::StatusOr<bool> Semantics<Int>::Delay(State<Int>& state, const ProcessSet* relaxed) {
  return engine_->ApplyInvariants(state, relaxed, /*delay=*/true);
}

template <typename Int>
absl::StatusOr<bool> Semantics<Int>::ApplyInvariants(State<Int>& state, const ProcessSet* relaxed) {
  return engine_->ApplyInvariants(state, relaxed, /*delay=*/false);
}

template <typename Int>
absl::StatusOr<DelayRule> Semantics<Int>::DelayRuleOf(const State<Int>& state,
                                                      const ProcessSet* relaxed) {
  return engine_->DelayRuleOf(state, relaxed);
}

template <typename Int>
void Semantics<Int>::Normalize(State<Int>& state) {
  const std::vector<Int>& limits = engine_->LimitsOf(state.discrete);
  state.zone.Extrapolate(limits, limits);
}

template <typename Int>
std::vector<zone::Clock> Semantics<Int>::SpentClocks(const State<Int>& state) {
  const std::vector<Int>& limits = engine_->LimitsOf(state.discrete);
  std::vector<zone::Clock> spent;
  for (zone::Clock clock = 1; clock < state.zone.dimension(); ++clock) {
    if (state.zone.NegatedLower(clock) < zone::Bound<Int>::AtMost(-limits[clock])) {
      spent.push_back(clock);
    }
  }
  return spent;
}

template class Semantics<int32_t>;
template class Semantics<int64_t>;

}  // namespace lockstep::semantics
