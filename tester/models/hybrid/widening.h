// Simpler sets that include the given ones, for where exact ones would grow without end.
#ifndef TESTER_MODELS_HYBRID_WIDENING_H_
#define TESTER_MODELS_HYBRID_WIDENING_H_

#include <optional>

#include "tester/models/hybrid/polyhedron.h"

namespace lockstep::hybrid {

// A convex set round many. It has limits on each variable, and on the sums that the first limits.
class Hull {
 public:
  explicit Hull(const Polyhedron& first);

  void Add(const Polyhedron& points);

  // The same, but a limit that would have to move is dropped, so only so many calls change
  // anything. The last variable, which is time, keeps its lower limit.
  void Stretch(const Polyhedron& points);

  Polyhedron points() const;

 private:
  size_t width_;
  Rows rows_;  // The variables come first.
};

// Nothing unless `points` has very long numbers or very many rows.
std::optional<Polyhedron> Coarsened(const Polyhedron& points);

// The other way: `points` with its long limits rounded inward, to 18 decimals. A range with no room
// for that becomes the number next to it. Nothing if more than its limits is too much.
std::optional<Polyhedron> Trimmed(const Polyhedron& points);

}  // namespace lockstep::hybrid

#endif  // TESTER_MODELS_HYBRID_WIDENING_H_
