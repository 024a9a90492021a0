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

TEST(Page, ParentAndChildAgreeOnASlot) {
  const absl::StatusOr<SharedMemory> memory = SharedMemory::Create();
  ASSERT_TRUE(memory.ok());
  const auto enrol_all = [&](std::vector<SlotIndex>& slots) {
    for (int tid = 1; tid <= kMaxThreads; ++tid) slots.push_back(memory->page().Enrol(tid));
  };
  std::vector<SlotIndex> by_parent;
  std::vector<SlotIndex> by_child;
  std::jthread child([&] { enrol_all(by_child); });
  enrol_all(by_parent);
  child.join();
  EXPECT_EQ(by_parent, by_child);
  EXPECT_EQ(std::set(by_parent.begin(), by_parent.end()).size(), kMaxThreads);
  EXPECT_EQ(memory->page().threads, kMaxThreads);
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
