#include "tester/models/hybrid/region.h"

#include <algorithm>
#include <numeric>

namespace lockstep::hybrid {
namespace {

using Bound = zone::Bound<int64_t>;

// What a stopwatch shows when its variable is 0, so that it never shows less than 0 itself.
constexpr int64_t kOffset = Bound::kMaxValue / 8;

// A rate of 3 needs thirds of a nanosecond. Finer ticks than these would soon overflow.
constexpr int64_t kMostTicksPerNanosecond = 360;

// A row as `factor` times the difference of two stopwatches, numbered as in a zone.
struct Difference {
  zone::Clock left = 0;
  zone::Clock right = 0;
  Rational factor;
};

std::optional<Difference> AsDifference(const Terms& terms, const std::vector<Rational>& rates) {
  Difference difference = {.factor = 1};
  for (size_t at = 0; at < rates.size(); ++at) {
    if (terms[at].zero()) continue;
    const Rational factor = terms[at] * rates[at];
    if (difference.left == 0) {
      difference = {.left = static_cast<int>(at) + 1, .factor = factor};
    } else if (difference.right == 0 && factor == -difference.factor) {
      difference.right = static_cast<int>(at) + 1;
    } else {
      return std::nullopt;
    }
  }
  return difference;
}

// The variable that a row is about, if it gives just one a value.
std::optional<std::pair<size_t, Rational>> AsValue(const Row& row) {
  if (!HasOneVariable(row.terms) || !row.range.point()) return std::nullopt;
  const size_t lead = Lead(row.terms);
  return std::pair(lead, row.range.low->value / row.terms[lead]);
}

std::optional<int64_t> AsTicks(const Rational& ticks) {
  const std::optional<int64_t> whole = ticks.AsInteger();
  return whole && std::abs(*whole) < kOffset / 2 ? whole : std::nullopt;
}

int64_t OffsetOf(zone::Clock left, zone::Clock right) {
  return (left == 0 ? 0 : kOffset) - (right == 0 ? 0 : kOffset);
}

// Of left - right, in units of time.
Range Between(const zone::Zone<int64_t>& zone, zone::Clock left, zone::Clock right,
              const Rational& ticks) {
  const auto most = [&](zone::Clock x, zone::Clock y, int sign) -> std::optional<Limit> {
    const Bound bound = zone.at(x, y);
    if (!bound.finite()) return std::nullopt;
    return Limit{Rational(sign * (bound.value() - OffsetOf(x, y))) / ticks, bound.strict()};
  };
  return {most(right, left, -1), most(left, right, 1)};
}

std::optional<std::vector<Rational>> SingleRates(const Network& network) {
  std::vector<Rational> rates(network.width());
  for (const Instance& instance : network.instances) {
    for (const Location& location : instance.locations) {
      for (const Row& row : location.flow) {
        if (Lead(row.terms) == network.width()) continue;
        const auto value = AsValue(row);
        if (!value) return std::nullopt;
        const auto& [variable, rate] = *value;
        if (rates[variable].zero()) rates[variable] = rate;
        if (!rate.zero() && rates[variable] != rate) return std::nullopt;
      }
    }
  }
  std::ranges::replace(rates, Rational(), Rational(1));
  return rates;
}

bool GuardsSuit(const Network& network, const std::vector<Rational>& rates) {
  bool suit = true;
  const auto check = [&](const Rows& rows) {
    for (const Row& row : rows) suit = suit && AsDifference(row.terms, rates);
  };
  for (const Instance& instance : network.instances) {
    for (const Location& location : instance.locations) check(location.invariant);
    for (const Edge& edge : instance.edges) {
      check(edge.guard);
      for (const Row& row : edge.assignment) suit = suit && AsValue(row);
    }
  }
  for (const Condition& condition : network.initial) check(condition.rows);
  for (const Condition& condition : network.forbidden) check(condition.rows);
  return suit;
}

}  // namespace

std::optional<Stopwatches> Stopwatches::For(const Network& network, int64_t nanoseconds_per_unit) {
  std::optional<std::vector<Rational>> rates = SingleRates(network);
  if (!rates || !GuardsSuit(network, *rates)) return std::nullopt;
  int64_t parts = 1;
  for (const Rational& rate : *rates) {
    const int64_t top = rate.Numerator().AsInteger().value_or(1);
    const int64_t finer = std::abs(top) <= kMostTicksPerNanosecond ? std::lcm(parts, top) : parts;
    if (finer <= kMostTicksPerNanosecond) parts = finer;
  }
  return Stopwatches{*std::move(rates), Rational(nanoseconds_per_unit) * parts};
}

Flow::Flow(Polyhedron allowed) : rates(std::move(allowed)), stops_time(rates.empty()) {
  if (stops_time) return;
  rates.Simplify();
  compact = std::ranges::all_of(rates.rows(),
                                [](const Row& row) { return row.range == row.range.Closed(); });
  for (size_t variable = 0; variable < rates.width(); ++variable) {
    const Range& range = ranges.emplace_back(rates.RangeOf(Only(variable, rates.width())));
    compact = compact && range.low && range.high;
  }
}

Region::Region(Polyhedron points, const Stopwatches* stopwatches) : points_(std::move(points)) {
  if (stopwatches == nullptr) return;
  const size_t count = points_.width();
  Region encoded;
  encoded.stopwatches_ = stopwatches;
  encoded.zone_ = Zone(static_cast<int>(count) + 1);
  for (size_t variable = 0; variable < count; ++variable) {
    encoded.zone_.Free(static_cast<int>(variable) + 1);
  }
  for (const Row& row : points_.rows()) {
    if (!encoded.KeepInZone(row).value_or(false)) return;
  }
  if (encoded.AsPolyhedron().Includes(points_)) *this = std::move(encoded);
}

Polyhedron Region::AsPolyhedron() const {
  if (!is_zone()) return points_;
  Polyhedron points(width());
  for (size_t left = 0; left < width(); ++left) {
    for (size_t right = 0; right <= left; ++right) {
      Terms terms(width());
      terms[left] = 1 / stopwatches_->rates[left];
      if (right > 0) terms[right - 1] = -1 / stopwatches_->rates[right - 1];
      points.Add({std::move(terms), Between(zone_, static_cast<int>(left) + 1,
                                            static_cast<int>(right), stopwatches_->ticks)});
    }
  }
  points.Simplify();
  return points;
}

void Region::LeaveZone() {
  if (!is_zone()) return;
  points_ = AsPolyhedron();
  stopwatches_ = nullptr;
}

Range Region::RangeOf(size_t variable) const {
  if (!is_zone()) return points_.RangeOf(Only(variable, width()));
  return Between(zone_, static_cast<int>(variable) + 1, 0, stopwatches_->ticks)
      .Times(stopwatches_->rates[variable]);
}

bool Region::Includes(const Region& other) const {
  if (is_zone() && other.is_zone()) return zone_.Includes(other.zone_);
  if (!is_zone() && !other.is_zone()) return points_.Includes(other.points_);
  return AsPolyhedron().Includes(other.AsPolyhedron());
}

// Nothing if a zone cannot hold the row. It may then hold one of its limits.
std::optional<bool> Region::KeepInZone(const Row& row) {
  const std::optional<Difference> difference = AsDifference(row.terms, stopwatches_->rates);
  if (!difference) return std::nullopt;
  const auto [left, right, factor] = *difference;
  if (left == 0) return row.range.Includes(Range::Point(0));
  const auto keep = [&](zone::Clock x, zone::Clock y, const std::optional<Limit>& most) {
    if (!most) return std::optional(true);
    const std::optional<int64_t> ticks = AsTicks(most->value);
    if (!ticks) return std::optional<bool>();
    return std::optional(zone_.Constrain(x, y, Bound::Of(*ticks + OffsetOf(x, y), most->strict)));
  };
  const Range range = row.range.Times(stopwatches_->ticks / factor);
  const std::optional<bool> below = keep(left, right, range.high);
  return below == true ? keep(right, left, range.Times(-1).high) : below;
}

bool Region::Keep(const Rows& rows) {
  for (const Row& row : rows) {
    const std::optional<bool> kept = is_zone() ? KeepInZone(row) : std::nullopt;
    if (kept == false) return false;
    if (kept) continue;
    LeaveZone();
    points_.Add(row);
  }
  return is_zone() || rows.empty() || !points_.empty();
}

bool Region::Keep(size_t variable, const Range& range) {
  return Keep({{Only(variable, width()), range}});
}

bool Region::JumpInZone(const Rows& relation, const std::vector<bool>& assigned) {
  Zone after = zone_;
  std::vector<bool> reset(width());
  for (const Row& row : relation) {
    const auto value = AsValue(row);
    if (!value || value->first < width() || reset[value->first - width()]) return false;
    const size_t variable = value->first - width();
    const auto ticks = AsTicks(value->second / stopwatches_->rates[variable] * stopwatches_->ticks);
    if (!ticks) return false;
    after.Reset(static_cast<int>(variable) + 1, kOffset + *ticks);
    reset[variable] = true;
  }
  if (reset != assigned) return false;
  zone_ = std::move(after);
  return true;
}

bool Region::Jump(const Rows& relation, const std::vector<bool>& assigned) {
  if (relation.empty() && std::ranges::count(assigned, true) == 0) return true;
  if (is_zone() && JumpInZone(relation, assigned)) return true;
  LeaveZone();
  points_ = points_.Jumped(relation, assigned);
  return !points_.empty();
}

bool Region::DelayInZone(const Flow& flow) {
  std::vector<zone::Clock> running;
  std::vector<zone::Clock> stopped;
  for (size_t variable = 0; variable < width(); ++variable) {
    const Range& rate = flow.ranges[variable];
    const bool stands = rate == Range::Point(0);
    if (!stands && rate != Range::Point(stopwatches_->rates[variable])) return false;
    (stands ? stopped : running).push_back(static_cast<int>(variable) + 1);
  }
  const auto rigid = [&](const std::vector<zone::Clock>& clocks, zone::Clock anchor) {
    return std::ranges::all_of(clocks, [&](zone::Clock clock) {
      return zone_.at(clock, anchor) + zone_.at(anchor, clock) == Bound::Zero();
    });
  };
  if (!rigid(stopped, 0) && !rigid(running, running.back())) return false;
  zone_.Delay(stopped);
  return true;
}

void Region::Delay(const Flow& flow) {
  if (is_zone() && DelayInZone(flow)) return;
  LeaveZone();
  points_ = points_.Delayed(flow.rates, !flow.compact);
}

void Region::Simplify() {
  if (!is_zone()) points_.Simplify();
}

}  // namespace lockstep::hybrid
