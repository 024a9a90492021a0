#include "vclock/crashes.h"

#include <sys/wait.h>

#include <algorithm>

#include "vclock/proc.h"
#include "vclock/system.h"

namespace lockstep::vclock {
namespace {

constexpr size_t kEndedKept = 256;

}  // namespace

void Crashes::NoteEnd(int pid) {
  std::optional<Crash> process = Identify(pid);
  if (!process) return;
  if (last_ended_.size() == kEndedKept) last_ended_.pop_back();
  last_ended_.push_front(*std::move(process));
  if (const int status = ZombieStatus(pid); WIFSIGNALED(status)) NoteDeath(pid, WTERMSIG(status));
}

void Crashes::NoteDeath(int pid, int signal) {
  if (!IsCrash(signal)) return;
  std::optional<Crash> crash = Identify(pid);
  if (!crash || !seen_.emplace(crash->program, signal).second) return;
  crash->signal = signal;
  crash->time = page_.now;
  untaken_.push_back(*std::move(crash));
}

std::optional<Crash> Crashes::Take() {
  if (untaken_.empty()) return std::nullopt;
  Crash crash = std::move(untaken_.front());
  untaken_.pop_front();
  return crash;
}

std::optional<Crash> Crashes::Identify(int pid) const {
  if (const SlotIndex index = page_.slot_by_tid[pid]; index != kNoSlot) {
    const Slot& slot = page_.slots[index];
    return Crash{.program = TextOf(slot.program), .pid = pid, .branch = slot.branch};
  }
  const auto ended = std::ranges::find(last_ended_, pid, &Crash::pid);
  return ended == last_ended_.end() ? std::nullopt : std::optional(*ended);
}

}  // namespace lockstep::vclock
