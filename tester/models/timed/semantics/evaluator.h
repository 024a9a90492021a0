// Runs a model's guards, updates and invariants on the discrete part of a state, and hands back
// what they ask of the clocks, in ticks. Internal to this folder.
#ifndef TESTER_MODELS_TIMED_SEMANTICS_EVALUATOR_H_
#define TESTER_MODELS_TIMED_SEMANTICS_EVALUATOR_H_

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "tester/models/timed/model/machine.h"
#include "tester/models/timed/semantics/semantics.h"

namespace lockstep::semantics {

inline bool Contains(const ProcessSet* set, int process) {
  return set != nullptr && !set->empty() && (*set)[process];
}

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
  Evaluator(const model::Model& model, int64_t ticks_per_unit)
      : model_(model),
        machine_(model),
        ticks_per_unit_(ticks_per_unit),
        largest_value_(zone::Bound<Int>::kMaxValue / ticks_per_unit) {
    for (const model::Process& process : model.processes) {
      std::vector<KnownInvariant>& invariants = known_invariants_.emplace_back();
      for (const model::Location& location : process.locations) {
        invariants.push_back({.known = location.invariant.empty()});
      }
    }
  }

  // Whether the guard can hold as far as the variables go. If so, appends its constraints and sets
  // `channel`. An invalid evaluation is no error if the constraints before it exclude all of
  // `zone`.
  [[gnu::always_inline]] bool Guard(const Discrete& discrete, const zone::Zone<Int>& zone,
                                    Move move, Constraints<Int>& constraints, int& channel) {
    const model::Edge& edge = Select(model_, move, machine_);
    machine_.effects().constraints.clear();
    bool valid = edge.guard.empty() || machine_.Evaluate(edge.guard, discrete.data());
    if (valid && !edge.guard.empty() && machine_.result() == 0) return false;
    valid = valid && (edge.channel.empty() || machine_.Evaluate(edge.channel, discrete.data()));
    if (!valid) {
      Constraints<Int> before;
      zone::Zone<Int> reached = zone;
      return TakeConstraints(edge.guard, before) && ConstrainAll<Int>(reached, before) &&
             FailWith(machine_.failure(), In(move));
    }
    channel = kNoChannel;
    if (edge.direction != model::Direction::kInternal) {
      channel = edge.channel.empty() ? edge.channels[0] : machine_.result();
    }
    return TakeConstraints(edge.guard, constraints);
  }

  // Runs the updates and moves the processes.
  bool Update(const Transition& transition, Discrete& discrete) {
    resets_.clear();
    if (!RunUpdate(model_.before_update, nullptr, discrete)) return false;
    for (const Move& move : transition.moves) {
      const model::Edge& edge = Select(model_, move, machine_);
      if (!RunUpdate(edge.update, &move, discrete)) return false;
      discrete[model_.variables.size() + move.process] = edge.target;
    }
    return RunUpdate(model_.after_update, nullptr, discrete);
  }

  // Each clock that the last call of Update set, once.
  const std::vector<Reset<Int>>& resets() const { return resets_; }

  // Whether the invariants can hold as far as the variables go.
  bool Invariants(const Discrete& discrete, const ProcessSet* relaxed) {
    invariants_.clear();
    machine_.effects().stopped.clear();
    const std::span<const int32_t> locations = std::span(discrete).last(known_invariants_.size());
    for (int process = 0; process < std::ssize(locations); ++process) {
      const KnownInvariant& cache = known_invariants_[process][locations[process]];
      if (!cache.known) {
        if (!Invariant(discrete, process, Contains(relaxed, process))) return false;
      } else if (!Contains(relaxed, process)) {
        for (const Constraint<Int>& constraint : cache.constraints)
          invariants_.push_back(constraint);
      }
    }
    return true;
  }

  // What the last call of Invariants found: the constraints, if they can hold, and the clocks that
  // are stopped, by relaxed processes too.
  Constraints<Int>& invariants() { return invariants_; }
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

  bool Invariant(const Discrete& discrete, int process, bool relaxed) {
    const int index = LocationOf(model_, discrete, process);
    const model::Location& location = model_.processes[process].locations[index];
    if (relaxed && !location.footprint.stops_clocks) return true;
    KnownInvariant& cache = known_invariants_[process][index];
    machine_.effects().constraints.clear();
    if (!machine_.Evaluate(location.invariant, discrete.data())) {
      return FailWith(machine_.failure(),
                      absl::StrCat("in the invariant of ", model_.processes[process].name, ".",
                                   location.name, ": "));
    }
    if (relaxed) return true;
    if (machine_.result() == 0) return false;
    if (location.footprint.reads.empty() && !location.footprint.stops_clocks) {
      cache.constraints.clear();
      cache.known = TakeConstraints(location.invariant, cache.constraints);
    }
    return TakeConstraints(location.invariant, invariants_);
  }

  bool Scale(int32_t value, model::Code code, Int& ticks) {
    if (std::abs(int64_t{value}) > largest_value_) {
      const std::string message = absl::StrCat(
          "the time ", value, " is too large; with this time unit the limit is ", largest_value_);
      return FailWith({message, code.place}, "");
    }
    ticks = static_cast<Int>(value * ticks_per_unit_);
    return true;
  }

  bool TakeConstraints(model::Code code, Constraints<Int>& constraints) {
    for (const model::ClockConstraint& constraint : machine_.effects().constraints) {
      Int ticks = 0;
      if (!Scale(constraint.bound, code, ticks)) return false;
      constraints.push_back(
          {constraint.left, constraint.right, zone::Bound<Int>::Of(ticks, constraint.strict)});
    }
    return true;
  }

  bool RunUpdate(model::Code code, const Move* move, Discrete& discrete) {
    if (code.empty()) return true;
    machine_.effects().resets.clear();
    if (!machine_.Run(code, discrete.data())) {
      return FailWith(machine_.failure(), move == nullptr ? "" : In(*move));
    }
    for (const auto [clock, value] : machine_.effects().resets) {
      const auto earlier = std::ranges::find(resets_, clock, &Reset<Int>::clock);
      Reset<Int>& reset =
          earlier == resets_.end() ? resets_.emplace_back(Reset<Int>{clock}) : *earlier;
      if (!Scale(value, code, reset.value)) return false;
    }
    return true;
  }

  [[gnu::cold]] bool FailWith(const model::Machine::Failure& failure, const std::string& where) {
    Fail(model_.EvaluationError(failure.place, (model_.outline ? "" : where) + failure.message));
    return false;
  }

  [[gnu::cold]] std::string In(Move move) const {
    return absl::StrCat("in ", model_.DescribeEdge(move.process, move.edge), ": ");
  }

  const model::Model& model_;
  model::Machine machine_;
  int64_t ticks_per_unit_;
  int64_t largest_value_;  // In units.
  std::vector<std::vector<KnownInvariant>> known_invariants_;
  std::vector<Reset<Int>> resets_;
  Constraints<Int> invariants_;
  absl::Status status_;
};

}  // namespace lockstep::semantics

#endif  // TESTER_MODELS_TIMED_SEMANTICS_EVALUATOR_H_
