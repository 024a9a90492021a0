#include "vclock/daemon/agenda.h"

#include <algorithm>
#include <set>

#include "gtest/gtest.h"
#include "vclock/page/mix.h"

namespace lockstep::vclock {
namespace {

using namespace std::chrono_literals;

Agenda::Owner Thread(uint32_t index) { return {true, index}; }

std::vector<uint32_t> FireAll(Agenda& agenda) {
  std::vector<uint32_t> order;
  for (; agenda.next() != kNever; agenda.Cancel(agenda.next_owner())) {
    order.push_back(agenda.next_owner().index);
  }
  return order;
}

TEST(Agenda, KeepsTheEarliestOfEachOwnersLastDeadline) {
  Agenda agenda{TieOrder(std::nullopt)};
  std::vector<Instant> deadlines(20, kNever);
  for (uint64_t step = 0; step < 10'000; ++step) {
    const uint32_t index = Mix(1, step) % deadlines.size();
    deadlines[index] = Mix(2, step) % 3 == 0 ? kNever : Instant(Duration(Mix(3, step) % 50));
    agenda.Set(Thread(index), deadlines[index], {index, index});
    ASSERT_EQ(agenda.next(), std::ranges::min(deadlines));
  }
}

TEST(Agenda, WithoutASeedTiesGoToTimersAndThenByCreation) {
  Agenda agenda{TieOrder(std::nullopt)};
  agenda.Set(Thread(1), Instant(1s), {.creation_order = 7});
  agenda.Set(Thread(2), Instant(1s), {.creation_order = 3});
  agenda.Set({false, 3}, Instant(1s), {.creation_order = 9});
  EXPECT_EQ(FireAll(agenda), (std::vector<uint32_t>{3, 2, 1}));
}

TEST(Agenda, SeedsReachEveryOrderAndSlotsDoNotMatter) {
  std::set<std::vector<uint32_t>> orders;
  for (uint64_t seed = 0; seed < 100; ++seed) {
    Agenda agenda{TieOrder(seed)};
    Agenda mirrored{TieOrder(seed)};
    for (uint32_t index = 0; index < 3; ++index) {
      agenda.Set(Thread(index), Instant(1s), {index, index});
      mirrored.Set(Thread(2 - index), Instant(1s), {2 - index, index});
    }
    const std::vector<uint32_t> order = FireAll(agenda);
    std::vector<uint32_t> other = FireAll(mirrored);
    for (uint32_t& index : other) index = 2 - index;
    EXPECT_EQ(order, other);
    orders.insert(order);
  }
  EXPECT_EQ(orders.size(), 6);
}

TEST(Agenda, ASpinStepEndsAtAnotherDeadlineButAfterIt) {
  Agenda agenda{TieOrder(1)};
  agenda.SetSpinStep(Thread(1), Instant(5s));
  agenda.Set(Thread(2), Instant(2s), {});
  agenda.EndSpinSteps(Instant(2s));
  EXPECT_EQ(agenda.next_owner(), Thread(2));
  agenda.Cancel(Thread(2));
  EXPECT_EQ(agenda.next(), Instant(2s));
  agenda.Cancel(Thread(1));
  EXPECT_FALSE(agenda.has_spin_steps());
}

}  // namespace
}  // namespace lockstep::vclock
