#include "tester/models/timed/search/search.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "tester/models/timed/model/outline.h"
#include "tester/models/timed/search/abstraction.h"
#include "tester/models/timed/search/goal.h"
#include "tester/models/timed/search/store.h"
#include "tester/models/timed/semantics/clock_bounds.h"
#include "tester/models/timed/semantics/semantics.h"
#include "vclock/base/errors.h"

namespace lockstep::search {
namespace {

using StopReason = Result::StopReason;

constexpr int64_t kSuccessorsBetweenCalls = 256;

template <typename Int>
class Searcher {
 public:
  using State = semantics::State<Int>;

  Searcher(const model::Model& model, const semantics::ClockBounds& bounds, const Options& options)
      : model_(model),
        options_(options),
        semantics_(model),
        goals_(model),
        abstraction_(bounds, model.clocks.size()),
        store_(model, options.memory_limit),
        widens_too_far_(model.has_stopwatches && !bounds.differences().empty()) {}

  Result Run() && {
    for (const model::Query& query : model_.queries) {
      if (query.status.ok()) open_.push_back(result_.answers.size());
      result_.answers.push_back({.error = query.status});
    }
    if (absl::StatusOr<State> initial = semantics_.Initial(); !initial.ok()) {
      result_.stop_reason = StopReason::kModelError;
      result_.error = initial.status();
    } else if (open_.empty()) {
      result_.stop_reason = StopReason::kAllAnswered;
    } else {
      try {
        Explore(*std::move(initial));
      } catch (const std::bad_alloc&) {  // The store counts only what it keeps.
        Stop(StopReason::kMemoryLimit);
      }
    }
    UpdateStatistics();
    if (stopped()) return std::move(result_);
    for (const size_t index : open_) Conclude(index, /*found=*/false);
    return std::move(result_);
  }

 private:
  bool stopped() const { return result_.stop_reason != StopReason::kExhausted; }
  void Stop(StopReason stop_reason) {
    if (!stopped()) result_.stop_reason = stop_reason;
  }

  bool KeepGoing() {
    if (++successors_ % kSuccessorsBetweenCalls == 0 && options_.keep_going) {
      UpdateStatistics();
      if (!options_.keep_going(result_.statistics)) Stop(StopReason::kStopped);
    }
    return !stopped();
  }

  void UpdateStatistics() {
    Statistics& statistics = result_.statistics;
    statistics.discrete_states = store_.discrete_count();
    statistics.zones = store_.zone_count();
    statistics.waiting = store_.node_count() - next_;
    statistics.bytes = store_.bytes();
  }

  Path PathTo(Predecessor from, const State& state) const {
    if (from.parent == kNoId) return {};
    Path path = store_.PathTo(from.parent);
    path.push_back({from.transition, state.discrete});
    return path;
  }

  void FailModel(const absl::Status& error, const Path& path) {
    if (!result_.error.ok()) return;
    result_.stop_reason = StopReason::kModelError;
    result_.error = error;
    result_.error_is_approximate = zones_too_large_;
    if (zones_too_large_) {
      constexpr absl::string_view kDoubt =
          "\n  With stopwatches the search is approximate, so no real run may get here.";
      result_.error = absl::Status(error.code(), absl::StrCat(error.message(), kDoubt));
    }
    result_.error_trace = MakeTrace(model_, path, nullptr);
  }

  // Returns whether the query is answered.
  bool TryToAnswer(size_t index, const State& state, Predecessor from) {
    const model::Query& query = model_.queries[index];
    const auto satisfying = goals_.Satisfying(query, state);
    if (satisfying.ok() && satisfying->empty()) return false;
    if (!satisfying.ok() && goals_.model_failed()) {
      FailModel(satisfying.status(), PathTo(from, state));
      return false;
    }
    Answer& answer = result_.answers[index];
    answer.error = satisfying.status();
    answer.trace = MakeTrace(model_, PathTo(from, state), satisfying.ok() ? &query : nullptr);
    if (satisfying.ok()) Conclude(index, /*found=*/true);
    return true;
  }

