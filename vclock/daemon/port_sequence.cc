#include "vclock/daemon/port_sequence.h"

#include <cerrno>
#include <fstream>

#include "vclock/page/mix.h"

namespace lockstep::vclock {
namespace {

// A prime, so all ports come in turn. Programs expect the neighbours of a port to be free.
constexpr int kPortStride = 7919;

}  // namespace

// The list reads as 8080,9000-9100.
PortSequence::Ports PortSequence::ReadReserved() {
  Ports reserved;
  std::ifstream list("/proc/sys/net/ipv4/ip_local_reserved_ports");
  for (int first = 0; list >> first;) {
    int last = first;
    if (list.get() == '-') (list >> last).get();
    for (int port = first; port <= last; ++port) reserved[port] = true;
  }
  return reserved;
}

int PortSequence::Draw(uint64_t seed, bool last_was_taken) {
  if (!range_) {
    range_.emplace();
    reserved_ = ReadReserved();
  }
  if (last_was_taken && !came_round_) repeats_ = false;
  const int count = range_->last - range_->first + 1;
  for (int tries = 0; tries < count; ++tries) {
    const int64_t place = Spread(seed, count) + draws_++;
    const int port = range_->first + static_cast<int>(place * kPortStride % count);
    if (reserved_[port]) continue;
    if (std::optional<Descriptor> claim = ClaimPort(port)) {
      claims_.push_back(*std::move(claim));
      if (claims_.size() > std::min<size_t>(most_claims_, count / 2)) claims_.pop_front();
      came_round_ |= drawn_[port];
      drawn_[port] = true;
      return port;
    }
    repeats_ = false;
  }
  return -EADDRINUSE;
}

}  // namespace lockstep::vclock
