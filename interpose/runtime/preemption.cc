#include "interpose/runtime/preemption.h"

#include <fcntl.h>

#include <algorithm>

#include "interpose/runtime/turn.h"

namespace lockstep::shim {
namespace {

using vclock::Delay;
using vclock::Mix;

constexpr int kSampleTag = 0x4c4b5353;

// A thread's timer outlives it, and is deleted by the next thread of the process in that slot.
struct Sampler {
  int32_t pid;
  int32_t timer;
};
std::array<Sampler, vclock::kSlots> samplers;

// The samples of the present turn, and those that have been found to be spins before.
struct Sample {
  uint64_t registers;
  int sightings;
  uint64_t bytes_moved;
};
std::array<Sample, 32> samples;
size_t sample_count;
uint64_t sampled_progress;
std::array<uint64_t, 64> known_spins;

// Returns false if nobody else could run.
bool StepAside(Scheduler& scheduler, Slot& self) {
  vclock::Page& world = World();
  scheduler.Gather(false);
  if (!scheduler.anyone_ready()) {
    if (!world.needs_look && !world.pause) return false;
    world.looked_at_turn = 0 - vclock::kTurnsBetweenLooks;
  }
  scheduler.Describe(self, {.deadline = kNever}, {});
  scheduler.MakeReady(self);
  scheduler.HandOver();
  return true;
}

// Draws no new rank, so it leaves no trace if nobody else is ready.
void Switch(Slot& self, Delay delay) {
  WithScheduler(self, [&](Scheduler& scheduler) {
    // Past the coin of whoever was switched out before, who is to go on first.
    if (delay == Delay::kUntilOthersWait) World().round += 2;
    scheduler.SitOut(self, delay);
    StepAside(scheduler, self);
  });
  AwaitTurn(self);
}

bool AnyoneIsReady(Slot& self) {
  if (World().pause) Settle();  // Only the daemon can tell whom the kernel has woken.
  bool ready = false;
  WithScheduler(self, [&](Scheduler& scheduler) {
    scheduler.Gather(false);
    ready = scheduler.anyone_ready();
  });
  return ready;
}

// A seed switches at each point with a chance of one in 2^rarity. Every rarity has its seeds, so
// that one suits a run of any length; docs/races.md has the chance of finding a bug.
constexpr std::array<uint8_t, 32> kRarities = {1,  1,  1,  2,  2,  2,  2,  3,  3,  3, 3,
                                               4,  4,  4,  5,  5,  6,  6,  7,  8,  9, 10,
                                               11, 12, 13, 14, 15, 16, 17, 18, 19, 20};

bool SwitchesAt(const Slot& self, uint64_t point) {
  const vclock::Page& world = World();
  if (world.settings.races == vclock::Races::kListed) {
    return std::ranges::binary_search(
        std::span(world.listed_switches).first(world.listed_switch_count),
        vclock::Switch{self.birth.number, point});
  }
  const uint64_t seed = world.settings.order.seed;
  const uint64_t one_in = uint64_t{1} << kRarities[vclock::Spread(seed, kRarities.size())];
  return Mix(Mix(seed, kSampleTag) ^ self.birth.lineage, point) % one_in == 0;
}

// A loop that copies a file has the same registers each time round.
uint64_t BytesMoved() {
  static uint64_t own_bytes;
  std::array<char, 64> text{};
  const long file = Sys(SYS_open, "/proc/thread-self/io", O_RDONLY | O_CLOEXEC);
  if (file < 0) return 0;
  const long size = Sys(SYS_read, file, text.data(), text.size() - 1);
  Sys(SYS_close, file);
  uint64_t sum = 0;
  std::string_view rest = text.data();
  for (const std::string_view field : {"rchar: ", "\nwchar: "}) {
    if (Consume(rest, field)) sum += ConsumeNumber<uint64_t>(rest);
  }
  return sum - std::exchange(own_bytes, own_bytes + size);
}

bool IsSpin(uint64_t registers) {
  uint64_t& known = known_spins[registers % known_spins.size()];
  if (known == registers) return true;
  const auto taken = std::span(samples).first(std::min(sample_count, samples.size()));
  const auto same = std::ranges::find(taken, registers, &Sample::registers);
  if (same == taken.end()) {
    samples[sample_count++ % samples.size()] = {registers, 1};
    return false;
  }
  const uint64_t moved = BytesMoved();
  if (std::exchange(same->bytes_moved, moved) != moved || ++same->sightings < 3) return false;
  known = registers;
  return true;
}

}  // namespace

void YieldTurn(long call) {
  Slot& self = Self();
  globals.calls.store(0, std::memory_order_relaxed);
  WithScheduler(self, [&](Scheduler& scheduler) {
    scheduler.EndTurn(self, static_cast<int32_t>(call), Delay::kBehindOthers);
    if (!StepAside(scheduler, self)) self.round = self.earliest_round;
  });
  AwaitTurn(self);
}

void PassSwitchPoint(long call) {
  // So the points' numbers do not depend on how a lone program starts up.
  if (World().births == 1) return;
  Slot& self = Self();
  const uint64_t point = ++DataOf(self).switch_points;
  if (!SwitchesAt(self, point) || !AnyoneIsReady(self)) return;
  Ask({.kind = vclock::Request::Kind::kSwitch,
       .id = point,
       .stack = reinterpret_cast<uintptr_t>(__builtin_frame_address(0)),
       .call = static_cast<int32_t>(call)});
  Switch(self, Delay::kUntilOthersWait);
}

void StartSampling(Slot& self) {
  if (!World().settings.order.seeded || !World().settings.one_cpu || self.launching) return;
  constexpr int kOwnUserTime = -3;  // The kernel's clock id for the caller's CPUCLOCK_VIRT.
  constexpr itimerspec kEveryTick{{0, 1}, {0, 1}};
  Sampler& sampler = samplers[World().IndexOf(self)];
  if (sampler.pid == self.pid) Sys(SYS_timer_delete, sampler.timer);
  sigevent event{.sigev_value = {.sival_int = kSampleTag},
                 .sigev_signo = vclock::kWakeSignal,
                 .sigev_notify = SIGEV_THREAD_ID};
  event._sigev_un._tid = self.tid;
  sampler.pid =
      Sys(SYS_timer_create, kOwnUserTime, &event, &sampler.timer) == 0 ? self.pid.load() : 0;
  if (sampler.pid != 0) Sys(SYS_timer_settime, sampler.timer, 0, &kEveryTick, 0);
}

bool IsSample(const siginfo_t& info) {
  return info.si_code == SI_TIMER && info.si_int == kSampleTag;
}

void TakeSample(Context context) {
  Slot& self = LookUpSelf();
  if (context.InShim() || UnderLock(self) || World().sole_runner != World().IndexOf(self)) return;
  // A loop that makes counted calls loses its turn by their count.
  const uint64_t progress = Mix(World().handovers, self.turns) + globals.calls;
  const bool fresh = std::exchange(sampled_progress, progress) != progress;
  if (fresh) sample_count = 0;
  if (!IsSpin(context.Digest() + globals.calls)) return;
  BlockProgramSignals();
  Switch(self, Delay::kBehindOthers);
}

}  // namespace lockstep::shim
