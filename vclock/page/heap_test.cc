#include "vclock/page/heap.h"

#include <algorithm>
#include <map>
#include <random>
#include <ranges>

#include "gtest/gtest.h"

namespace lockstep::vclock {
namespace {

TEST(Heap, HasTheLeastOnTopAfterAnyChanges) {
  constexpr uint32_t kOwners = 40;
  for (uint64_t seed = 0; seed < 50; ++seed) {
    std::mt19937_64 random(seed);
    Heap<kOwners> heap{};
    std::map<uint32_t, std::pair<int64_t, uint64_t>> plain;
    for (int step = 0; step < 1000; ++step) {
      const uint64_t kind = random() % 200;
      uint32_t owner = random() % kOwners;
      if (kind == 0) {
        heap.Clear();
        plain.clear();
      } else if (kind < 80 + 2 * seed) {  // The later seeds keep it nearly full.
        plain[owner] = {static_cast<int64_t>(random() % 9) - 4, (random() % 4) << 62};
        heap.Set({plain[owner].first, plain[owner].second, owner});
      } else {
        if (kind % 2 == 0 && !heap.empty()) owner = heap.top().owner;
        heap.Remove(owner);
        plain.erase(owner);
      }
      ASSERT_EQ(heap.empty(), plain.empty()) << "seed " << seed << ", step " << step;
      if (plain.empty()) continue;
      const std::pair top(heap.top().major, heap.top().minor);
      ASSERT_EQ(top, std::ranges::min(std::views::values(plain)))
          << "seed " << seed << ", step " << step;
      ASSERT_EQ(top, plain.at(heap.top().owner)) << "seed " << seed << ", step " << step;
    }
  }
}

}  // namespace
}  // namespace lockstep::vclock
