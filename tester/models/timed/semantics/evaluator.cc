#include "tester/models/timed/semantics/evaluator.h"

#include <algorithm>
#include <cstdlib>

#include "absl/strings/str_cat.h"

namespace lockstep::semantics {

int SelectionCount(const model::Edge& edge) {
  int64_t count = 1;
  for (const model::Selection& selection : edge.selections) count *= selection.range.size();
  return static_cast<int>(count);
}

template <typename Int>
Evaluator<Int>::Evaluator(const model::Model& model, int64_t ticks_per_unit)
    : model_(model),
      machine_(model),
      ticks_per_unit_(ticks_per_unit),
      largest_value_(zone::Bound<Int>::kMaxValue / ticks_per_unit) {
  for (const model::Process& process : model.processes) {
    std::vector<KnownInvariant>& invariants = invariants_.emplace_back();
    for (const model::Location& location : process.locations) {
      invariants.push_back({.known = location.invariant.empty()});
    }
  }
}

template <typename Int>
bool Evaluator<Int>::FailWith(const model::Machine::Failure& failure, const std::string& where) {
  Fail(model_.InvalidAt(failure.place, (model_.outline ? "" : where) + failure.message));
  return false;
}

template <typename Int>
bool Evaluator<Int>::Scale(int32_t value, model::Code code, Int& ticks) {
  if (std::abs(int64_t{value}) > largest_value_) {
    return FailWith(
        {absl::StrCat("the time ", value, " is too large; with this time unit the limit is ",
                      largest_value_),
         code.place},
        "");
  }
  ticks = static_cast<Int>(value * ticks_per_unit_);
  return true;
}

template <typename Int>
bool Evaluator<Int>::TakeConstraints(model::Code code, Constraints<Int>& constraints) {
  for (const model::ClockConstraint& constraint : machine_.effects().constraints) {
    Int ticks = 0;
    if (!Scale(constraint.bound, code, ticks)) return false;
    constraints.push_back(
        {constraint.left, constraint.right, zone::Bound<Int>::Of(ticks, constraint.strict)});
  }
  return true;
}

template <typename Int>
inline const model::Edge& Evaluator<Int>::Select(Move move) {
  const model::Edge& edge = model_.processes[move.process].edges[move.edge];
  ForEachSelected(edge, move.selection, [&](const model::Selection& selection, int32_t value) {
    machine_.SetLocal(selection.local, value);
  });
  return edge;
}

template <typename Int>
bool Evaluator<Int>::Guard(const Discrete& discrete, const zone::Zone<Int>& zone, Move move,
                           Constraints<Int>& constraints, int& channel) {
  const model::Edge& edge = Select(move);
  machine_.effects().constraints.clear();
  bool valid = edge.guard.empty() || machine_.Evaluate(edge.guard, discrete.data());
  if (valid && !edge.guard.empty() && machine_.result() == 0) return false;
  valid = valid && (edge.channel.empty() || machine_.Evaluate(edge.channel, discrete.data()));
  if (!valid) {
    Constraints<Int> before;
    zone::Zone<Int> reached = zone;
    return TakeConstraints(edge.guard, before) && ConstrainAll<Int>(reached, before) &&
           FailWith(machine_.failure(),
                    absl::StrCat("in ", model_.DescribeEdge(move.process, move.edge), ": "));
  }
  channel = kNoChannel;
  if (edge.direction != model::Direction::kInternal) {
    channel = edge.channel.empty() ? edge.channels[0] : machine_.result();
  }
  return TakeConstraints(edge.guard, constraints);
}

template <typename Int>
bool Evaluator<Int>::RunUpdate(model::Code code, const Move* move, Discrete& discrete,
                               std::vector<Reset<Int>>& resets) {
  if (code.empty()) return true;
  machine_.effects().resets.clear();
  if (!machine_.Run(code, discrete.data())) {
    return FailWith(
        machine_.failure(),
        move == nullptr
            ? ""
            : absl::StrCat("in ", model_.DescribeEdge(move->process, move->edge), ": "));
  }
  for (const auto [clock, value] : machine_.effects().resets) {
    const auto earlier = std::ranges::find(resets, clock, &Reset<Int>::clock);
    Reset<Int>& reset = earlier == resets.end() ? resets.emplace_back(Reset<Int>{clock}) : *earlier;
    if (!Scale(value, code, reset.value)) return false;
  }
  return true;
}

template <typename Int>
bool Evaluator<Int>::Update(const Transition& transition, Discrete& discrete,
                            std::vector<Reset<Int>>& resets) {
  resets.clear();
  if (!RunUpdate(model_.before_update, nullptr, discrete, resets)) return false;
  for (const Move& move : transition.moves) {
    const model::Edge& edge = Select(move);
    if (!RunUpdate(edge.update, &move, discrete, resets)) return false;
    discrete[model_.variables.size() + move.process] = edge.target;
  }
  return RunUpdate(model_.after_update, nullptr, discrete, resets);
}

template <typename Int>
bool Evaluator<Int>::Invariant(const Discrete& discrete, int process, bool relaxed,
                               Constraints<Int>& constraints) {
  const int index = LocationOf(model_, discrete, process);
  const model::Location& location = model_.processes[process].locations[index];
  if (relaxed && !location.may_stop_clocks) return true;
  KnownInvariant& cache = invariants_[process][index];
  machine_.effects().constraints.clear();
  if (!machine_.Evaluate(location.invariant, discrete.data())) {
    return FailWith(machine_.failure(),
                    absl::StrCat("in the invariant of ", model_.processes[process].name, ".",
                                 location.name, ": "));
  }
  if (relaxed) return true;
  if (machine_.result() == 0) return false;
  if (location.footprint.reads.empty() && !location.may_stop_clocks) {
    cache.constraints.clear();
    cache.known = TakeConstraints(location.invariant, cache.constraints);
  }
  return TakeConstraints(location.invariant, constraints);
}

template <typename Int>
bool Evaluator<Int>::Invariants(const Discrete& discrete, const ProcessSet* relaxed,
                                Constraints<Int>& constraints) {
  constraints.clear();
  machine_.effects().stopped.clear();
  const std::span<const int32_t> locations = std::span(discrete).last(invariants_.size());
  for (int process = 0; process < std::ssize(locations); ++process) {
    const KnownInvariant& cache = invariants_[process][locations[process]];
    if (!cache.known) {
      if (!Invariant(discrete, process, Contains(relaxed, process), constraints)) return false;
    } else if (!Contains(relaxed, process)) {
      for (const Constraint<Int>& constraint : cache.constraints) constraints.push_back(constraint);
    }
  }
  return true;
}

template class Evaluator<int32_t>;
template class Evaluator<int64_t>;

}  // namespace lockstep::semantics
