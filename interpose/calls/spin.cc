#include "interpose/calls/spin.h"

#include <algorithm>
#include <utility>

#include "interpose/runtime/preemption.h"
#include "interpose/runtime/times.h"
#include "interpose/runtime/waiter.h"

namespace lockstep::shim {
namespace {

constexpr int kBatchPrice = 128 * kClockRead;
constexpr int64_t kFreeBatches = 1024;

// A step may go through the daemon, so a thread saves up for one of 0.1% of its spin so far.
constexpr int64_t kSpunPerStep = 1000;
constexpr Duration kMostSavedUp = std::chrono::milliseconds(1);

constexpr Duration kSlowestTrap = std::chrono::microseconds(20);

// Shared by the process's threads, since finding a thread's slot costs more than reading the clock.
std::atomic<int> price_of_batch;

Duration CpuTime() {
  timespec time{};
  Sys(SYS_clock_gettime, CLOCK_THREAD_CPUTIME_ID, &time);
  return ToDuration(time).value_or(Duration::zero());
}

// A slow loop, such as a shell's, would take hours to pay for a second. So past the busy limit it
// pays for the CPU time that it uses: less its traps, and halved for the shim's other work.
Duration PriceOfBatch(Spin& spin) {
  if (!spin.past_busy_limit) return Duration(kBatchPrice);
  const Duration before = std::exchange(spin.cpu_time, CpuTime());
  const uint32_t traps_before = std::exchange(spin.traps, globals.traps);
  const Duration own = spin.cpu_time - before - (spin.traps - traps_before) * kSlowestTrap;
  return std::max(own / 2, Duration(kBatchPrice));
}

void CheckBusyLimit(Spin& spin) {
  const Duration used = CpuTime();
  if (used - spin.cpu_time < World().settings.busy_limit) return;
  spin.past_busy_limit = true;
  spin.cpu_time = used;
  spin.traps = globals.traps;
  Say(vclock::Notice::kLongSpin);
}

void Step(Spin& spin) {
  const Spin before = spin;
  Waiter(MakeCall(SYS_clock_gettime), before.last_seen + before.owed)
      .Sleep(vclock::Wait::Kind::kSpinStep);
  spin = before;  // A handler may have waited meanwhile.
  spin.last_seen = Now();
  const Duration paid = std::min(spin.last_seen - before.last_seen, spin.owed);
  spin.owed -= paid;
  World().NoteSpinStep(before.last_seen, before.last_seen + paid);
}

void Charge(Spin& spin) {
  const Duration step = (spin.last_seen - spin.began) / kSpunPerStep;
  if (World().settings.fast_spins) {
    spin.owed = std::max(step, Duration(1));
  } else {
    spin.owed += PriceOfBatch(spin);
    if (spin.owed < std::min(step, kMostSavedUp)) return;
    if (!spin.past_busy_limit) CheckBusyLimit(spin);
  }
  Step(spin);
}

[[gnu::noinline]] void CountBatch() {
  CountCall(SYS_clock_gettime);
  Slot& self = Self();
  Spin& spin = DataOf(self).spin;
  const Instant now = Now();
  if (spin.batches == 0 || spin.last_seen != now) spin = {.began = now, .last_seen = now};
  ++spin.batches;
  if (spin.batches == kFreeBatches) spin.cpu_time = CpuTime();
  // One more is free, since the first batch may have begun before this instant.
  if (spin.batches <= kFreeBatches + 1 || self.holds > 0) return;
  if (World().polls_are_free) {
    spin.owed = {};
  } else {
    Charge(spin);
  }
}

}  // namespace

void CountPoll(PollPrice price) {
  const int sum = price_of_batch.load(std::memory_order_relaxed) + price;
  price_of_batch.store(sum < kBatchPrice ? sum : sum - kBatchPrice, std::memory_order_relaxed);
  if (sum >= kBatchPrice) CountBatch();
}

void YieldAsPoll(long call) {
  CountPoll(kYield);
  YieldTurn(call);
}

long Yield(Call& call) {
  YieldAsPoll(call.number);
  // Those who have a turn beside this thread's share its CPU.
  return World().sole_runner == vclock::kNoSlot ? CallKernel(call) : 0;
}

}  // namespace lockstep::shim
