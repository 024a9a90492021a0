// semantics/ is the one place that knows what a model means: which actions a symbolic state has,
// where they lead, and how long it may wait. Search and the online tester both step through this
// class, so that they cannot disagree.
//
// Actions and delays are separate steps. An invalid evaluation (a value or an index out of range, a
// division by zero, an endless loop) comes back as an OutOfRange status that is ready to print,
// with the file, line, process and edge.
#ifndef TESTER_MODELS_TIMED_SEMANTICS_SEMANTICS_H_
#define TESTER_MODELS_TIMED_SEMANTICS_SEMANTICS_H_

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "tester/models/timed/model/model.h"
#include "tester/models/timed/semantics/state.h"
#include "tester/models/timed/zone/zone.h"

namespace lockstep::semantics {

enum class ChannelRole : uint8_t {
  kHidden,      // Its synchronisations are internal steps.
  kObservable,  // Both ends are in the model.

  // The sender is outside, and the model's own sending edges never fire. A binary channel fires
  // with one receiver; a broadcast with all who can receive, even none. It is never urgent, and its
  // priority blocks nothing, since the outside need not send.
  kOpenInput,

  // The outside always receives. A binary channel fires with its sender alone; a broadcast also
  // takes along the model's own receivers.
  kOpenOutput,
};

enum class ChannelUse : uint8_t { kInternal, kInput, kOutput };

// There is a use for each channel. In an open model the environment is outside, but an output that
// one of the program's processes sends to another still moves them both.
std::vector<ChannelRole> RolesOf(const model::Model& model, const std::vector<ChannelUse>& uses,
                                 bool open);

struct Options {
  // Clocks that the model cannot see. They start at 0 and never stop; the caller constrains,
  // resets and shifts them in the zone.
  int observer_clocks = 0;

  // Zones count in ticks: every constant of the model is multiplied by this. A product beyond
  // Bound::kMaxValue is an invalid evaluation.
  int64_t ticks_per_unit = 1;

  // One for each channel, or empty if all are hidden.
  std::vector<ChannelRole> roles;

  // Clocks of the model whose values the caller reads, so that Normalize must keep them.
  std::vector<zone::Clock> read_clocks;

  // For each channel, or empty: the clocks to which the caller gives a value of its own where an
  // action resets them. The invariants on those are then left for the caller to apply.
  std::vector<std::vector<zone::Clock>> set_clocks;
};

// One flag for each process, or empty for no process.
using ProcessSet = std::vector<bool>;

struct Assignment {
  int variable = 0;
  int32_t value = 0;
};

// Which actions are wanted, and under what rules.
struct ActionFilter {
  enum class Kind : uint8_t {
    kAll,
    kInternal,    // Edges with no synchronisation, and hidden channels.
    kObservable,  // All the others.
    kChannel,     // Only `channel`.
  };

  Kind kind = Kind::kAll;
  int channel = kNoChannel;

  // Stored when an open input fires: after the guards, which see the source state, and before the
  // receivers' updates. Each value must be in its variable's range.
  std::span<const Assignment> values;

  // Processes whose invariants and committed locations are ignored. They still move.
  const ProcessSet* relaxed = nullptr;

  // Processes that take part in no action. Add them to `relaxed` to leave them out altogether.
  const ProcessSet* frozen = nullptr;

  bool keeps_source = false;  // For SourceZone, at the cost of a copy for each action.
};

// How time passes in a state.
struct DelayRule {
  bool may_delay = true;
  std::vector<zone::Clock> stopped;
};

template <typename Int>
class ActionFinder;
template <typename Int>
class Evaluator;
class ClockBounds;

// Holds scratch space, so each thread needs its own. Making one costs about a pass over the model,
// and states may pass between two that have the same model, observer clocks and ticks.
template <typename Int>
class Semantics {
 public:
  // Both arguments are scratch that is valid during the call; the visitor may change or move from
  // the state. It may call any method but ForEachAction and EnabledZones.
  using Visitor = absl::FunctionRef<void(const Transition&, State<Int>&)>;

  // `model` must outlive this.
  explicit Semantics(const model::Model& model, Options options = {});
  ~Semantics();

