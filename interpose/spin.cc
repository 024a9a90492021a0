#include "interpose/spin.h"

#include <sys/resource.h>

#include <algorithm>

#include "interpose/waiter.h"

namespace lockstep::shim {
namespace {

// With these, a million polls cost a third of a millisecond.
constexpr int64_t kFreePolls = 131'072;
constexpr int kBatch = 128;
constexpr Duration kShortSpin = std::chrono::milliseconds(1);
constexpr int64_t kPollsPerLongStep = 512;
constexpr int64_t kSpunPerStep = 1000;

// A thread that blocks this often, in calls that the shim does not see, is serving and not
// spinning.
constexpr int64_t kBlocksOfAServer = 64;

// Shared by the process's threads, since finding a thread's slot costs more than reading the clock.
std::atomic<int> polls_in_batch;

int64_t TimesBlocked() {
  rusage usage{};
  Sys(SYS_getrusage, RUSAGE_THREAD, &usage);
  return usage.ru_nvcsw;
}

void Step(Spin& spin, Instant now) {
  const Duration spun = now - spin.began;
  const Spin before = spin;
  Waiter(SYS_clock_gettime, now + std::max(spun / kSpunPerStep, Duration(1)))
      .Sleep(vclock::Wait::Kind::kSpinStep);
  spin = before;  // A handler may have waited meanwhile.
  spin.last_seen = Now();
  spin.next_step = spin.polls + (spun < kShortSpin ? kBatch : kPollsPerLongStep);
  if (spin.last_seen == now) return;
  World().spin_step_began = now;
  World().spin_step_ended = spin.last_seen;
}

[[gnu::noinline]] void CountBatch() {
  Slot& self = Self();
  ShowAwake(self);
  Spin& spin = DataOf(self).spin;
  const Instant now = Now();
  if (spin.polls == 0 || spin.last_seen != now) spin = {.began = now, .last_seen = now};
  spin.polls += kBatch;
  if (spin.polls == kFreePolls / 2) spin.blocks = TimesBlocked();
  if (spin.polls == kFreePolls && TimesBlocked() - spin.blocks > kBlocksOfAServer) spin = {};
  if (spin.polls > kFreePolls + kBatch && spin.polls >= spin.next_step && self.holds == 0) {
    Step(spin, now);
  }
}

}  // namespace

void CountPoll(PollWeight weight) {
  const int counted = polls_in_batch.load(std::memory_order_relaxed) + weight;
  polls_in_batch.store(counted % kBatch, std::memory_order_relaxed);
  if (counted >= kBatch) CountBatch();
}

long Yield(Call& call) {
  CountPoll(kYield);
  return CallKernel(call);
}

}  // namespace lockstep::shim
