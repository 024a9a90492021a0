// Runs a model's guards, updates and invariants on the discrete part of a state, and hands back
// what they ask of the clocks, in ticks. Internal to this folder.
#ifndef TESTER_MODELS_TIMED_SEMANTICS_EVALUATOR_H_
#define TESTER_MODELS_TIMED_SEMANTICS_EVALUATOR_H_

#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "tester/models/timed/model/machine.h"
#include "tester/models/timed/semantics/semantics.h"

namespace lockstep::semantics {

inline bool Contains(const ProcessSet* set, int process) {
  return set != nullptr && !set->empty() && (*set)[process];
}

// How many combinations of values an edge selects from.
int SelectionCount(const model::Edge& edge);

template <typename Int>
struct Constraint {
  zone::Clock left = 0;
  zone::Clock right = 0;
  zone::Bound<Int> bound;
};

template <typename Int>
using Constraints = std::vector<Constraint<Int>>;

template <typename Int>
bool ConstrainAll(zone::Zone<Int>& zone, std::span<const Constraint<Int>> constraints) {
  for (const auto& [left, right, bound] : constraints) {
    if (bound < zone.at(left, right) && !zone.Constrain(left, right, bound)) return false;
  }
  return true;
}

template <typename Int>
struct Reset {
  zone::Clock clock = 0;
  Int value = 0;
};

// After an invalid evaluation a method returns false, and the first such error is kept.
template <typename Int>
class Evaluator {
 public:
  Evaluator(const model::Model& model, int64_t ticks_per_unit);

  // Whether the guard can hold as far as the variables go. If so, appends its constraints and sets
  // `channel`. An invalid evaluation is no error if the constraints before it exclude all of
  // `zone`.
  bool Guard(const Discrete& discrete, const zone::Zone<Int>& zone, Move move,
             Constraints<Int>& constraints, int& channel);

  // Runs the updates, moves the processes, and lists each clock that is set, once.
  bool Update(const Transition& transition, Discrete& discrete, std::vector<Reset<Int>>& resets);

  // Whether the invariants can hold as far as the variables go. If so, lists their constraints.
  bool Invariants(const Discrete& discrete, const ProcessSet* relaxed,
                  Constraints<Int>& constraints);

  // The clocks that the last call of Invariants found stopped, by relaxed processes too.
  std::span<const zone::Clock> stopped() { return machine_.effects().stopped; }

  bool ok() const { return status_.ok(); }
  void Fail(absl::Status status) { status_.Update(std::move(status)); }
  absl::Status TakeStatus() { return std::exchange(status_, absl::OkStatus()); }

 private:
  // An invariant that reads no variable is run once.
  struct KnownInvariant {
    bool known = false;
    Constraints<Int> constraints;
  };

  const model::Edge& Select(Move move);
  bool Invariant(const Discrete& discrete, int process, bool relaxed,
                 Constraints<Int>& constraints);
  bool Scale(int32_t value, model::Code code, Int& ticks);
  bool TakeConstraints(model::Code code, Constraints<Int>& constraints);
  bool RunUpdate(model::Code code, const Move* move, Discrete& discrete,
                 std::vector<Reset<Int>>& resets);
  bool FailWith(const model::Machine::Failure& failure, const std::string& where);

  const model::Model& model_;
  model::Machine machine_;
  int64_t ticks_per_unit_;
  int64_t largest_value_;  // In units.
  std::vector<std::vector<KnownInvariant>> invariants_;
  absl::Status status_;
};

extern template class Evaluator<int32_t>;
extern template class Evaluator<int64_t>;

}  // namespace lockstep::semantics

#endif  // TESTER_MODELS_TIMED_SEMANTICS_EVALUATOR_H_
