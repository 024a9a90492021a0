#include "vclock/page/turn_order.h"

#include <algorithm>
#include <map>
#include <vector>

#include "gtest/gtest.h"

namespace lockstep::vclock {
namespace {

Birth NthBirth(uint64_t number) { return {number, Mix(0, number)}; }

// `rank` is given a draw and a birth. Over the draws, three threads must come in each order as
// often.
template <typename Rank>
void ExpectEvenOrders(Rank rank) {
  constexpr int kDraws = 6000;
  std::map<std::vector<uint64_t>, int> counts;
  for (int draw = 0; draw < kDraws; ++draw) {
    std::vector<uint64_t> threads = {1, 2, 3};
    std::ranges::sort(threads, {}, [&](uint64_t number) { return rank(draw, NthBirth(number)); });
    ++counts[threads];
  }
  EXPECT_EQ(counts.size(), 6);
  for (const auto& [order, count] : counts) EXPECT_NEAR(count, kDraws / 6.0, 150);  // 5 sigma.
}

uint64_t RankAfterTurns(uint64_t seed, Birth birth, uint64_t turns) {
  const Slot slot = {.turns = turns, .birth = birth};
  return TurnOrder{true, seed}.RankInRound(slot);
}

uint64_t RankAt(uint64_t seed, Birth birth, int64_t deadline) {
  return TurnOrder{true, seed}.RankAtDeadline(birth, true, Instant(Duration(deadline)));
}

TEST(TurnOrder, WithNoSeedTimersComeFirstAndThenThreadsEachByBirth) {
  std::vector<uint64_t> ranks;
  for (const bool is_thread : {false, true}) {
    for (const uint64_t number : {uint64_t{1}, uint64_t{2}, uint64_t{1} << 40}) {
      ranks.push_back(TurnOrder{}.RankAtDeadline(NthBirth(number), is_thread, kWorldStart));
    }
  }
  EXPECT_EQ(std::ranges::adjacent_find(ranks, std::greater_equal()), ranks.end());
}

TEST(TurnOrder, ASpinStepComesLast) {
  const uint64_t step = TurnOrder::RankOfSpinStep(NthBirth(1));
  for (uint64_t seed = 0; seed < 1000; ++seed) {
    const TurnOrder order = {seed > 0, seed};
    ASSERT_LT(order.RankAtDeadline(NthBirth(seed + 2), true, kWorldStart), step);
  }
}

TEST(TurnOrder, NoThreadIsFavoured) {
  ExpectEvenOrders([](int seed, Birth birth) { return RankAt(seed, birth, 5); });
  ExpectEvenOrders(
      [](int second, Birth birth) { return RankAt(1, birth, second * 1'000'000'000L); });
  ExpectEvenOrders([](int seed, Birth birth) { return RankAfterTurns(seed, birth, 0); });
  ExpectEvenOrders([](int turns, Birth birth) { return RankAfterTurns(1, birth, turns); });
}

// A race between two parents can change their children's numbers.
TEST(TurnOrder, ASeededRankFollowsTheLineageAlone) {
  EXPECT_EQ(RankAt(1, {5, 99}, 7), RankAt(1, {6, 99}, 7));
  EXPECT_EQ(RankAfterTurns(1, {5, 99}, 7), RankAfterTurns(1, {6, 99}, 7));
}

}  // namespace
}  // namespace lockstep::vclock
