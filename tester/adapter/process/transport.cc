#include "tester/adapter/process/transport.h"

#include <fcntl.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "vclock/base/errors.h"
#include "vclock/base/streams.h"

namespace lockstep::adapter {
namespace {

using vclock::Descriptor;
using Kind = spec::Connection::Kind;
using Wire = WireEvent::Kind;

constexpr size_t kMaxPeers = 256;
constexpr int kDatagramsAtOnce = 1024;

using Buffer = std::array<char, size_t{64} << 10>;

// Whether the kernel has dropped a datagram for this socket.
bool LostDatagrams(int socket) {
  std::array<uint32_t, SK_MEMINFO_VARS> counts{};
  socklen_t size = sizeof counts;
  getsockopt(socket, SOL_SOCKET, SO_MEMINFO, counts.data(), &size);
  return counts[SK_MEMINFO_DROPS] > 0;
}

}  // namespace

void WatchInput(int epoll, int descriptor, size_t tag) {
  epoll_event event = {EPOLLIN, {.u64 = tag}};
  epoll_ctl(epoll, EPOLL_CTL_ADD, descriptor, &event);
}

Transport::~Transport() {
  if (made_file_) unlink(endpoint_.text().c_str());
  if (connection_.kind != Kind::kTcp || endpoint_.outside()) return;
  const linger reset = {1, 0};  // Leaves no TIME_WAIT to keep the next run from a fixed port.
  for (const Stream& stream : streams_) {
    setsockopt(stream.descriptor.get(), SOL_SOCKET, SO_LINGER, &reset, sizeof reset);
  }
}

void Transport::Add(Descriptor descriptor) {
  WatchInput(epoll_, descriptor.get(), tag_);
  streams_.push_back({std::move(descriptor), Splitter(connection_.framing)});
  has_opened_ = true;
}

void Transport::Drop(Stream& stream) {
  epoll_ctl(epoll_, EPOLL_CTL_DEL, stream.descriptor.get(), nullptr);
  probe_.Close(std::exchange(stream.descriptor, {}));
}

absl::StatusOr<std::string> Transport::AddOwnTerminal() {
  Descriptor master(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK));
  std::array<char, 64> path{};
  if (master.valid() && unlockpt(master.get()) == 0 &&
      ptsname_r(master.get(), path.data(), path.size()) == 0) {
    far_end_ = Descriptor(open(path.data(), O_RDWR | O_NOCTTY | O_CLOEXEC));
  }
  if (!far_end_.valid() || !MakeRaw(far_end_.get(), 0)) {
    return absl::ErrnoToStatus(errno, "cannot make a pseudo-terminal");
  }
  Add(std::move(master));
  return path.data();
}

absl::StatusOr<std::array<Descriptor, 2>> Transport::MakeConsole() {
  if (connection_.kind == Kind::kPty) {
    RETURN_IF_ERROR(AddOwnTerminal().status());
    return std::array{Descriptor(fcntl(far_end_.get(), F_DUPFD_CLOEXEC, 3)),
                      Descriptor(fcntl(far_end_.get(), F_DUPFD_CLOEXEC, 3))};
  }
  ASSIGN_OR_RETURN(vclock::StreamEnds in, vclock::PipeToChild());
  ASSIGN_OR_RETURN(vclock::StreamEnds out, vclock::PipeFromChild());
  input_pipe_ = std::move(in.ours);
  Add(std::move(out.ours));
  return std::array{std::move(in.theirs), std::move(out.theirs)};
}

