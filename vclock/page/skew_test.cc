#include "vclock/page/skew.h"

#include "absl/numeric/int128.h"
#include "gtest/gtest.h"
#include "vclock/page/mix.h"

namespace lockstep::vclock {
namespace {

using namespace std::chrono_literals;

TEST(Skew, GainsItsDriftFromTheAnchor) {
  const Skew skew(kWorldStart + 1h, -3ms, 20'000);
  EXPECT_EQ(skew.ToLocal(kWorldStart + 1h), LocalInstant(1h - 3ms));
  EXPECT_EQ(skew.ToLocal(kWorldStart + 1h + 1000s), LocalInstant(1h + 1000s - 3ms + 20ms));
}

TEST(Skew, AgreesWithWideArithmeticAndIsNeverEarly) {
  for (uint64_t trial = 0; trial < 100'000; ++trial) {
    const auto drift =
        static_cast<int64_t>(Mix(1, trial) % (2 * Skew::kMaxDrift + 1)) - Skew::kMaxDrift;
    const Duration span(1 + (Mix(2, trial) % kCentury.count() >> Mix(3, trial) % 62));
    const Skew skew(kWorldStart, 0s, drift);
    const absl::int128 exact =
        absl::int128(span.count()) * (Skew::kBillion + drift) / Skew::kBillion;
    ASSERT_EQ(skew.ToLocal(kWorldStart + span).time_since_epoch().count(), exact);

    const LocalInstant deadline(span);
    const Instant due = skew.ToWorld(deadline);
    ASSERT_GE(skew.ToLocal(due), deadline);
    ASSERT_LT(skew.ToLocal(due - 1ns), deadline);
  }
}

TEST(Skew, HasNoInstantForNever) {
  EXPECT_EQ(Skew(kWorldStart, kCentury, -Skew::kMaxDrift).ToWorld(kLocalNever), kNever);
  EXPECT_EQ(Skew().ToWorld(kLocalNever), kNever);
}

}  // namespace
}  // namespace lockstep::vclock
