// A convex set of values of a network's variables, held as a zone of stopwatches for as long as
// that loses nothing, and as a polyhedron from then on.
//
// A variable whose rate is either 0 or one constant k is k times a stopwatch, plus an offset. A
// zone holds bounds on stopwatches and on their differences, in whole ticks. A delay keeps that
// form if the running ones, or else the stopped ones, have fixed distances from each other.
#ifndef TESTER_MODELS_HYBRID_REGION_H_
#define TESTER_MODELS_HYBRID_REGION_H_

#include <optional>
#include <vector>

#include "tester/models/hybrid/automaton.h"
#include "tester/models/hybrid/polyhedron.h"
#include "tester/models/timed/zone/zone.h"

namespace lockstep::hybrid {

struct Stopwatches {
  std::vector<Rational> rates;  // By variable, while it runs. Time's is last.
  Rational ticks;               // In one unit of time.

  // Nothing unless the network's rates, guards and assignments all suit stopwatches.
  static std::optional<Stopwatches> For(const Network& network, int64_t nanoseconds_per_unit);
};

// The derivatives that some locations allow together.
struct Flow {
  explicit Flow(Polyhedron allowed);

  Polyhedron rates;
  bool stops_time = false;
  bool compact = false;       // Closed and bounded.
  std::vector<Range> ranges;  // By variable.
};

// It is never empty. An operation that returns false has left it unfit for use.
class Region {
 public:
  Region() = default;

  // `points` is not empty. `stopwatches` may be null, and must outlive this and its copies.
  Region(Polyhedron points, const Stopwatches* stopwatches);

  bool is_zone() const { return stopwatches_ != nullptr; }
  Polyhedron AsPolyhedron() const;

  Range RangeOf(size_t variable) const;
  bool Includes(const Region& other) const;

  [[nodiscard]] bool Keep(const Rows& rows);
  [[nodiscard]] bool Keep(size_t variable, const Range& range);

  // As in Polyhedron.
  [[nodiscard]] bool Jump(const Rows& relation, const std::vector<bool>& assigned);
  void Delay(const Flow& flow);  // By more than 0, unless the flow is compact.
  void Simplify();

 private:
  using Zone = zone::Zone<int64_t>;

  size_t width() const { return is_zone() ? stopwatches_->rates.size() : points_.width(); }
  std::optional<bool> KeepInZone(const Row& row);
  bool DelayInZone(const Flow& flow);
  bool JumpInZone(const Rows& relation, const std::vector<bool>& assigned);
  void LeaveZone();

  const Stopwatches* stopwatches_ = nullptr;  // Null once it is a polyhedron.
  Zone zone_;
  Polyhedron points_;
};

}  // namespace lockstep::hybrid

#endif  // TESTER_MODELS_HYBRID_REGION_H_
