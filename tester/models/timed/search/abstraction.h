// Widens zones so that a search ends, without changing any answer.
//
// Extrapolation alone is unsound where a model tests x - y. So a zone is first cut along each such
// test that can still be met, and each piece is kept on its side of the cuts (Bengtsson and Yi).
#ifndef TESTER_MODELS_TIMED_SEARCH_ABSTRACTION_H_
#define TESTER_MODELS_TIMED_SEARCH_ABSTRACTION_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "tester/models/timed/semantics/clock_bounds.h"
#include "tester/models/timed/semantics/state.h"
#include "tester/models/timed/zone/zone.h"

namespace lockstep::search {

template <typename Int>
class Abstraction {
 public:
  using Zone = zone::Zone<Int>;
  using Bound = zone::Bound<Int>;
  using Visitor = absl::FunctionRef<bool(const Zone&)>;  // Returns whether to go on.

  Abstraction(const semantics::ClockBounds& bounds, size_t dimension)
      : bounds_(bounds), lower_(dimension), upper_(dimension) {}

  // For an observer clock, as Zone::Extrapolate wants them.
  void SetBounds(zone::Clock clock, Int lower, Int upper) {
    lower_[clock] = lower;
    upper_[clock] = upper;
  }

  bool cuts_zones() const { return !bounds_.differences().empty(); }

  // Visits zones that together include the state's, which this spoils. Returns false if stopped.
  bool Widen(semantics::State<Int>& state, Visitor visit) {
    bounds_.Find<Int>(state.discrete, lower_, upper_);
    cuts_.clear();
    for (const model::ClockTest& test : bounds_.differences()) {
      if (lower_[test.left] >= 0 && lower_[test.right] >= 0) cuts_.push_back(test);
    }
    return Cut(state.zone, 0, visit);
  }

 private:
  // Cuts `zone` along all tests from `first` on.
  bool Cut(Zone& zone, size_t first, Visitor visit) {
    for (size_t i = first; i < cuts_.size(); ++i) {
      const auto& [x, y, range, strict] = cuts_[i];
      for (int64_t value = std::max<int64_t>(range.lower, -zone.at(y, x).value());
           value <= range.upper; ++value) {
        const Bound cut = Bound::Of(static_cast<Int>(value), strict);
        if (zone.at(x, y) <= cut) break;
        Zone below = zone;
        if (below.Constrain(x, y, cut) && !Cut(below, i + 1, visit)) return false;
        if (!zone.Constrain(y, x, cut.Complement())) return true;
      }
    }
    if (cuts_.empty()) {
      zone.Extrapolate(lower_, upper_);
      return visit(zone);
    }
    Zone wide = zone;
    wide.Extrapolate(lower_, upper_);
    for (const auto& [x, y, range, strict] : cuts_) {
      KeepBelowCut(zone, x, y, range.lower, range.upper, strict, wide);
      KeepBelowCut(zone, y, x, -int64_t{range.upper}, -int64_t{range.lower}, !strict, wide);
    }
    return visit(wide);
  }

  // Applies to `wide` the tightest of the cuts x - y ~ least...most that all of `piece` satisfies.
  static void KeepBelowCut(const Zone& piece, zone::Clock x, zone::Clock y, int64_t least,
                           int64_t most, bool strict, Zone& wide) {
    const Bound own = piece.at(x, y);
    const int64_t value = std::max<int64_t>(least, own.value() + (strict && !own.strict() ? 1 : 0));
    if (!own.finite() || value > most) return;
    // It includes `piece`, so it cannot become empty.
    static_cast<void>(wide.Constrain(x, y, Bound::Of(static_cast<Int>(value), strict)));
  }

  const semantics::ClockBounds& bounds_;
  std::vector<Int> lower_;
  std::vector<Int> upper_;
  std::vector<model::ClockTest> cuts_;
};

}  // namespace lockstep::search

#endif  // TESTER_MODELS_TIMED_SEARCH_ABSTRACTION_H_
