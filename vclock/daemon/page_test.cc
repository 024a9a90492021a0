#include "vclock/page/page.h"

#include <set>
#include <thread>
#include <vector>

#include "gtest/gtest.h"
#include "vclock/daemon/shared_memory.h"
#include "vclock/page/devices.h"

namespace lockstep::vclock {
namespace {

TEST(MarkSet, LosesNoMarkToAConcurrentDrain) {
  MarkSet<kSlots> marks{};
  std::vector<int> seen(kSlots);
  const auto drain = [&] { marks.Drain([&](size_t number) { ++seen[number]; }); };
  std::atomic<bool> done = false;
  const std::jthread writer([&] {
    for (size_t i = 0; i < kSlots; ++i) marks.Mark(i * 4099 % kSlots);
    done = true;
  });
  while (!done) drain();
  drain();
  EXPECT_EQ(seen, std::vector<int>(kSlots, 1));
}

TEST(Page, TwoCreatorsNeverTakeTheSameSlot) {
  const SharedMemory memory = SharedMemory::Create().value();
  Page& page = memory.page();
  const auto take_half = [&](std::set<SlotIndex>& slots) {
    for (int i = 0; i < kMaxThreads / 2; ++i) slots.insert(page.IndexOf(page.TakeSlot(0)));
  };
  std::set<SlotIndex> slots;
  std::set<SlotIndex> others;
  std::jthread other([&] { take_half(others); });
  take_half(slots);
  other.join();
  slots.merge(others);
  EXPECT_EQ(slots.size(), kMaxThreads);
  EXPECT_FALSE(slots.contains(kNoSlot));
  EXPECT_EQ(page.threads, kMaxThreads);
}

TEST(Page, ParentAndChildAgreeOnASlot) {
  const SharedMemory memory = SharedMemory::Create().value();
  Page& page = memory.page();
  std::vector<std::pair<Slot*, int32_t>> unborn;
  while (unborn.size() < kMaxThreads) {
    Slot& slot = page.TakeSlot(0);
    unborn.emplace_back(&slot, slot.unborn());
  }
  const auto bind_all = [&] {
    for (int tid = 0; const auto& [slot, mark] : unborn) {
      page.Bind(*slot, mark, ++tid);
      ASSERT_EQ(page.Find(tid), slot);
    }
  };
  const std::jthread child(bind_all);
  bind_all();
}

TEST(Page, AParentThatIsLateLeavesTheSlotToItsNextThread) {
  const SharedMemory memory = SharedMemory::Create().value();
  Page& page = memory.page();
  Slot& slot = page.TakeSlot(0);
  const int32_t first = slot.unborn();
  page.Bind(slot, first, 100);
  page.ReturnSlot(page.IndexOf(slot));
  ASSERT_EQ(&page.TakeSlot(0), &slot);
  page.Bind(slot, first, 100);
  EXPECT_EQ(page.Find(100), nullptr);
  page.Bind(slot, slot.unborn(), 101);
  EXPECT_EQ(page.Find(101), &slot);
}

// Stored seeds depend on these. They are SplitMix64's published first outputs for the state 0.
TEST(Mix, NeverChanges) {
  EXPECT_EQ(Mix(0, 0), 0xe220a8397b1dcdaf);
  EXPECT_EQ(Mix(0, 1), 0x6e789e6aa1b965f4);
}

TEST(RandomDevice, DoesNotDependOnHowReadsAreSplit) {
  std::vector<char> whole(100);
  std::vector<char> pieces(100);
  FillRandom(5, 0, whole);
  FillRandom(5, 0, std::span(pieces).first(13));
  FillRandom(5, 13, std::span(pieces).subspan(13));
  EXPECT_EQ(whole, pieces);
  FillRandom(6, 0, pieces);
  EXPECT_NE(whole, pieces);
}

}  // namespace
}  // namespace lockstep::vclock
