#include "vclock/net/radio.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "vclock/base/errors.h"

namespace lockstep::net {
namespace {

using vclock::Instant;
using vclock::kWorldStart;

constexpr size_t kMostBacklog = 4096;
constexpr size_t kLeastDatagramBytes = 256;  // What an empty one counts for.

}  // namespace

RadioDevice::RadioDevice(const Hearers& hearers, const Radio& radio, uint64_t seed, Quota& quota)
    : medium_(hearers, radio, seed), quota_(quota), nodes_(hearers.size()) {}

absl::Status RadioDevice::AddNode(const std::string& path, const std::string& working_folder) {
  ASSIGN_OR_RETURN(const int socket, sockets_.Add(path, working_folder));
  descriptors_.push_back(socket);
  return absl::OkStatus();
}

// One datagram at a time, since the next call would nearly always find nothing.
bool RadioDevice::Read(size_t position, Instant now) {
  const auto node = static_cast<int>(position);
  std::optional<std::string> frame = sockets_.Receive(node);
  if (!frame) return false;
  quota_.Spend(node, frame->size() + kLeastDatagramBytes);
  if (frame->empty()) return quota_.exceeded();
  if (frame->size() > kMostFrameBytes) {
    quota_.Exceed(
        absl::StrCat("node ", node, " sent a frame of more than ", kMostFrameBytes, " bytes"));
  } else if (medium_.backlog(node) == kMostBacklog) {
    quota_.Exceed(absl::StrCat("node ", node, " sends faster than its radio: ", kMostBacklog,
                               " frames wait for the air"));
  } else {
    medium_.Send(node, now - kWorldStart, *std::move(frame));
  }
  return quota_.exceeded();
}

Instant RadioDevice::next() const {
  if (!undelivered_.empty()) return kWorldStart + instant_;
  const std::optional<Duration> next = medium_.next();
  return next ? kWorldStart + *next : vclock::kNever;
}

bool RadioDevice::Step(Instant /*now*/) {
  if (undelivered_.empty()) {
    instant_ = *medium_.next();
    undelivered_ = medium_.Finish(instant_);
    std::ranges::stable_sort(undelivered_, {}, &Arrival::receiver);
  }
  if (!undelivered_.empty()) {
    DeliverRound();
    return true;
  }
  for (std::shared_ptr<const Frame>& frame : medium_.Begin(instant_)) {
    ++nodes_[frame->sender].tally.sent;
    ++total_.sent;
    events_.push_back({frame->sender, std::move(frame)});
  }
  return !events_.empty();
}

// A node gets one frame in a round. With two, the kernel would decide whether it wakes in between.
void RadioDevice::DeliverRound() {
  std::vector<int> running;
  for (const Arrival& arrival : undelivered_) {
    if (IsRunning(arrival.receiver)) running.push_back(arrival.receiver);
  }
  sockets_.FindListeners(running);

  std::vector<Arrival> later;
  int last_served = -1;
  for (auto& [node, fate, frame] : undelivered_) {
    if (node == last_served) {
      later.push_back({node, fate, std::move(frame)});
      continue;
    }
    if (fate == Fate::kReceived) {
      fate = Deliver(node, *frame);
      last_served = node;
    }
    ++nodes_[node].tally.arrivals[static_cast<size_t>(fate)];
    ++total_.arrivals[static_cast<size_t>(fate)];
    events_.push_back({node, std::move(frame), fate});
  }
  undelivered_ = std::move(later);
}

Fate RadioDevice::Deliver(int node, const Frame& frame) {
  if (IsRunning(node) && sockets_.MayListenUnseen(node)) {
    quota_.Exceed(absl::StrCat("this kernel has no unix_diag to tell whether node ", node,
                               " listens; let it send an empty datagram first"));
  }
  const Fate fate = sockets_.Deliver(node, frame.bytes);
  nodes_[node].unreachable |= fate == Fate::kNotListening && IsRunning(node);
  return fate;
}

}  // namespace lockstep::net