absl::Status Transport::Listen() {
  endpoint_.RemoveLeftovers();  // First, since a new terminal may get the same number.
  if (connection_.kind == Kind::kDevice) {
    ASSIGN_OR_RETURN(const std::string path, AddOwnTerminal());
    if (symlink(path.c_str(), endpoint_.text().c_str()) != 0) {
      return absl::ErrnoToStatus(errno, "cannot make " + endpoint_.text());
    }
  } else if (absl::StatusOr<Descriptor> made = endpoint_.Listen(); !made.ok()) {
    return made.status();
  } else if (connection_.has_datagrams()) {
    Add(*std::move(made));
  } else {
    listener_ = *std::move(made);
    WatchInput(epoll_, listener_.get(), tag_);
  }
  made_file_ = endpoint_.has_file();
  return absl::OkStatus();
}

absl::Status Transport::Open() {
  if (!streams_.empty()) return absl::FailedPreconditionError("the connection is open already");
  ASSIGN_OR_RETURN(Descriptor made, endpoint_.Connect());
  Add(std::move(made));
  return absl::OkStatus();
}

void Transport::Close() {
  // The program may have closed it at this very instant, so closing twice is no error.
  if (connection_.kind == Kind::kStdio) {
    probe_.Close(std::exchange(input_pipe_, {}));
  } else if (!streams_.empty()) {
    Drop(streams_.back());
    streams_.pop_back();
  }
}

absl::Status Transport::Write(absl::string_view bytes) {
  const bool piped = connection_.kind == Kind::kStdio;
  if (piped ? !input_pipe_.valid() : streams_.empty()) {
    return absl::FailedPreconditionError("the connection is not open");
  }
  const bool replies = connection_.listens && connection_.has_datagrams();
  if (replies && !last_peer_) {
    return absl::FailedPreconditionError("no datagram has come from an address to reply to");
  }
  const int to = piped ? input_pipe_.get() : streams_.back().descriptor.get();
  const SocketAddress* peer = replies ? &*last_peer_ : &endpoint_.address();
  if (!connection_.has_datagrams()) peer = nullptr;
  probe_.Expect(connection_.is_terminal() ? far_end_.get() : to, bytes.size(), peer);
  const ssize_t written = peer != nullptr
                              ? sendto(to, bytes.data(), bytes.size(), 0, peer->get(), peer->size)
                              : write(to, bytes.data(), bytes.size());
  const int error = written < 0 ? errno : EAGAIN;
  if (far_end_.valid()) {
    // A worker of the kernel carries a terminal's data. Polling waits for one that has delivered
    // nothing yet, and counting for one that has.
    pollfd entry = {far_end_.get(), POLLIN};
    poll(&entry, 1, 0);
    unread();
  }
  if (written == std::ssize(bytes)) return absl::OkStatus();
  if (error == EAGAIN) {
    return absl::UnavailableError(absl::StrCat("the program does not read its input, and the ",
                                               piped ? "pipe" : "connection", " is full"));
  }
  return absl::UnavailableError(piped && error == EPIPE
                                    ? "the program has closed its standard input"
                                    : absl::StrCat("the connection failed: ", strerror(error)));
}

