// Finds where in a symbolic state a query's goal holds.
#ifndef TESTER_MODELS_TIMED_SEARCH_GOAL_H_
#define TESTER_MODELS_TIMED_SEARCH_GOAL_H_

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/models/timed/model/machine.h"
#include "tester/models/timed/semantics/semantics.h"

namespace lockstep::search {

template <typename Int>
class GoalTester {
 public:
  using Zones = std::vector<zone::Zone<Int>>;

  explicit GoalTester(const model::Model& model, const semantics::Options& options = {})
      : machine_(model), semantics_(model, options), ticks_per_unit_(options.ticks_per_unit) {}

  // The parts of the zone that satisfy the goal. The zone must hold all that delays lead to.
  absl::StatusOr<Zones> Satisfying(const model::Query& query, const semantics::State<Int>& state);

  // Whether the last error was in the model, met while looking for a deadlock, and not in the
  // query.
  bool model_failed() const { return model_failed_; }

  // Whether stopwatches may have hidden a deadlock in any state so far.
  bool may_have_missed_deadlocks() const { return may_have_missed_deadlocks_; }

 private:
  absl::Status FindLiveZones(const semantics::State<Int>& state);
  std::vector<int32_t> Operands(int32_t handle);
  Zones KeepAtom(const model::Formula& atom, Zones zones);
  Zones Filter(int32_t handle, Zones zones);
  absl::StatusOr<Zones> PartByPart(const model::Query& query, const semantics::State<Int>& state);

  model::Machine machine_;
  semantics::Semantics<Int> semantics_;
  int64_t ticks_per_unit_;
  bool model_failed_ = false;
  bool may_have_missed_deadlocks_ = false;
  Zones live_;  // From where an action is possible, now or after a delay.
};

extern template class GoalTester<int32_t>;
extern template class GoalTester<int64_t>;

}  // namespace lockstep::search

#endif  // TESTER_MODELS_TIMED_SEARCH_GOAL_H_
