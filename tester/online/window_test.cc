#include "tester/online/window.h"

#include <bitset>

#include "gtest/gtest.h"
#include "vclock/base/random.h"

namespace lockstep::online {
namespace {

using vclock::Duration;

TEST(WindowSet, AgreesWithASetOfBits) {
  constexpr int kSize = 24;
  vclock::Random random(1);
  WindowSet set;
  std::bitset<kSize> bits;
  for (int step = 0; step < 2000; ++step) {
    const Duration first(random.Between(0, kSize - 1));
    const Window window = {first,
                           std::min(first + Duration(random.Between(-1, 9)), Duration(kSize - 1))};
    std::bitset<kSize> mask;
    for (int i = 0; i < kSize; ++i) mask[i] = window.Contains(Duration(i));
    if (random.OneIn(20)) {
      set.KeepWithin(window);
      bits &= mask;
    } else if (random.OneIn(2)) {
      set.Add(window);
      bits |= mask;
    } else {
      set.Remove(window);
      bits &= ~mask;
    }
    for (int i = 0; i < kSize; ++i) ASSERT_EQ(set.Contains(Duration(i)), bits[i]) << step;
    ASSERT_EQ(set.windows().size(), (bits & ~(bits << 1)).count()) << step;
  }
}

}  // namespace
}  // namespace lockstep::online