size_t Transport::Read() {
  size_t total = 0;
  size_t last_heard = 0;
  for (size_t i = 0; i < streams_.size(); ++i) {
    const size_t size =
        connection_.has_datagrams() ? ReadDatagrams(streams_[i]) : ReadStream(streams_[i]);
    if (size > 0 && streams_[i].descriptor.valid()) last_heard = i + 1;
    total += size;
  }
  if (last_heard > 0) {
    const auto after = streams_.begin() + static_cast<ptrdiff_t>(last_heard);
    std::rotate(after - 1, after, streams_.end());
  }
  std::erase_if(streams_, [](const Stream& stream) { return !stream.descriptor.valid(); });
  has_heard_ |= total > 0;

  // A new peer waits until the others have no more to say, so that a close comes before it.
  if (total > 0 || !listener_.valid()) return total;
  Descriptor peer(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
  if (!peer.valid() && errno != EMFILE) return 0;
  if (!peer.valid() || streams_.size() == kMaxPeers) {
    events_.push_back({Wire::kObstacle, "the program keeps too many connections open"});
  } else {
    Add(std::move(peer));
    events_.push_back({Wire::kConnect});
  }
  return 1;
}

size_t Transport::ReadStream(Stream& stream) {
  Buffer buffer;  // NOLINT(*-member-init): read() fills it.
  const ssize_t size = read(stream.descriptor.get(), buffer.data(), buffer.size());
  if (size < 0 && (errno == EAGAIN || errno == EINTR)) return 0;
  if (size <= 0) {
    const int descriptor = stream.descriptor.get();
    const bool is_socket = !connection_.is_console() && !connection_.is_terminal();
    events_.push_back({Wire::kClose, std::string(stream.splitter.rest()),
                       is_socket && size == 0 && PeerStillReads(descriptor)});
    if (is_socket) probe_.NotePeersClose(descriptor, size == 0);
    Drop(stream);
    return 1;
  }
  if (connection_.kind == Kind::kTcp) {
    const int now = 1;  // The program may have more that waits for our acknowledgement.
    setsockopt(stream.descriptor.get(), IPPROTO_TCP, TCP_QUICKACK, &now, sizeof now);
  }
  Split(stream.splitter, {buffer.data(), static_cast<size_t>(size)});
  return size;
}

size_t Transport::ReadDatagrams(Stream& stream) {
  Buffer buffer;  // NOLINT(*-member-init): recvfrom() fills it.
  if (LostDatagrams(stream.descriptor.get())) {
    events_.push_back({Wire::kObstacle,
                       "the program sent more datagrams at once than the kernel keeps "
                       "(net.core.rmem_max allows more)"});
  }
  size_t total = 0;
  for (int count = 0; count < kDatagramsAtOnce; ++count) {
    SocketAddress peer;
    const ssize_t size = recvfrom(stream.descriptor.get(), buffer.data(), buffer.size(), MSG_TRUNC,
                                  peer.get(), &peer.size);
    if (size < 0) break;
    total += size + 1;
    if (!connection_.listens && !endpoint_.SharesHostWith(peer)) continue;
    if (peer.size > sizeof(sa_family_t)) last_peer_ = peer;
    if (size > std::ssize(buffer)) {
      events_.push_back({Wire::kObstacle, "the program sent a datagram over 64 KiB"});
      break;
    }
    std::string bytes(buffer.data(), size);
    if (connection_.framing.kind == spec::Framing::Kind::kDatagram) {
      events_.push_back({Wire::kFrame, std::move(bytes)});
      continue;
    }
    const bool lines = connection_.has_lines();
    Split(stream.splitter, lines && !absl::EndsWith(bytes, "\n") ? bytes + "\n" : bytes);
  }
  return total;
}

void Transport::Split(Splitter& splitter, absl::string_view bytes) {
  splitter.Append(bytes);
  auto frame = splitter.Take();
  for (; frame.ok() && *frame; frame = splitter.Take()) {
    events_.push_back({Wire::kFrame, std::string(frame->value_or(""))});
  }
  if (frame.ok()) return;
  events_.push_back({absl::IsDataLoss(frame.status()) ? Wire::kFault : Wire::kObstacle,
                     std::string(frame.status().message())});
  splitter = Splitter(connection_.framing);
}

void Transport::Finish() {
  for (Stream& stream : std::exchange(streams_, {})) {
    events_.push_back({Wire::kClose, std::string(stream.splitter.rest())});
    Drop(stream);
  }
}

std::array<int, 2> Transport::terminal_ends() const {
  if (!connection_.is_terminal() || streams_.empty()) return {-1, -1};
  return {streams_.back().descriptor.get(), far_end_.get()};
}

absl::string_view Transport::unfinished() const {
  return streams_.empty() ? "" : streams_.back().splitter.rest();
}

int Transport::unread() const {
  int count = 0;
  ioctl(far_end_.valid() ? far_end_.get() : input_pipe_.get(), FIONREAD, &count);
  return count;
}

}  // namespace lockstep::adapter
