// The constants that each clock can still be compared with, by location. They tell how much of a
// zone matters.
#ifndef TESTER_MODELS_TIMED_SEMANTICS_CLOCK_BOUNDS_H_
#define TESTER_MODELS_TIMED_SEMANTICS_CLOCK_BOUNDS_H_

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "tester/models/timed/model/model.h"
#include "tester/models/timed/semantics/state.h"
#include "tester/models/timed/zone/zone.h"

namespace lockstep::semantics {

bool HasPriorities(const model::Model& model);

class ClockBounds {
 public:
  // With `symmetric`, a constant counts from below and from above alike. Widening by such bounds
  // keeps what a valuation cannot do as well as what it can, as deadlocks and priorities need.
  // The tests of `queries` count everywhere.
  ClockBounds(const model::Model& model, bool symmetric,
              std::span<const model::Query> queries = {});

  // Sets the entries for the model's clocks, as Zone::Extrapolate wants them, in model units. They
  // must fit: see largest().
  template <typename Int>
  void Find(const Discrete& discrete, std::span<Int> lower, std::span<Int> upper) const {
    std::fill_n(lower.begin(), model_->clocks.size(), zone::kNeverCompared);
    std::fill_n(upper.begin(), model_->clocks.size(), zone::kNeverCompared);
    lower[0] = upper[0] = 0;
    const auto raise = [&](const std::vector<Entry>& entries) {
      for (const Entry& entry : entries) {
        lower[entry.clock] = std::max(lower[entry.clock], static_cast<Int>(entry.lower));
        upper[entry.clock] = std::max(upper[entry.clock], static_cast<Int>(entry.upper));
      }
    };
    raise(everywhere_);
    for (int process = 0; process < std::ssize(by_location_); ++process) {
      raise(by_location_[process][LocationOf(*model_, discrete, process)]);
    }
  }

  // The tests of a difference between two clocks, each once. Bounds alone do not make widening
  // sound for these.
  const std::vector<model::ClockTest>& differences() const { return differences_; }

  // The largest magnitude that a bound, a constraint or a reset may have.
  int64_t largest() const { return largest_; }

 private:
  struct Entry {
    int clock = 0;
    int64_t lower = zone::kNeverCompared;
    int64_t upper = zone::kNeverCompared;
  };

  void AddEntries(const model::ClockTest& test, bool symmetric, std::vector<Entry>& entries);
  void AddProcess(const model::Process& process, bool symmetric);

  const model::Model* model_;
  std::vector<int64_t> largest_reset_;
  std::vector<Entry> everywhere_;
  std::vector<std::vector<std::vector<Entry>>> by_location_;
  std::vector<model::ClockTest> differences_;
  int64_t largest_ = 0;
};

}  // namespace lockstep::semantics

#endif  // TESTER_MODELS_TIMED_SEMANTICS_CLOCK_BOUNDS_H_
