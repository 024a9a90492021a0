#include "tester/online/zones/stopwatches.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "tester/models/hybrid/polyhedron.h"

namespace lockstep::online {

// A state is where its zone and these rows hold. Clock x is variable x - 1.
struct Shape {
  hybrid::Rows rows;
};

namespace {

using hybrid::Limit;
using hybrid::Polyhedron;
using hybrid::Row;
using Zone = zone::Zone<int64_t>;

// Each operation on a polyhedron takes time in a high power of its rows.
constexpr size_t kMostRows = 24;

hybrid::Terms Difference(const Zone& zone, zone::Clock x, zone::Clock y) {
  hybrid::Terms terms(zone.dimension() - 1);
  terms[x - 1] = 1;
  if (y != 0) terms[y - 1] = -1;
  return terms;
}

std::optional<Limit> LimitOf(Zone::Bound bound, int sign) {
  return bound.finite() ? std::optional(Limit{sign * bound.value(), bound.strict()}) : std::nullopt;
}

// Rounded out to whole ticks.
Zone::Bound BoundOf(const std::optional<Limit>& limit, int sign) {
  if (!limit) return Zone::Bound::Infinity();
  const std::optional<int64_t> ticks = (limit->value * sign).Ceiling().AsInteger();
  if (!ticks || *ticks > Zone::Bound::kMaxValue) return Zone::Bound::Infinity();
  return Zone::Bound::Of(*ticks, limit->strict || !limit->value.whole());
}

// Drops each bound that two others imply, since the rows of a polyhedron are dear.
Polyhedron PointsOf(Zone zone, const Shape* shape) {
  const int dimension = zone.dimension();
  for (zone::Clock x = 0; x < dimension; ++x) {
    for (zone::Clock y = 0; y < dimension; ++y) {
      for (zone::Clock z = 0; z < dimension && x != y; ++z) {
        if (z == x || z == y || zone.at(x, z) + zone.at(z, y) > zone.at(x, y)) continue;
        zone.mutable_bounds()[(x * dimension) + y] = Zone::Bound::Infinity();
      }
    }
  }
  Polyhedron points(dimension - 1);
  if (shape != nullptr) points.Add(shape->rows);
  for (zone::Clock x = 1; x < dimension; ++x) {
    for (zone::Clock y = 0; y < x; ++y) {
      points.Add({Difference(zone, x, y), {LimitOf(zone.at(y, x), -1), LimitOf(zone.at(x, y), 1)}});
    }
  }
  return points;
}

// Requires points that are not empty.
Polyhedron Freed(const Polyhedron& points, std::span<const zone::Clock> clocks) {
  if (clocks.empty()) return points;
  std::vector<bool> freed(points.width());
  for (const zone::Clock x : clocks) freed[x - 1] = true;
  return points.Jumped({}, freed);
}

// Makes the state the part of its zone where `rows` hold.
bool Narrow(State& state, hybrid::Rows rows) {
  Shape shape = {std::move(rows)};
  Polyhedron points = PointsOf(state.zone, &shape);
  if (points.empty()) return false;
  for (zone::Clock x = 1; x < state.zone.dimension(); ++x) {
    for (zone::Clock y = 0; y < x; ++y) {
      const hybrid::Range range = points.RangeOf(Difference(state.zone, x, y));
      if (!state.zone.Constrain(x, y, BoundOf(range.high, 1)) ||
          !state.zone.Constrain(y, x, BoundOf(range.low, -1))) {
        return false;
      }
    }
  }
  const Polyhedron hull = PointsOf(state.zone, nullptr);
  points.Simplify();
  shape.rows = points.rows();
  std::erase_if(shape.rows, [&](const Row& row) { return hull.Satisfies(row); });
  const size_t count = shape.rows.size();
  state.shape = count == 0 ? nullptr : std::make_shared<const Shape>(std::move(shape));
  if (count > kMostRows) GiveUpShape(state);
  return true;
}

}  // namespace

bool FitShape(State& state) { return !state.shape || Narrow(state, state.shape->rows); }

bool DelayShape(State& state, const Zone& before, std::span<const zone::Clock> stopped,
                std::span<const zone::Clock> spent) {
  if (!state.shape && (state.approximate || before.MovesExactlyTo(state.zone, stopped, spent))) {
    return true;
  }
  const Polyhedron start = PointsOf(before, state.shape.get());
  if (start.empty()) return false;
  Polyhedron rates(start.width());
  for (zone::Clock x = 1; x < before.dimension(); ++x) {
    const int rate = std::ranges::count(stopped, x) > 0 ? 0 : 1;
    rates.Add({Difference(before, x, 0), hybrid::Range::Point(rate)});
  }
  return Narrow(state, Freed(start, spent).Delayed(rates, /*strictly=*/false).rows());
}

bool ResetShape(State& state, const Zone& source, std::span<const zone::Clock> reset) {
  if (!state.shape) return true;
  const Polyhedron start = PointsOf(source, state.shape.get());
  return !start.empty() && Narrow(state, Freed(start, reset).rows());
}

void GiveUpShape(State& state) {
  if (std::exchange(state.shape, nullptr)) state.approximate = true;
}

bool LiesIn(const State& state, const Shape& shape) {
  const Polyhedron points = PointsOf(state.zone, state.shape.get());
  return points.empty() ||
         std::ranges::all_of(shape.rows, [&](const Row& row) { return points.Satisfies(row); });
}

}  // namespace lockstep::online
