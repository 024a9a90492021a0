// Linear programs over exact fractions, with Bland's rule so that they end. A strict limit is a
// loose one that is moved inward by an amount too small to name.
#ifndef TESTER_MODELS_HYBRID_SIMPLEX_H_
#define TESTER_MODELS_HYBRID_SIMPLEX_H_

#include <optional>
#include <vector>

#include "tester/models/hybrid/linear.h"

namespace lockstep::hybrid {

class Simplex {
 public:
  Simplex(const Rows& rows, size_t width);

  // All else requires this.
  bool feasible() const { return feasible_; }

  // The least upper bound of a sum, if it has one.
  std::optional<Limit> Most(const Terms& terms);

  // Forgets one limit of a row if the others imply it, and says whether it did.
  bool DropIfImplied(size_t row, bool upper);

 private:
  // The unknowns are numbered: first the variables, which are free, and then two for each row,
  // which are the distances to its limits and may not be negative. A line gives one unknown in
  // terms of those that head the columns, which are 0 at the current corner. After the columns come
  // the constant and its multiple of the small amount.
  struct Line {
    size_t unknown = 0;
    Terms terms;
  };

  size_t constant() const { return columns_.size(); }
  void AddLine(size_t unknown, const Terms& terms, const Limit& limit, int sign);
  void Pivot(size_t line, size_t column);
  bool FindCorner();
  void AddUnknown(size_t unknown, const Rational& factor, Terms& goal) const;
  std::optional<size_t> Blocker(size_t column, int direction) const;
  std::optional<Terms> Climb(Terms goal);

  size_t width_;
  std::vector<size_t> columns_;
  std::vector<Line> lines_;
  std::vector<bool> free_;    // By unknown.
  std::vector<bool> strict_;  // Likewise.
  bool feasible_ = false;
};

}  // namespace lockstep::hybrid

#endif  // TESTER_MODELS_HYBRID_SIMPLEX_H_
