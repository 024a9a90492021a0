// Convex sets of points that linear constraints describe, strict or not. Every operation is exact.
#ifndef TESTER_MODELS_HYBRID_POLYHEDRON_H_
#define TESTER_MODELS_HYBRID_POLYHEDRON_H_

#include <memory>
#include <vector>

#include "tester/models/hybrid/linear.h"

namespace lockstep::hybrid {

class Simplex;

class Polyhedron {
 public:
  // All of space.
  explicit Polyhedron(size_t width = 0) : width_(width) {}

  size_t width() const { return width_; }

  void Add(Row row);
  void Add(const Rows& rows);
  bool empty() const;

  // The rest require a set that is not empty.

  Rows rows() const;
  Range RangeOf(Terms terms) const;
  bool Satisfies(const Row& row) const;
  bool Includes(const Polyhedron& other) const;

  // Drops the limits that others imply.
  void Simplify();

  // Where a delay leads, with the derivatives in `rates`. The last variable is time. The delay is
  // above 0 if `strictly`; otherwise it may be 0, and `rates` must be closed and bounded.
  Polyhedron Delayed(const Polyhedron& rates, bool strictly) const;

  // Where a jump leads, which may be nowhere. `relation` is on the old values and then the new. The
  // variables that are not `assigned` keep their values.
  Polyhedron Jumped(const Rows& relation, const std::vector<bool>& assigned) const;

 private:
  Rational Reduce(Terms& terms) const;
  void AddEquation(Row equation);
  bool IsTriangular() const;
  Simplex& Solver() const;
  void Eliminate(size_t variable);
  size_t CostOfEliminating(size_t variable) const;
  Polyhedron SecondHalf() &&;

  // Each row leads with a coefficient of 1. No other row has the variable that leads an equation,
  // and no two rows have the same terms.
  size_t width_;
  Rows equations_;
  Rows inequalities_;
  bool contradiction_ = false;

  // For the inequalities, made on demand. Copies share it, so they must stay in one thread.
  mutable std::shared_ptr<Simplex> solver_;
};

}  // namespace lockstep::hybrid

#endif  // TESTER_MODELS_HYBRID_POLYHEDRON_H_
