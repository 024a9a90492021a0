#include "interpose/runtime/wake_set.h"

#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include <algorithm>
#include <bit>

#include "vclock/page/devices.h"

namespace lockstep::shim {
namespace {

using vclock::PtyEnd;
using vclock::WakeTag;

// One thread at a time may use a descriptor's number. If the program closed and reused it, two
// entries would have that number, and a thread could remove the other's.
std::array<std::atomic<bool>, 1024> number_in_use;

// A bit for each descriptor that has been a pseudo-terminal.
std::array<std::atomic<uint64_t>, 64> terminals;

std::atomic<bool>& InUse(int descriptor) {
  return number_in_use[descriptor % number_in_use.size()];
}

long Add(int wake_set, int descriptor, uint32_t events, WakeTag tag) {
  epoll_event event{events, {.u64 = std::bit_cast<uint64_t>(tag)}};
  return Sys(SYS_epoll_ctl, wake_set, EPOLL_CTL_ADD, descriptor, &event);
}

long AddOwnEntry(int wake_set, const pollfd& entry, WakeTag tag) {
  if (InUse(entry.fd).exchange(true)) return -EEXIST;
  const long result =
      Add(wake_set, entry.fd, static_cast<uint16_t>(entry.events) | EPOLLONESHOT, tag);
  if (result != 0) InUse(entry.fd) = false;
  return result;
}

bool AddCommonEntry(int common_wake_set, int descriptor, vclock::Wait& wait) {
  if (wait.bucket_count == wait.buckets.size()) return false;
  const vclock::Bucket bucket = vclock::FileBucket(IdentityOf(descriptor), descriptor);
  wait.buckets[wait.bucket_count++] = bucket;
  const long result =
      Add(common_wake_set, descriptor, EPOLLIN | EPOLLOUT | EPOLLPRI | EPOLLRDHUP | EPOLLET,
          {WakeTag::Kind::kBucket, 0, vclock::kNoSlot, bucket});
  return result == 0 || result == -EEXIST;
}

bool IsEpollSet(int descriptor, int wake_set) {
  return Sys(SYS_epoll_ctl, descriptor, EPOLL_CTL_DEL, wake_set, 0) != -EINVAL;
}

}  // namespace

bool EnterWakeSet(Slot& self, vclock::State waiting, std::span<const pollfd> descriptors,
                  vclock::Wait& wait) {
  ThreadData& thread = DataOf(self);
  const ProcessData& process = ProcessOf(self);
  const int wake_set = process.hidden[vclock::kWakeSetFd];
  wait.bucket_count = 0;
  if (HasHazard(vclock::kOpensTerminals)) {
    for (const pollfd& entry : descriptors) WatchIfTerminal(entry.fd);
    wait.may_watch_terminal =
        !descriptors.empty() && std::ranges::any_of(terminals, std::identity());
  }
  if (descriptors.size() > kMaxWatched) return false;
  const WakeTag tag{WakeTag::Kind::kMember, 0, World().IndexOf(self), waiting.word};
  for (const pollfd& entry : descriptors) {
    if (entry.fd < 0) continue;
    // A signalfd is ready only for its own process. If the daemon polled an epoll set that has one,
    // it would be dropped from that set's ready list.
    if (process.has_signalfd && IsEpollSet(entry.fd, wake_set)) return false;
    const long added = AddOwnEntry(wake_set, entry, tag);
    if (added == -EEXIST &&
        AddCommonEntry(process.hidden[vclock::kCommonWakeSetFd], entry.fd, wait)) {
      continue;
    }
    if (added != 0) return false;
    const uint32_t count = thread.watched_count;
    thread.watched[count] = entry.fd;
    thread.watched_count = count + 1;
    // A handler that ran in between has left the wake set for us, and may have used the list.
    if (self.state.load() != waiting.In(vclock::Phase::kRunning)) {
      thread.watched[0] = entry.fd;
      thread.watched_count = thread.watched_count != 0 ? 1 : 0;
      return false;
    }
  }
  return true;
}

void LeaveWakeSet(Slot& self) {
  ThreadData& thread = DataOf(self);
  for (uint32_t count = thread.watched_count; count > 0; count = thread.watched_count) {
    const int descriptor = thread.watched[count - 1];
    if (!thread.watched_count.compare_exchange_strong(count, count - 1)) continue;
    Sys(SYS_epoll_ctl, ProcessOf(self).hidden[vclock::kWakeSetFd], EPOLL_CTL_DEL, descriptor, 0);
    InUse(descriptor) = false;
  }
}

bool WakeSetIsReady(Slot& self) {
  pollfd wake_set{ProcessOf(self).hidden[vclock::kWakeSetFd], POLLIN};
  return Sys(SYS_poll, &wake_set, 1, 0) != 0;
}

void ForgetOtherThreadsEntries() {
  for (std::atomic<bool>& in_use : number_in_use) {
    if (in_use) in_use = false;
  }
}

void WatchIfTerminal(int descriptor) {
  struct stat status;
  if (Sys(SYS_fstat, descriptor, &status) != 0) return;
  const PtyEnd end = vclock::PtyEndOf(status);
  if (end == PtyEnd::kMaster) NoteHazard(vclock::kOpensTerminals);
  if (end == PtyEnd::kMaster || (end == PtyEnd::kSlave && HasHazard(vclock::kOpensTerminals))) {
    Add(HiddenFd(vclock::kWakeSetFd), descriptor, EPOLLIN | EPOLLOUT, {WakeTag::Kind::kTerminal});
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
