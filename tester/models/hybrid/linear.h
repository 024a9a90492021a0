// Linear constraints on numbered variables.
#ifndef TESTER_MODELS_HYBRID_LINEAR_H_
#define TESTER_MODELS_HYBRID_LINEAR_H_

#include <optional>
#include <vector>

#include "tester/models/hybrid/rational.h"

namespace lockstep::hybrid {

struct Limit {
  Rational value;
  bool strict = false;  // The value itself is left out.

  friend bool operator==(const Limit&, const Limit&) = default;
};

// An interval. Where it has no limit, it has no end.
struct Range {
  std::optional<Limit> low;
  std::optional<Limit> high;

  static Range Between(Rational low, Rational high) {
    return {Limit{std::move(low)}, Limit{std::move(high)}};
  }
  static Range Point(const Rational& value) { return Between(value, value); }

  bool empty() const;
  bool point() const { return low && high && low->value == high->value && !empty(); }
  bool Includes(const Range& other) const;

  Range Within(const Range& other) const;
  Range Joined(const Range& other) const;  // The least that includes both.
  Range Plus(const Range& other) const;
  Range Plus(const Rational& amount) const;
  Range Times(const Rational& factor) const;  // Requires a factor that is not 0.
  Range Closed() const;

  friend bool operator==(const Range&, const Range&) = default;
};

// A coefficient for each variable.
using Terms = std::vector<Rational>;

// The sum of the terms lies in the range.
struct Row {
  Terms terms;
  Range range;

  // The rows, each with one limit, of which one holds wherever this does not.
  std::vector<Row> Opposites() const;
};

// All of them hold.
using Rows = std::vector<Row>;

// The terms of one variable alone.
Terms Only(size_t variable, size_t width);

// Adds `factor` times `added`.
void AddMultiple(Terms& terms, const Rational& factor, const Terms& added);

// The first variable whose coefficient is not 0, or else the number of variables.
size_t Lead(const Terms& terms);

// Whether just one coefficient is not 0.
bool HasOneVariable(const Terms& terms);

}  // namespace lockstep::hybrid

#endif  // TESTER_MODELS_HYBRID_LINEAR_H_