  const model::Model& model() const { return model_; }

  // The zone's number for an observer clock, counted from 0.
  zone::Clock ObserverClock(int index) const {
    return static_cast<int>(model_.clocks.size()) + index;
  }

  // The state at time 0, before any delay. An error if it breaks an invariant.
  absl::StatusOr<State<Int>> Initial();

  // Visits each action of `state` and its successor, in a fixed order, with no delay before or
  // after. A successor satisfies all invariants, and its observer clocks tell when the action can
  // happen. One transition may be visited with several zones, where priorities or the clock guards
  // of broadcast receivers cut the zone up.
  absl::Status ForEachAction(const State<Int>& state, const ActionFilter& filter, Visitor visit);

  // For a visitor of ForEachAction: the clocks that the action at hand sets.
  std::vector<zone::Clock> ResetClocks() const;

  // Likewise, with `keeps_source` or stopwatches: the part of the zone that the action starts from.
  const zone::Zone<Int>& SourceZone() const { return source_; }

  // Adds to the zone all that a delay reaches within the invariants: nothing, if a process is in
  // an urgent or committed location or an urgent synchronisation is enabled. All of that is ignored
  // for processes in `relaxed`; the urgency of a channel belongs to its sender. Returns false, and
  // spoils the state, if none of it satisfies the invariants. That takes a state made under other
  // rules.
  absl::StatusOr<bool> Delay(State<Int>& state, const ProcessSet* relaxed = nullptr) {
    return KeepInvariants(state, relaxed, /*delay=*/true);
  }

  // Keeps the part of the zone that satisfies the invariants; returns false if there is none.
  absl::StatusOr<bool> ApplyInvariants(State<Int>& state, const ProcessSet* relaxed = nullptr) {
    return KeepInvariants(state, relaxed, /*delay=*/false);
  }

  absl::StatusOr<DelayRule> DelayRuleOf(const State<Int>& state,
                                        const ProcessSet* relaxed = nullptr);

  // Forgets what can no longer matter: the value of a clock that will be set before it is next
  // tested, and by how much a clock has passed the largest constant that it can still meet. The
  // state keeps exactly its timed traces, relaxed ones too, and its observer clocks. Calling this
  // after each event, and shifting the observer clocks back, keeps state sets and their bounds
  // small for ever. (A clock in a difference constraint is forgotten only in the first way.)
  void Normalize(State<Int>& state);

  // The clocks whose values Normalize would forget altogether.
  std::vector<zone::Clock> SpentClocks(const State<Int>& state);

  // For each visit that ForEachAction would make, the part of the zone that the action starts from.
  absl::StatusOr<std::vector<zone::Zone<Int>>> EnabledZones(const State<Int>& state,
                                                            const ActionFilter& filter = {});

 private:
  int dimension() const { return ObserverClock(options_.observer_clocks); }

  // These visit successors whose clocks have not been set yet, so each zone is where the action is
  // enabled.
  absl::Status ForEachEnabled(const State<Int>& state, const ActionFilter& filter, auto visit);
  void VisitByPriority(const State<Int>& state, const ActionFilter& filter, Visitor visit);

  bool Fire(const Discrete& source, const ActionFilter& filter, const Transition& transition);
  bool MayDelay(const State<Int>& state, const ProcessSet* relaxed);
  absl::StatusOr<bool> KeepInvariants(State<Int>& state, const ProcessSet* relaxed, bool delay);
  void FindLimits(const Discrete& discrete);

  const model::Model& model_;
  Options options_;
  const bool has_priorities_;
  const std::unique_ptr<Evaluator<Int>> evaluator_;
  std::unique_ptr<ActionFinder<Int>> finder_;
  State<Int> next_;
  zone::Zone<Int> source_;
  std::unique_ptr<ClockBounds> bounds_;  // Only FindLimits needs these.
  std::vector<int64_t> constants_;
  std::vector<Int> limits_;  // For each clock, the largest constant that it can still meet.
};

extern template class Semantics<int32_t>;
extern template class Semantics<int64_t>;

}  // namespace lockstep::semantics

#endif  // TESTER_MODELS_TIMED_SEMANTICS_SEMANTICS_H_
