// Who goes first among those that are due at one instant. No other code lets the seed order things.
//
// The participant is first of all, and devices are last, so neither has a rank.
#ifndef VCLOCK_DAEMON_TIE_ORDER_H_
#define VCLOCK_DAEMON_TIE_ORDER_H_

#include <cstdint>
#include <optional>

#include "vclock/page/instant.h"
#include "vclock/page/mix.h"

namespace lockstep::vclock {

// What ties are decided by. Process ids and slots differ from run to run; these do not.
struct Birth {
  uint64_t creation_order;  // In the whole world, from Page::creations.
  uint64_t lineage;         // A hash of the ancestry, which no race changes.
};

class TieOrder {
 public:
  // The rank of a spinning thread's step, which so sees all else that happens at its instant.
  static constexpr uint64_t kLast = UINT64_MAX;

  explicit TieOrder(std::optional<uint64_t> seed) : seed_(seed) {}

  // The lowest goes first. A seed shuffles afresh at each instant. With none,
  // ties go to timers and then to threads, each in order of creation.
  uint64_t Rank(Birth birth, bool is_thread, Instant instant) const {
    constexpr uint64_t kFirstThread = uint64_t{1} << 62;
    if (!seed_) return birth.creation_order + (is_thread ? kFirstThread : 0);
    return Mix(Mix(*seed_, birth.lineage), instant.time_since_epoch().count()) / 2;
  }

 private:
  std::optional<uint64_t> seed_;
};

}  // namespace lockstep::vclock

#endif  // VCLOCK_DAEMON_TIE_ORDER_H_
