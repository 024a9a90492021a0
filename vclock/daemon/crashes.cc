#include "vclock/daemon/crashes.h"

#include <sys/ioctl.h>
#include <sys/wait.h>

#include <algorithm>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "vclock/base/wording.h"
#include "vclock/daemon/proc.h"
#include "vclock/daemon/shared_memory.h"

namespace lockstep::vclock {
namespace {

constexpr size_t kEndedKept = 256;

// PIDFD_GET_INFO is newer than the headers that we build with. Gives 0 where it is not known.
int StatusOfReaped(const Descriptor& pidfd) {
  constexpr uint64_t kExitInfo = 1 << 3;
  struct Info {
    uint64_t mask = kExitInfo;
    std::array<uint32_t, 13> unused{};
    int32_t exit_code = 0;
  } info;
  ioctl(pidfd.get(), _IOWR(0xff, 11, Info), &info);
  return info.exit_code;
}

}  // namespace

std::string Describe(const Crash& crash) {
  return absl::StrCat("process ", absl::Utf8SafeCEscape(crash.program), " ",
                      DescribeExit(W_EXITCODE(0, crash.signal)));
}

void Crashes::Watch(int pid) {
  Descriptor pidfd(static_cast<int>(syscall(SYS_pidfd_open, pid, 0)));
  if (pidfd.valid() && pidfd.get() < budget_ && page_.slot_by_tid[pid] != kNoSlot) {
    watched_[pid] = std::move(pidfd);
  }
}

void Crashes::NoteEnd(int pid) {
  const auto watched = watched_.extract(pid);
  std::optional<Crash> process = Identify(pid);
  if (!process) return;
  int status = ZombieStatus(pid);
  if (watched && status == 0) status = StatusOfReaped(watched.mapped());
  if (last_ended_.size() == kEndedKept) last_ended_.pop_back();
  last_ended_.push_front(*std::move(process));
  if (WIFSIGNALED(status)) NoteDeath(pid, WTERMSIG(status));
}

void Crashes::NoteDeath(int pid, int signal) {
  if (!IsCrash(signal)) return;
  std::optional<Crash> crash = Identify(pid);
  if (!crash || !seen_.emplace(crash->command, crash->program, signal).second) return;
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
  if (const Slot& slot = page_.slots[page_.slot_by_tid[pid]]; slot.pid == pid) {
    if (slot.parent_pid == 0) return std::nullopt;
    return Crash{.program = TextOf(slot.program), .pid = pid, .command = slot.command};
  }
  const auto ended = std::ranges::find(last_ended_, pid, &Crash::pid);
  return ended == last_ended_.end() ? std::nullopt : std::optional(*ended);
}

}  // namespace lockstep::vclock
