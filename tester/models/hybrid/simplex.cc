#include "tester/models/hybrid/simplex.h"

#include <algorithm>
#include <utility>

namespace lockstep::hybrid {

Simplex::Simplex(const Rows& rows, size_t width)
    : width_(width), free_(width + (2 * rows.size()) + 1), strict_(free_.size()) {
  for (size_t variable = 0; variable < width; ++variable) {
    free_[variable] = true;
    const auto uses = [&](const Row& row) { return !row.terms[variable].zero(); };
    if (std::ranges::any_of(rows, uses)) columns_.push_back(variable);
  }
  free_.back() = true;  // The goal's.
  lines_.reserve((2 * rows.size()) + 1);
  for (size_t unknown = width; const auto& [terms, range] : rows) {
    if (range.low) AddLine(unknown, terms, *range.low, 1);
    if (range.high) AddLine(unknown + 1, terms, *range.high, -1);
    unknown += 2;
  }
  for (size_t column = 0; column < columns_.size(); ++column) {
    const auto line = std::ranges::find_if(
        lines_, [&](const Line& one) { return !free_[one.unknown] && !one.terms[column].zero(); });
    if (line != lines_.end()) Pivot(line - lines_.begin(), column);
  }
  feasible_ = FindCorner();
}

void Simplex::AddLine(size_t unknown, const Terms& terms, const Limit& limit, int sign) {
  Terms& line = lines_.emplace_back(Line{unknown}).terms;
  line.reserve(columns_.size() + 2);
  for (const size_t variable : columns_)
    line.push_back(sign > 0 ? terms[variable] : -terms[variable]);
  line.push_back(sign > 0 ? -limit.value : limit.value);
  line.emplace_back(limit.strict ? -1 : 0);
  strict_[unknown] = limit.strict;
}

void Simplex::Pivot(size_t line, size_t column) {
  Terms& solved = lines_[line].terms;
  const Rational factor = Rational(-1) / std::exchange(solved[column], -1);
  for (Rational& term : solved) term = term * factor;
  std::swap(lines_[line].unknown, columns_[column]);
  for (Line& other : lines_) {
    if (&other.terms == &solved || other.terms[column].zero()) continue;
    AddMultiple(other.terms, std::exchange(other.terms[column], 0), solved);
  }
}

bool Simplex::FindCorner() {
  while (true) {
    std::optional<size_t> broken;
    for (size_t line = 0; line < lines_.size(); ++line) {
      const auto& [unknown, terms] = lines_[line];
      const int sign = terms[constant()].zero() ? terms.back().sign() : terms[constant()].sign();
      if (free_[unknown] || sign >= 0) continue;
      if (!broken || unknown < lines_[*broken].unknown) broken = line;
    }
    if (!broken) return true;
    std::optional<size_t> remedy;
    for (size_t column = 0; column < columns_.size(); ++column) {
      if (lines_[*broken].terms[column].sign() <= 0) continue;
      if (!remedy || columns_[column] < columns_[*remedy]) remedy = column;
    }
    if (!remedy) return false;
    Pivot(*broken, *remedy);
  }
}

void Simplex::AddUnknown(size_t unknown, const Rational& factor, Terms& goal) const {
  const auto line = std::ranges::find(lines_, unknown, &Line::unknown);
  if (line != lines_.end()) return AddMultiple(goal, factor, line->terms);
  goal[std::ranges::find(columns_, unknown) - columns_.begin()] += factor;
}

// The line that first reaches 0 as a column's unknown moves up or down.
std::optional<size_t> Simplex::Blocker(size_t column, int direction) const {
  std::optional<size_t> first;
  std::tuple<Rational, Rational, size_t> nearest;
  for (size_t line = 0; line < lines_.size(); ++line) {
    const auto& [unknown, terms] = lines_[line];
    if (free_[unknown] || terms[column].sign() * direction >= 0) continue;
    const Rational speed = direction > 0 ? -terms[column] : terms[column];
    std::tuple distance(terms[constant()] / speed, terms.back() / speed, unknown);
    if (first && distance >= nearest) continue;
    first = line;
    nearest = std::move(distance);
  }
  return first;
}

// The goal's line at its highest corner, if there is one.
std::optional<Terms> Simplex::Climb(Terms goal) {
  lines_.push_back({free_.size() - 1, std::move(goal)});
  const Terms& slopes = lines_.back().terms;
  std::optional<Terms> top;
  while (true) {
    std::optional<size_t> best;
    for (size_t column = 0; column < columns_.size(); ++column) {
      if (free_[columns_[column]] ? slopes[column].zero() : slopes[column].sign() <= 0) continue;
      if (!best || columns_[column] < columns_[*best]) best = column;
    }
    if (!best) top = std::move(lines_.back().terms);
    const std::optional<size_t> line = best ? Blocker(*best, slopes[*best].sign()) : std::nullopt;
    if (!line) break;
    Pivot(*line, *best);
  }
  lines_.pop_back();
  return top;
}

std::optional<Limit> Simplex::Most(const Terms& terms) {
  Terms goal(columns_.size() + 2);
  for (size_t variable = 0; variable < width_; ++variable) {
    if (terms[variable].zero()) continue;
    if (std::ranges::count(columns_, variable) == 0 &&
        std::ranges::count(lines_, variable, &Line::unknown) == 0) {
      return std::nullopt;
    }
    AddUnknown(variable, terms[variable], goal);
  }
  const std::optional<Terms> top = Climb(std::move(goal));
  if (!top) return std::nullopt;
  return Limit{(*top)[constant()], top->back().sign() < 0};
}

bool Simplex::DropIfImplied(size_t row, bool upper) {
  const size_t unknown = width_ + (2 * row) + (upper ? 1 : 0);
  Terms goal(columns_.size() + 2);
  AddUnknown(unknown, -1, goal);
  free_[unknown] = true;
  const std::optional<Terms> top = Climb(std::move(goal));
  const int excess = top ? (*top)[constant()].sign() : 1;
  if (excess < 0 || (excess == 0 && (!strict_[unknown] || top->back() < 1))) return true;
  free_[unknown] = false;
  FindCorner();
  return false;
}

}  // namespace lockstep::hybrid
