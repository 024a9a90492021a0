#include "vclock/page/wait_queues.h"

#include <algorithm>
#include <map>
#include <memory>
#include <random>
#include <vector>

#include "gtest/gtest.h"

namespace lockstep::vclock {
namespace {

TEST(WaitQueues, KeepEachKeysWaitersInTheOrderOfTheirTickets) {
  // All but a few of these share a bucket.
  std::vector<Key> keys = {kSpinners, kInputReaders, HashedKey(1, 2)};
  while (keys.size() < kMaxKeys) keys.push_back(kSpinners + (Key{keys.size()} << 32));
  const std::vector<SlotIndex> slots = {1, 2, 3, 4, 5, 6, 7, 8, kSlots - 2, kSlots - 1};
  const auto is_even = [](SlotIndex slot) { return slot % 2 == 0; };

  const auto queues = std::make_unique<WaitQueues>();
  std::map<Key, std::vector<SlotIndex>> plain;
  std::map<SlotIndex, size_t> linked;
  std::map<SlotIndex, uint64_t> tickets;
  std::mt19937_64 random(1);
  for (int step = 0; step < 3000; ++step) {
    const SlotIndex slot = slots[random() % slots.size()];
    if (random() % 300 == 0) {
      queues->Clear();
      plain.clear();
      linked.clear();
    } else if (const auto waiter = linked.extract(slot)) {
      queues->Unlink(slot, waiter.mapped());
      for (auto& [key, waiters] : plain) std::erase(waiters, slot);
    } else {
      std::ranges::shuffle(keys, random);
      linked[slot] = random() % 2 == 0 ? 1 : 1 + random() % kMaxKeys;
      tickets[slot] = random() % 6;
      for (size_t i = 0; i < linked[slot]; ++i) {
        queues->KeyOf(slot, i) = keys[i];
        plain[keys[i]].push_back(slot);
        std::ranges::stable_sort(plain[keys[i]], {}, [&](SlotIndex each) { return tickets[each]; });
      }
      queues->Link(slot, linked[slot], tickets[slot]);
    }
    for (const Key key : keys) {
      const std::vector<SlotIndex>& expected = plain[key];
      std::vector<SlotIndex> waiters;
      queues->ForEach(key, [&](SlotIndex waiter) { waiters.push_back(waiter); });
      ASSERT_EQ(waiters, expected) << "step " << step;
      ASSERT_EQ(queues->First(key), expected.empty() ? kNoSlot : expected.front());
      const auto even = std::ranges::find_if(expected, is_even);
      ASSERT_EQ(queues->Find(key, is_even), even == expected.end() ? kNoSlot : *even);
    }
  }
}

}  // namespace
}  // namespace lockstep::vclock
