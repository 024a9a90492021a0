#include "vclock/daemon/random_streams.h"

#include <sys/socket.h>

#include <cerrno>

#include "vclock/page/devices.h"

namespace lockstep::vclock {
namespace {

constexpr int kBufferSize = 32 * 1024;

}  // namespace

void RandomStreams::Open(Descriptor socket, uint64_t key) {
  const int number = socket.get();
  setsockopt(number, SOL_SOCKET, SO_SNDBUF, &kBufferSize, sizeof kBufferSize);
  wake_set_.Add(number, EPOLLOUT, WakeSet::Entry::Kind::kRandomStream);
  streams_[number] = {std::move(socket), key, 0};
  Refill(number);
}

void RandomStreams::Refill(int socket) {
  const auto found = streams_.find(socket);
  if (found == streams_.end()) return;
  Stream& stream = found->second;
  std::array<char, kBufferSize> bytes;
  FillRandom(stream.key, stream.position, bytes);
  const ssize_t sent = send(socket, bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
  if (sent >= 0) {
    stream.position += sent;
  } else if (errno != EAGAIN) {
    wake_set_.Remove(socket);
    streams_.erase(found);
  }
}

}  // namespace lockstep::vclock
