#include "tester/models/hybrid/linear.h"

#include <algorithm>

namespace lockstep::hybrid {
namespace {

using End = std::optional<Limit>;

// Whether `a` lets through all that `b` does. `upper` says which ends they are.
bool AsLoose(const End& a, const End& b, bool upper) {
  if (!a || !b) return !a;
  const std::strong_ordering order = a->value <=> b->value;
  return order == 0 ? !a->strict || b->strict : (order > 0) == upper;
}

End Sum(const End& a, const End& b) {
  if (!a || !b) return std::nullopt;
  return Limit{a->value + b->value, a->strict || b->strict};
}

}  // namespace

bool Range::empty() const {
  if (!low || !high) return false;
  return low->strict || high->strict ? low->value >= high->value : low->value > high->value;
}

bool Range::Includes(const Range& other) const {
  return AsLoose(low, other.low, false) && AsLoose(high, other.high, true);
}

Range Range::Within(const Range& other) const {
  return {AsLoose(low, other.low, false) ? other.low : low,
          AsLoose(high, other.high, true) ? other.high : high};
}

Range Range::Joined(const Range& other) const {
  return {AsLoose(low, other.low, false) ? low : other.low,
          AsLoose(high, other.high, true) ? high : other.high};
}

Range Range::Plus(const Range& other) const { return {Sum(low, other.low), Sum(high, other.high)}; }

Range Range::Plus(const Rational& amount) const {
  Range moved = *this;
  if (moved.low) moved.low->value += amount;
  if (moved.high) moved.high->value += amount;
  return moved;
}

Range Range::Times(const Rational& factor) const {
  Range scaled = factor.sign() < 0 ? Range{high, low} : *this;
  if (scaled.low) scaled.low->value = scaled.low->value * factor;
  if (scaled.high) scaled.high->value = scaled.high->value * factor;
  return scaled;
}

Range Range::Closed() const {
  Range closed = *this;
  if (closed.low) closed.low->strict = false;
  if (closed.high) closed.high->strict = false;
  return closed;
}

std::vector<Row> Row::Opposites() const {
  std::vector<Row> rows;
  if (range.low) rows.push_back({terms, {.high = Limit{range.low->value, !range.low->strict}}});
  if (range.high) rows.push_back({terms, {.low = Limit{range.high->value, !range.high->strict}}});
  return rows;
}

Terms Only(size_t variable, size_t width) {
  Terms terms(width);
  terms[variable] = 1;
  return terms;
}

void AddMultiple(Terms& terms, const Rational& factor, const Terms& added) {
  for (size_t at = 0; at < added.size(); ++at) {
    if (!added[at].zero()) terms[at] += factor * added[at];
  }
}

size_t Lead(const Terms& terms) {
  return std::ranges::find(terms, false, &Rational::zero) - terms.begin();
}

bool HasOneVariable(const Terms& terms) {
  return std::ranges::count_if(terms, &Rational::zero) + 1 == std::ssize(terms);
}

}  // namespace lockstep::hybrid
