#include "tester/run/statistics/inference.h"

#include <array>
#include <cmath>
#include <span>

#include "boost/math/special_functions/beta.hpp"

namespace lockstep::statistics {
namespace {

// One precision is enough, and takes less to compile.
using Policy = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

// A part of the stake, which goes on the odds being so many times those of the hypothesis.
struct Bet {
  double odds = 1;
  double stake = 0;
};

// Most programs under test never fail, and the first bet decides their claim soonest.
constexpr auto kOnLess = std::to_array<Bet>(
    {{0, 0.9}, {0.1, 0.025}, {0.3, 0.025}, {0.55, 0.025}, {0.8, 0.0125}, {0.93, 0.0125}});
constexpr auto kOnMore = std::to_array<Bet>(
    {{1.07, 0.1}, {1.25, 0.1}, {1.8, 0.2}, {3, 0.2}, {6, 0.2}, {30, 0.1}, {1000, 0.1}});

// It is infinite once a bet has won more than a double holds.
double Stake(Count count, double chance, std::span<const Bet> bets, bool inverted = false) {
  double sum = 0;
  for (const Bet bet : bets) {
    const double odds = inverted ? 1 / bet.odds : bet.odds;
    const double won = count.events == 0 ? 0 : static_cast<double>(count.events) * std::log(odds);
    const double paid = static_cast<double>(count.trials) * std::log1p(chance * (odds - 1));
    sum += bet.stake * std::exp(won - paid);
  }
  return sum;
}

// The chance at which `events` or more come with probability `tail`.
double ChanceWithTail(uint64_t events, uint64_t trials, double tail) {
  online::Interval range = {0, 1};
  for (int halving = 0; halving < 64; ++halving) {
    const double middle = (range.low + range.high) / 2;
    const double found = boost::math::ibeta(
        static_cast<double>(events), static_cast<double>(trials - events + 1), middle, Policy());
    (found < tail ? range.low : range.high) = middle;
  }
  return range.low;
}

}  // namespace

online::Interval ExactInterval(Count count, double confidence) {
  const double tail = (1 - confidence) / 2;
  const uint64_t others = count.trials - count.events;
  return {count.events == 0 ? 0 : ChanceWithTail(count.events, count.trials, tail),
          others == 0 ? 1 : 1 - ChanceWithTail(others, count.trials, tail)};
}

double EvidenceOfLess(Count count, double chance) {
  return std::log(Stake(count, chance, kOnLess));
}

double EvidenceOfMore(Count count, double chance) {
  return std::log(Stake(count, chance, kOnMore));
}

// What a bet pays is concave in a trial's chance, so the mean never overstates the stake.
double EvidenceOfOther(Count count, online::Interval chance) {
  if ((chance.high == 0 && count.events > 0) || (chance.low == 1 && count.events < count.trials)) {
    return HUGE_VAL;
  }
  return std::log((Stake(count, chance.high, kOnMore) + Stake(count, chance.low, kOnMore, true)) /
                  2);
}

}  // namespace lockstep::statistics
