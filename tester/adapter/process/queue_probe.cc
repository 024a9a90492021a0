#include "tester/adapter/process/queue_probe.h"

#include <fcntl.h>
#include <linux/sockios.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace lockstep::adapter {
namespace {

std::optional<uint64_t> Ask(int descriptor, uint64_t request) {
  int count = 0;
  return ioctl(descriptor, request, &count) == 0 ? std::optional<uint64_t>(count) : std::nullopt;
}

}  // namespace

void QueueProbe::Expect(int descriptor, size_t bytes, const SocketAddress* to) {
  if (IsConfirmed() || (bytes == 0 && to == nullptr)) return;
  Watch(descriptor, to);
  const uint64_t queued = Length().value_or(0);
  const uint64_t length = expected_ ? queued : 0;
  if (queue_ == Queue::kTerminal) {
    expected_ = std::max<uint64_t>(length, 1);  // Its count lags, and stops at 4 KiB.
  } else {
    const bool counts_memory = queue_ == Queue::kUnix || queue_ == Queue::kUdp;
    expected_ = length + (counts_memory ? 1 : bytes);
  }
}

void QueueProbe::Watch(int descriptor, const SocketAddress* to) {
  descriptor_ = descriptor;
  kept_ = vclock::Descriptor();
  own_ = peer_ = {};
  peer_was_seen_ = false;
  if (descriptor < 0) {
    queue_ = Queue::kHidden;
  } else if (getsockname(descriptor, own_.get(), &own_.size) != 0) {
    queue_ = isatty(descriptor) != 0 ? Queue::kTerminal : Queue::kPipe;
  } else if (own_.storage.ss_family == AF_UNIX) {
    queue_ = Queue::kUnix;
  } else if (to != nullptr) {
    queue_ = Queue::kUdp;
    peer_ = *to;
  } else {
    queue_ = getpeername(descriptor, peer_.get(), &peer_.size) == 0 ? Queue::kTcp : Queue::kHidden;
  }
}

void QueueProbe::Close(vclock::Descriptor descriptor) {
  if (confirmed_ || descriptor.get() != descriptor_) return;
  if (queue_ == Queue::kPipe) {
    const std::string path = absl::StrCat("/proc/self/fd/", descriptor_);
    kept_ = vclock::Descriptor(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  } else if (queue_ == Queue::kUnix && shutdown(descriptor_, SHUT_RDWR) == 0) {
    kept_ = std::move(descriptor);
  }
  descriptor_ = kept_.get();
}

void QueueProbe::NotePeersClose(int descriptor, bool orderly) {
  if (descriptor != descriptor_) return;
  if (orderly) confirmed_ = IsConfirmed() || IsOutOfSight();

  // A reset has emptied the queue, and one in TIME_WAIT will look empty.
  if (!orderly || queue_ == Queue::kTcp) queue_ = Queue::kHidden;
}

bool QueueProbe::IsConfirmed() {
  if (!confirmed_ && expected_) confirmed_ = Length().value_or(*expected_) < *expected_;
  return confirmed_;
}

std::optional<uint64_t> QueueProbe::Length() {
  if (queue_ == Queue::kHidden) return std::nullopt;
  if (queue_ == Queue::kUnix) return Ask(descriptor_, SIOCOUTQ);
  if (queue_ == Queue::kPipe || queue_ == Queue::kTerminal) return Ask(descriptor_, FIONREAD);
  if (!peer_.IsLoopback()) return std::nullopt;
  const auto socket = FindSocket(peer_, own_, queue_ == Queue::kUdp ? SOCK_DGRAM : SOCK_STREAM);
  if (queue_ == Queue::kUdp) return socket ? std::optional(socket->unread) : std::nullopt;
  peer_was_seen_ = peer_was_seen_ || socket;
  if (!peer_was_seen_) return std::nullopt;
  return Ask(descriptor_, SIOCOUTQNSD).value_or(0) + (socket ? socket->unread : 0);
}

online::Evidence::Inputs FateOfInputs(const std::vector<QueueProbe*>& probes) {
  using Inputs = online::Evidence::Inputs;
  if (std::ranges::any_of(probes, &QueueProbe::IsConfirmed) ||
      std::ranges::none_of(probes, &QueueProbe::has_written)) {
    return Inputs::kRead;
  }
  return std::ranges::any_of(probes, &QueueProbe::IsOutOfSight) ? Inputs::kUnread : Inputs::kQueued;
}

}  // namespace lockstep::adapter