  // Zones that are too large hide no state, and exact times confirm one that is found.
  void Conclude(size_t index, bool found) {
    const model::Query& query = model_.queries[index];
    Answer& answer = result_.answers[index];
    answer.approximate = (model_.has_stopwatches && found && !answer.trace->timed) ||
                         (query.footprint.mentions_deadlock &&
                          (widens_too_far_ || goals_.may_have_missed_deadlocks()));
    if (const model::Outline* outline = model_.outline.get()) {
      answer.doubt = found && outline->missing_action.empty() ? outline->doubtful_guards
                                                              : outline->missing_action;
    }
    if (answer.approximate || !answer.doubt.empty()) {
      answer.trace.reset();
    } else {
      answer.holds = found == (query.kind == model::Query::Kind::kPossibly);
    }
  }

  absl::Status Delay(State& state) {
    if (!model_.has_stopwatches || zones_too_large_) return semantics_.Delay(state).status();
    ASSIGN_OR_RETURN(const semantics::DelayRule rule, semantics_.DelayRuleOf(state));
    const State before = state;
    const absl::Status status = semantics_.Delay(state).status();
    zones_too_large_ = !before.zone.MovesExactlyTo(state.zone, rule.stopped);
    return status;
  }

  void Reach(State& state, Predecessor from) {
    if (!KeepGoing()) return;
    if (const absl::Status delayed = Delay(state); !delayed.ok()) {
      FailModel(delayed, PathTo(from, state));
      return;
    }
    // Most successors are covered, and that shows without the cost of widening them.
    const Id discrete = store_.Intern(state.discrete);
    if (store_.Covers(discrete, state.zone)) return;
    std::erase_if(open_, [&](size_t index) { return TryToAnswer(index, state, from); });
    const bool stored = abstraction_.Widen(state, [&](const zone::Zone<Int>& zone) {
      if (!abstraction_.cuts_zones()) return store_.Add(discrete, zone, from);
      return KeepGoing() && (store_.Covers(discrete, zone) || store_.Add(discrete, zone, from));
    });
    if (open_.empty()) Stop(StopReason::kAllAnswered);
    if (!stored) Stop(StopReason::kMemoryLimit);
  }

  void Explore(State state) {
    Reach(state, {});
    while (!stopped() && next_ < store_.node_count()) {
      const Id node = next_++;
      if (!store_.Load(node, state)) continue;
      ++result_.statistics.visited;
      const absl::Status status = semantics_.ForEachAction(
          state, {}, [&](const semantics::Transition& transition, State& next) {
            Reach(next, {node, Fingerprint(transition)});
          });
      if (!status.ok()) FailModel(status, store_.PathTo(node));
    }
  }

  const model::Model& model_;
  const Options& options_;
  semantics::Semantics<Int> semantics_;
  GoalTester<Int> goals_;
  Abstraction<Int> abstraction_;
  Store<Int> store_;
  bool widens_too_far_;  // A delay changes the difference of a stopwatch and a clock.
  bool zones_too_large_ = widens_too_far_;
  Result result_;
  std::vector<size_t> open_;  // The queries with no answer yet.
  Id next_ = 0;               // Nodes are visited in the order that they were stored.
  int64_t successors_ = 0;
};

}  // namespace

Result Search(const model::Model& model, const Options& options) {
  const bool deadlocks_matter = std::ranges::any_of(
      model.queries, &model::Footprint::mentions_deadlock, &model::Query::footprint);
  const semantics::ClockBounds bounds(model, deadlocks_matter, model.queries);
  // A bound is a sum along a path through the clocks, once in a stored zone and once in a guard.
  const int64_t largest_sum = 2 * (std::ssize(model.clocks) + 1) * bounds.largest();
  if (largest_sum <= zone::Bound<int32_t>::kMaxValue) {
    return Searcher<int32_t>(model, bounds, options).Run();
  }
  return Searcher<int64_t>(model, bounds, options).Run();
}

}  // namespace lockstep::search
