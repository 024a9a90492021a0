#include "tester/models/timed/zone/zone.h"

#include <algorithm>
#include <cstddef>

#include "absl/container/inlined_vector.h"
#include "tester/models/timed/zone/kernels.h"

namespace lockstep::zone {
namespace {

using Clocks = absl::InlinedVector<Clock, 32>;

// Splits the clocks into those that a delay moves and the rest, which include clock 0.
std::pair<Clocks, Clocks> RunningAndStill(int dimension, std::span<const Clock> stopped) {
  Clocks running;
  Clocks still = {0};
  for (Clock x = 1; x < dimension; ++x) {
    (std::ranges::find(stopped, x) == stopped.end() ? running : still).push_back(x);
  }
  return {running, still};
}

}  // namespace

template <typename Int>
Zone<Int>::Zone(int dimension)
    : dimension_(dimension), bounds_(static_cast<size_t>(dimension) * dimension, Bound::Zero()) {}

template <typename Int>
bool Zone<Int>::Constrain(Clock x, Clock y, Bound bound) {
  if (bound >= at(x, y)) return true;
  if (!Allows(x, y, bound)) return false;
  RelaxThroughEdge(bounds_.data(), dimension_, x, y, bound);
  return true;
}

template <typename Int>
bool Zone<Int>::ConstrainBetween(Clock x, Int earliest, Int latest) {
  return Constrain(0, x, Bound::AtMost(-earliest)) && Constrain(x, 0, Bound::AtMost(latest));
}

template <typename Int>
bool Zone<Int>::Intersect(const Zone& other) {
  for (Clock x = 0; x < dimension_; ++x) {
    for (Clock y = 0; y < dimension_; ++y) {
      if (!Constrain(x, y, other.at(x, y))) return false;
    }
  }
  return true;
}

template <typename Int>
void Zone<Int>::Delay(std::span<const Clock> stopped) {
  if (stopped.empty()) {
    for (Clock x = 1; x < dimension_; ++x) entry(x, 0) = Bound::Infinity();
    return;
  }
  const auto [running, still] = RunningAndStill(dimension_, stopped);
  for (const Clock x : running) {
    for (const Clock y : still) entry(x, y) = Bound::Infinity();
  }
}

template <typename Int>
void Zone<Int>::Rewind(std::span<const Clock> stopped) {
  const auto [running, still] = RunningAndStill(dimension_, stopped);
  for (const Clock x : still) {
    for (const Clock y : running) entry(x, y) = x == 0 ? Bound::Zero() : Bound::Infinity();
  }
  CloseRows<Int>(bounds_.data(), dimension_, still);
}

// A delay adds as much to x - a as it takes from b - y, if x and y run while a and b stand still.
// So their sum keeps its bound, and that is all that a zone may fail to say.
template <typename Int>
bool Zone<Int>::MovesExactlyTo(const Zone& moved, std::span<const Clock> stopped,
                               std::span<const Clock> ignored) const {
  if (stopped.empty()) return true;
  auto [running, still] = RunningAndStill(dimension_, stopped);
  for (Clocks* clocks : {&running, &still}) {
    const auto is_ignored = [&](Clock x) { return std::ranges::count(ignored, x) > 0; };
    clocks->erase(std::remove_if(clocks->begin(), clocks->end(), is_ignored), clocks->end());
  }
  for (const Clock x : running) {
    for (const Clock y : running) {
      for (const Clock a : still) {
        for (const Clock b : still) {
          const Bound implied =
              std::min(moved.at(x, a) + moved.at(b, y), moved.at(x, y) + moved.at(b, a));
          if (implied > at(x, a) + at(b, y)) return false;
        }
      }
    }
  }
  return true;
}

template <typename Int>
void Zone<Int>::Reset(Clock x, Int value) {
  for (Clock y = 0; y < dimension_; ++y) {
    entry(x, y) = Bound::AtMost(value) + at(0, y);
    entry(y, x) = at(y, 0) + Bound::AtMost(-value);
  }
  entry(x, x) = Bound::Zero();
}

template <typename Int>
void Zone<Int>::Shift(Clock x, Int amount) {
  for (Clock y = 0; y < dimension_; ++y) {
    if (y == x) continue;
    entry(x, y) = at(x, y) + Bound::AtMost(amount);
    entry(y, x) = at(y, x) + Bound::AtMost(-amount);
  }
}

template <typename Int>
void Zone<Int>::Free(Clock x) {
  for (Clock y = 0; y < dimension_; ++y) {
    entry(x, y) = Bound::Infinity();
    entry(y, x) = at(y, 0);
  }
  entry(x, x) = Bound::Zero();
}

template <typename Int>
void Zone<Int>::Extrapolate(std::span<const Int> lower, std::span<const Int> upper) {
  Clocks past_upper;
  for (Clock y = 1; y < dimension_; ++y) {
    if (at(0, y) < Bound::AtMost(-upper[y])) past_upper.push_back(y);
  }
  Clocks loosened;
  for (Clock x = 1; x < dimension_; ++x) {
    Bound* row = &entry(x, 0);
    if (at(0, x) < Bound::AtMost(-lower[x])) {
      std::fill_n(row, dimension_, Bound::Infinity());
      row[x] = Bound::Zero();
      continue;
    }
    const Bound limit = Bound::AtMost(lower[x]);
    bool changed = !past_upper.empty();
    for (Clock y = 0; y < dimension_; ++y) {
      changed |= row[y] > limit && row[y].finite();
      row[y] = row[y] > limit ? Bound::Infinity() : row[y];
    }
    for (const Clock y : past_upper) row[y] = Bound::Infinity();
    row[x] = Bound::Zero();
    if (changed) loosened.push_back(x);
  }
  for (const Clock y : past_upper) entry(0, y) = std::min(Bound::Less(-upper[y]), Bound::Zero());
  CloseRows<Int>(bounds_.data(), dimension_, loosened);
}

template <typename Int>
bool Zone<Int>::Includes(const Zone& other) const {
  return AllAtMost(reinterpret_cast<const Int*>(other.bounds_.data()),
                   reinterpret_cast<const Int*>(bounds_.data()), dimension_ * dimension_);
}

template <typename Int>
void Zone<Int>::Subtract(const Zone& other, std::vector<Zone>& pieces) const {
  Zone rest = *this;
  if (!rest.Intersect(other)) {
    pieces.push_back(*this);
    return;
  }
  rest = *this;
  for (Clock x = 0; x < dimension_; ++x) {
    for (Clock y = 0; y < dimension_; ++y) {
      const Bound bound = other.at(x, y);
      if (bound >= rest.at(x, y)) continue;
      if (Zone outside = rest; outside.Constrain(y, x, bound.Complement())) {
        pieces.push_back(std::move(outside));
      }
      if (!rest.Constrain(x, y, bound)) return;
    }
  }
}

template <typename Int>
void SubtractFromAll(const Zone<Int>& removed, std::vector<Zone<Int>>& zones) {
  std::vector<Zone<Int>> pieces;
  for (const Zone<Int>& zone : zones) zone.Subtract(removed, pieces);
  zones = std::move(pieces);
}

template class Zone<int32_t>;
template class Zone<int64_t>;
template void SubtractFromAll(const Zone<int32_t>&, std::vector<Zone<int32_t>>&);
template void SubtractFromAll(const Zone<int64_t>&, std::vector<Zone<int64_t>>&);

}  // namespace lockstep::zone
