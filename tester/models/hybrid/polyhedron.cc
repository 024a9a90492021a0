#include "tester/models/hybrid/polyhedron.h"

#include <algorithm>
#include <utility>

#include "tester/models/hybrid/simplex.h"

namespace lockstep::hybrid {
namespace {

// Between eliminations, fewer rows than this are not worth simplifying.
constexpr size_t kFewRows = 12;

Terms Scaled(Terms terms, const Rational& factor) {
  for (Rational& term : terms) {
    if (!term.zero()) term = term * factor;
  }
  return terms;
}

Row Scaled(Row row, const Rational& factor) {
  if (factor == 1) return row;
  return {Scaled(std::move(row.terms), factor), row.range.Times(factor)};
}

// Takes out the rows that have the variable.
Rows Extract(Rows& rows, size_t variable) {
  Rows taken;
  for (Row& row : rows) {
    if (!row.terms[variable].zero()) taken.push_back(std::exchange(row, {}));
  }
  std::erase_if(rows, [](const Row& row) { return row.terms.empty(); });
  return taken;
}

// Requires an equation in which the variable has the coefficient 1.
Row Substituted(Row row, size_t variable, const Row& equation) {
  const Rational factor = -row.terms[variable];
  AddMultiple(row.terms, factor, equation.terms);
  row.range = row.range.Plus(factor * equation.range.low->value);
  return row;
}

}  // namespace

// Rewrites a sum without the variables that lead equations. Returns the constant that it has lost.
Rational Polyhedron::Reduce(Terms& terms) const {
  Rational lost;
  for (const Row& equation : equations_) {
    const Rational factor = terms[Lead(equation.terms)];
    if (factor.zero()) continue;
    AddMultiple(terms, -factor, equation.terms);
    lost += factor * equation.range.low->value;
  }
  return lost;
}

void Polyhedron::Add(Row row) {
  if (contradiction_ || (!row.range.low && !row.range.high)) return;
  if (const Rational lost = Reduce(row.terms); !lost.zero()) row.range = row.range.Plus(-lost);
  const size_t lead = Lead(row.terms);
  if (lead == width_) {
    contradiction_ = !row.range.Includes(Range::Point(0));
    return;
  }
  const Rational factor = 1 / row.terms[lead];
  row = Scaled(std::move(row), factor);
  if (const auto like = std::ranges::find(inequalities_, row.terms, &Row::terms);
      like != inequalities_.end()) {
    if (row.range.Includes(like->range)) return;
    row.range = row.range.Within(like->range);
    inequalities_.erase(like);
  }
  solver_.reset();
  if (row.range.empty()) {
    contradiction_ = true;
  } else if (row.range.point()) {
    AddEquation(std::move(row));
  } else {
    inequalities_.push_back(std::move(row));
  }
}

void Polyhedron::AddEquation(Row equation) {
  const size_t lead = Lead(equation.terms);
  for (Row& other : equations_) {
    if (!other.terms[lead].zero()) other = Substituted(std::move(other), lead, equation);
  }
  equations_.push_back(std::move(equation));
  for (Row& row : Extract(inequalities_, lead)) Add(std::move(row));
}

void Polyhedron::Add(const Rows& rows) {
  for (const Row& row : rows) Add(row);
}

// Then the rows are independent: each sum can be anywhere in its range, whatever the others are.
bool Polyhedron::IsTriangular() const {
  std::vector<bool> led(width_);
  for (const Row& row : inequalities_) {
    const size_t lead = Lead(row.terms);
    if (led[lead]) return false;
    led[lead] = true;
  }
  return true;
}

Simplex& Polyhedron::Solver() const {
  if (!solver_) solver_ = std::make_shared<Simplex>(inequalities_, width_);
  return *solver_;
}

bool Polyhedron::empty() const {
  return contradiction_ || (!IsTriangular() && !Solver().feasible());
}

Rows Polyhedron::rows() const {
  Rows all = equations_;
  all.insert(all.end(), inequalities_.begin(), inequalities_.end());
  return all;
}

Range Polyhedron::RangeOf(Terms terms) const {
  const Rational lost = Reduce(terms);
  if (Lead(terms) == width_) return Range::Point(lost);
  if (!IsTriangular()) {
    const Range negated = {.high = Solver().Most(Scaled(terms, -1))};
    return Range{negated.Times(-1).low, Solver().Most(terms)}.Plus(lost);
  }
  Range range = Range::Point(lost);
  for (size_t lead = Lead(terms); lead < width_; lead = Lead(terms)) {
    const auto row =
        std::ranges::find(inequalities_, lead, [](const Row& one) { return Lead(one.terms); });
    if (row == inequalities_.end()) return {};
    range = range.Plus(row->range.Times(terms[lead]));
    AddMultiple(terms, -terms[lead], row->terms);
  }
  return range;
}

bool Polyhedron::Satisfies(const Row& row) const {
  if (IsTriangular()) return row.range.Includes(RangeOf(row.terms));
  Terms terms = row.terms;
  const Range range = row.range.Plus(-Reduce(terms));
  const auto below = [&](const std::optional<Limit>& limit, const Terms& sum) {
    return !limit || Range{.high = limit}.Includes({.high = Solver().Most(sum)});
  };
  return below(range.high, terms) && below(range.Times(-1).high, Scaled(terms, -1));
}

bool Polyhedron::Includes(const Polyhedron& other) const {
  const auto holds = [&](const Row& row) { return other.Satisfies(row); };
  return std::ranges::all_of(equations_, holds) && std::ranges::all_of(inequalities_, holds);
}

void Polyhedron::Simplify() {
  if (IsTriangular()) return;
  Simplex solver = Solver();
  for (size_t at = 0; at < inequalities_.size(); ++at) {
    Range& range = inequalities_[at].range;
    if (range.low && solver.DropIfImplied(at, false)) range.low.reset();
    if (range.high && solver.DropIfImplied(at, true)) range.high.reset();
  }
  std::erase_if(inequalities_, [](const Row& row) { return !row.range.low && !row.range.high; });
  solver_.reset();
}

// By substitution if an equation has it, and otherwise as Fourier and Motzkin do.
void Polyhedron::Eliminate(size_t variable) {
  solver_.reset();
  Rows rows = Extract(equations_, variable);
  const bool solved = !rows.empty();
  std::ranges::move(Extract(inequalities_, variable), std::back_inserter(rows));
  for (size_t at = 0; at < (solved ? 1 : rows.size()); ++at) {
    const Rational factor = 1 / rows[at].terms[variable];
    rows[at] = Scaled(std::move(rows[at]), factor);
  }
  for (size_t one = 1; one < rows.size(); ++one) {
    if (solved) Add(Substituted(std::move(rows[one]), variable, rows[0]));
    for (size_t other = 0; !solved && other < one; ++other) {
      Row difference = {rows[one].terms, rows[one].range.Plus(rows[other].range.Times(-1))};
      AddMultiple(difference.terms, -1, rows[other].terms);
      Add(std::move(difference));
    }
  }
}

size_t Polyhedron::CostOfEliminating(size_t variable) const {
  const auto has = [&](const Row& row) { return !row.terms[variable].zero(); };
  return std::ranges::any_of(equations_, has) ? 0 : std::ranges::count_if(inequalities_, has);
}

// Forgets the first half of the variables.
Polyhedron Polyhedron::SecondHalf() && {
  const size_t half = width_ / 2;
  std::vector<size_t> left(half);
  std::ranges::generate(left, [next = size_t{0}]() mutable { return next++; });
  while (!left.empty() && !contradiction_) {
    const auto cost = [&](size_t variable) { return CostOfEliminating(variable); };
    auto cheapest = std::ranges::find(left, 0U, cost);
    if (cheapest == left.end()) cheapest = std::ranges::min_element(left, {}, cost);
    const size_t before = inequalities_.size();
    Eliminate(*cheapest);
    left.erase(cheapest);
    if (inequalities_.size() <= std::max(before, kFewRows)) continue;
    contradiction_ = empty();
    if (!contradiction_) Simplify();
  }
  for (Rows* rows : {&equations_, &inequalities_}) {
    for (Row& row : *rows) row.terms.erase(row.terms.begin(), row.terms.end() - half);
  }
  width_ = half;
  solver_.reset();
  return std::move(*this);
}

// The first half is how far each variable has moved, and the second where it ends.
Polyhedron Polyhedron::Delayed(const Polyhedron& rates, bool strictly) const {
  Polyhedron both(2 * width_);
  const size_t delay = width_ - 1;
  for (const Rows* rows : {&rates.equations_, &rates.inequalities_}) {
    for (const auto& [terms, range] : *rows) {
      const auto moved = [&, &terms = terms](const Limit& rate) {
        Terms sum = terms;
        sum.resize(both.width_);
        sum[delay] += -rate.value;
        return sum;
      };
      if (rows == &rates.equations_) {
        both.Add({moved(*range.low), Range::Point(0)});
        continue;
      }
      if (range.low) both.Add({moved(*range.low), {.low = Limit{0, range.low->strict}}});
      if (range.high) both.Add({moved(*range.high), {.high = Limit{0, range.high->strict}}});
    }
  }
  both.Add({Only(delay, both.width_), {.low = Limit{0, strictly}}});
  for (const Rows* rows : {&equations_, &inequalities_}) {
    for (const Row& row : *rows) {
      Terms start = Scaled(row.terms, -1);
      start.insert(start.end(), row.terms.begin(), row.terms.end());
      both.Add({std::move(start), row.range});
    }
  }
  return std::move(both).SecondHalf();
}

Polyhedron Polyhedron::Jumped(const Rows& relation, const std::vector<bool>& assigned) const {
  Polyhedron both(2 * width_);
  for (const Rows* rows : {&equations_, &inequalities_, &relation}) {
    for (Row row : *rows) {
      row.terms.resize(both.width_);
      for (size_t at = 0; at < width_; ++at) {
        if (!assigned[at]) row.terms[width_ + at] += std::exchange(row.terms[at], 0);
      }
      both.Add(std::move(row));
    }
  }
  return std::move(both).SecondHalf();
}

}  // namespace lockstep::hybrid
