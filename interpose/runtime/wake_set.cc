#include "interpose/runtime/wake_set.h"

#include <linux/major.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include <algorithm>
#include <bit>

namespace lockstep::shim {
namespace {

using vclock::WitnessTag;

// One thread at a time may use a descriptor's number. If the program closed and reused it, two
// entries would have that number, and a thread could remove the other's.
std::array<std::atomic<bool>, 1024> number_in_use;

// A bit for each descriptor that has been a pseudo-terminal.
std::array<std::atomic<uint64_t>, 64> terminals;

std::atomic<bool>& InUse(int descriptor) {
  return number_in_use[descriptor % number_in_use.size()];
}

long Add(int witness, int descriptor, uint32_t events, WitnessTag tag) {
  epoll_event event{events, {.u64 = std::bit_cast<uint64_t>(tag)}};
  return Sys(SYS_epoll_ctl, witness, EPOLL_CTL_ADD, descriptor, &event);
}

long AddOwnEntry(int witness, const pollfd& entry, WitnessTag tag) {
  if (InUse(entry.fd).exchange(true)) return -EEXIST;
  const long result =
      Add(witness, entry.fd, static_cast<uint16_t>(entry.events) | EPOLLONESHOT, tag);
  if (result != 0) InUse(entry.fd) = false;
  return result;
}

bool AddCommonEntry(int common_witness, int descriptor, vclock::Wait& wait) {
  if (wait.cue_count == wait.cues.size()) return false;
  const vclock::Cue cue = vclock::FileCue(IdentityOf(descriptor), descriptor);
  wait.cues[wait.cue_count++] = cue;
  const long result =
      Add(common_witness, descriptor, EPOLLIN | EPOLLOUT | EPOLLPRI | EPOLLRDHUP | EPOLLET,
          {WitnessTag::Kind::kCue, 0, vclock::kNoSlot, cue});
  return result == 0 || result == -EEXIST;
}

bool IsEpollSet(int descriptor, int witness) {
  return Sys(SYS_epoll_ctl, descriptor, EPOLL_CTL_DEL, witness, 0) != -EINVAL;
}

}  // namespace

bool EnterWitness(Slot& self, vclock::State waiting, std::span<const pollfd> descriptors,
                  vclock::Wait& wait) {
  ThreadData& thread = DataOf(self);
  const ProcessData& process = ProcessOf(self);
  const int witness = process.hidden[vclock::kWitnessFd];
  wait.cue_count = 0;
  if (Has(vclock::kOpensTerminals)) {
    for (const pollfd& entry : descriptors) WitnessIfTerminal(entry.fd);
    wait.may_watch_terminal =
        !descriptors.empty() && std::ranges::any_of(terminals, std::identity());
  }
  if (descriptors.size() > kMaxWitnessed) return false;
  const WitnessTag tag{WitnessTag::Kind::kMember, 0, World().IndexOf(self), waiting.word};
  for (const pollfd& entry : descriptors) {
    if (entry.fd < 0) continue;
    // A signalfd is ready only for its own process. If the daemon polled an epoll set that has one,
    // it would be dropped from that set's ready list.
    if (process.has_signalfd && IsEpollSet(entry.fd, witness)) return false;
    const long added = AddOwnEntry(witness, entry, tag);
    if (added == -EEXIST &&
        AddCommonEntry(process.hidden[vclock::kCommonWitnessFd], entry.fd, wait)) {
      continue;
    }
    if (added != 0) return false;
    const uint32_t count = thread.witnessed_count;
    thread.witnessed[count] = entry.fd;
    thread.witnessed_count = count + 1;
    // A handler that ran in between has left the witness for us, and may have used the list.
    if (self.state.load() != waiting.In(vclock::Phase::kRunning)) {
      thread.witnessed[0] = entry.fd;
      thread.witnessed_count = thread.witnessed_count != 0 ? 1 : 0;
      return false;
    }
  }
  return true;
}

void LeaveWitness(Slot& self) {
  ThreadData& thread = DataOf(self);
  for (uint32_t count = thread.witnessed_count; count > 0; count = thread.witnessed_count) {
    const int descriptor = thread.witnessed[count - 1];
    if (!thread.witnessed_count.compare_exchange_strong(count, count - 1)) continue;
    Sys(SYS_epoll_ctl, ProcessOf(self).hidden[vclock::kWitnessFd], EPOLL_CTL_DEL, descriptor, 0);
    InUse(descriptor) = false;
  }
}

bool WitnessSawSomething(Slot& self) {
  pollfd witness{ProcessOf(self).hidden[vclock::kWitnessFd], POLLIN};
  return Sys(SYS_poll, &witness, 1, 0) != 0;
}

void ForgetOtherThreadsWitnesses() {
  for (std::atomic<bool>& in_use : number_in_use) {
    if (in_use) in_use = false;
  }
}

void WitnessIfTerminal(int descriptor) {
  struct stat status;
  if (Sys(SYS_fstat, descriptor, &status) != 0 || !S_ISCHR(status.st_mode)) return;
  constexpr dev_t kMultiplexer = TTYAUX_MAJOR << 8 | 2;
  const bool is_slave = (status.st_rdev >> 8 & 0xfff) == UNIX98_PTY_SLAVE_MAJOR;
  if (status.st_rdev == kMultiplexer) Confess(vclock::kOpensTerminals);
  if (status.st_rdev == kMultiplexer || (is_slave && Has(vclock::kOpensTerminals))) {
    Add(HiddenFd(vclock::kWitnessFd), descriptor, EPOLLIN | EPOLLOUT,
        {WitnessTag::Kind::kTerminal});
    terminals[descriptor / 64 % terminals.size()] |= uint64_t{1} << (descriptor % 64);
  }
}

void AwaitTerminalWorkers() {
  for (size_t word = 0; word < terminals.size(); ++word) {
    for (uint64_t bits = terminals[word]; bits != 0; bits &= bits - 1) {
      int unread = 0;  // Counting takes a lock that the worker holds until it is done.
      Sys(SYS_ioctl, word * 64 + std::countr_zero(bits), FIONREAD, &unread);
    }
  }
}

}  // namespace lockstep::shim
