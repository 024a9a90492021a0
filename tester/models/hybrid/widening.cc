#include "tester/models/hybrid/widening.h"

#include <algorithm>

namespace lockstep::hybrid {
namespace {

constexpr int kLongestNumber = 192;  // Bits.
constexpr size_t kSpareRows = 24;    // Beyond two for each variable.

bool IsLong(const Rational& number) { return number.Bits() > kLongestNumber; }
bool IsLongEnd(const std::optional<Limit>& end) { return end && IsLong(end->value); }
bool HasLongTerm(const Row& row) { return std::ranges::any_of(row.terms, IsLong); }

// To 18 decimals, and within 18 digits.
std::optional<Limit> RoundedUp(const std::optional<Limit>& high) {
  if (!IsLongEnd(high)) return high;
  const Rational scale = 1'000'000'000'000'000'000;
  if (high->value > scale) return std::nullopt;
  return Limit{std::max((high->value * scale).Ceiling() / scale, -scale)};
}

Range RoundedOut(const Range& range) {
  return {Range{.high = RoundedUp(range.Times(-1).high)}.Times(-1).low, RoundedUp(range.high)};
}

Range RoundedIn(const Range& range) {
  const Range outer = RoundedOut({range.high, range.low});
  Range inner = {outer.high, outer.low};
  if (inner.low.has_value() != range.low.has_value() ||
      inner.high.has_value() != range.high.has_value()) {
    return range;
  }
  return inner.empty() ? Range::Point(inner.high->value) : inner;
}

bool IsCrowded(const Polyhedron& points) {
  return points.rows().size() > (2 * points.width()) + kSpareRows;
}

Rows BoxRound(const Polyhedron& points) {
  Rows rows;
  for (size_t variable = 0; variable < points.width(); ++variable) {
    const Terms terms = Only(variable, points.width());
    rows.push_back({terms, points.RangeOf(terms)});
  }
  return rows;
}

}  // namespace

Hull::Hull(const Polyhedron& first) : width_(first.width()), rows_(BoxRound(first)) {
  for (const Row& row : first.rows()) rows_.push_back({row.terms, first.RangeOf(row.terms)});
}

void Hull::Add(const Polyhedron& points) {
  for (Row& row : rows_) row.range = row.range.Joined(points.RangeOf(row.terms));
}

void Hull::Stretch(const Polyhedron& points) {
  const Rows before = rows_;
  Add(points);
  for (size_t at = 0; at < rows_.size(); ++at) {
    Range& range = rows_[at].range;
    if (range.low != before[at].range.low && at != width_ - 1) range.low.reset();
    if (range.high != before[at].range.high) range.high.reset();
  }
}

Polyhedron Hull::points() const {
  Polyhedron points(width_);
  points.Add(rows_);
  return points;
}

std::optional<Polyhedron> Coarsened(const Polyhedron& points) {
  Rows rows = points.rows();
  const bool crowded = IsCrowded(points);
  const auto is_long = [](const Row& row) {
    return HasLongTerm(row) || IsLongEnd(row.range.low) || IsLongEnd(row.range.high);
  };
  if (!crowded && std::ranges::none_of(rows, is_long)) return std::nullopt;
  std::erase_if(
      rows, [&](const Row& row) { return HasLongTerm(row) || (crowded && !row.range.point()); });
  std::ranges::move(BoxRound(points), std::back_inserter(rows));
  Polyhedron coarse(points.width());
  for (const Row& row : rows) coarse.Add({row.terms, RoundedOut(row.range)});
  coarse.Simplify();
  return coarse;
}

std::optional<Polyhedron> Trimmed(const Polyhedron& points) {
  if (IsCrowded(points) || std::ranges::any_of(points.rows(), HasLongTerm)) return std::nullopt;
  Polyhedron trimmed(points.width());
  for (const Row& row : points.rows()) trimmed.Add({row.terms, RoundedIn(row.range)});
  if (trimmed.empty() || Coarsened(trimmed)) return std::nullopt;
  return trimmed;
}

}  // namespace lockstep::hybrid
