#include "tester/adapter/process/endpoint.h"

#include <fcntl.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/un.h>
#include <termios.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "vclock/base/children.h"
#include "vclock/base/containers.h"
#include "vclock/base/errors.h"
#include "vclock/daemon/proc.h"

namespace lockstep::adapter {
namespace {

namespace fs = std::filesystem;
using vclock::Descriptor;

constexpr int kConnectMilliseconds = 5000;  // Only a remote host takes any time.
constexpr int kDatagramBufferBytes = 8 << 20;

void SetOption(int socket, int level, int option, int value) {
  setsockopt(socket, level, option, &value, sizeof value);
}

std::vector<int> Descendants() {
  std::vector<int> found = vclock::ChildrenOf(getpid());
  for (size_t i = 0; i < found.size(); ++i) Extend(found, vclock::ChildrenOf(found[i]));
  return found;
}

// A process that has dropped its privileges hides its descriptors, so it may.
bool MayHold(int pid, const std::set<std::string>& inodes) {
  std::error_code error;
  for (fs::directory_iterator entry(absl::StrCat("/proc/", pid, "/fd"), error);
       !error && entry != fs::directory_iterator(); entry.increment(error)) {
    const std::string link = fs::read_symlink(*entry, error);
    const auto is_linked = [&](const std::string& inode) {
      return link == "socket:[" + inode + "]";
    };
    if (std::ranges::any_of(inodes, is_linked)) return true;
    if (error == std::errc::permission_denied) break;
  }
  return error == std::errc::permission_denied && !vclock::ProcessHasEnded(pid);
}

absl::StatusOr<SocketAddress> InternetAddress(const std::string& text, bool outside) {
  const size_t colon = text.rfind(':');
  std::string host(
      absl::StripSuffix(absl::StripPrefix(absl::string_view(text).substr(0, colon), "["), "]"));
  if (host == "localhost") host = "127.0.0.1";
  const addrinfo hints = {.ai_flags = AI_NUMERICSERV | (outside ? 0 : AI_NUMERICHOST),
                          .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  const int error = getaddrinfo(host.c_str(), text.substr(colon + 1).c_str(), &hints, &found);
  SocketAddress address;
  if (error == 0) {
    address.size = found->ai_addrlen;
    std::memcpy(&address.storage, found->ai_addr, address.size);
    freeaddrinfo(found);
  }
  if (error == 0 && (outside || address.IsLoopback())) return address;
  return Invalid(outside
                     ? absl::StrCat("cannot find ", text, ": ", gai_strerror(error))
                     : text +
                           " is no loopback address, such as 127.0.0.1:80 or [::1]:80; to reach "
                           "outside the test, in real time, add outside = true");
}

absl::StatusOr<SocketAddress> UnixAddress(const std::string& path) {
  SocketAddress address;
  auto& local = *reinterpret_cast<sockaddr_un*>(address.get());
  if (path.size() >= sizeof local.sun_path) {
    return Invalid("a socket's path can have 107 bytes at most: " + path);
  }
  local.sun_family = AF_UNIX;
  path.copy(local.sun_path, path.size());
  if (local.sun_path[0] == '@') local.sun_path[0] = '\0';
  address.size = offsetof(sockaddr_un, sun_path) + path.size();
  return address;
}

absl::StatusOr<Descriptor> OpenDevice(const std::string& path, int baud) {
  Descriptor device(open(path.c_str(), O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK));
  if (device.valid() && MakeRaw(device.get(), baud)) return device;
  const int error = errno;
  return absl::Status(
      error == ENOENT ? absl::StatusCode::kUnavailable : absl::StatusCode::kUnknown,
      absl::StrCat("cannot open ", path, " as a terminal",
                   baud == 0 ? "" : absl::StrCat(" at ", baud, " baud"), ": ", strerror(error)));
}

}  // namespace

bool MakeRaw(int terminal, int baud) {
  termios mode{};
  if (tcgetattr(terminal, &mode) != 0) return false;
  cfmakeraw(&mode);
  mode.c_cflag |= CLOCAL | CREAD;
  return (baud == 0 || cfsetspeed(&mode, baud) == 0) && tcsetattr(terminal, TCSANOW, &mode) == 0;
}

absl::Status Endpoint::Resolve(const std::string& text, bool outside) {
  text_ = text;
  outside_ = outside;
  if (is_device()) return absl::OkStatus();
  ASSIGN_OR_RETURN(address_,
                   connection_.has_port() ? InternetAddress(text, outside) : UnixAddress(text));
  return absl::OkStatus();
}

// A datagram socket's connect reaches no listener. Returns 0 or an errno.
int Endpoint::ProbeUnixSocket() const {
  const Descriptor probe(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  return connect(probe.get(), address_.get(), address_.size) == 0 || errno == EPROTOTYPE ? 0
                                                                                         : errno;
}

bool Endpoint::UnixSocketLives() const {
  if (has_file()) return ProbeUnixSocket() == 0;
  std::ifstream table("/proc/net/unix");
  for (std::string line; std::getline(table, line);) {
    if (absl::EndsWith(line, " " + text_)) return true;
  }
  return false;
}

absl::Status Endpoint::Stranger() const {
  return absl::FailedPreconditionError(
      absl::StrCat("something outside the test is at ", text_, " already; stop it, or use ",
                   connection_.has_port() ? "{port}" : "{dir}",
                   ", or add outside = true to test it in real time"));
}

absl::Status Endpoint::CheckListener() const {
  if (outside_ || is_device()) return absl::OkStatus();
  const absl::Status nobody = absl::UnavailableError("nothing listens at " + text_);
  if (family() == AF_UNIX) return UnixSocketLives() ? absl::OkStatus() : nobody;
  const std::set<std::string> inodes = ListenersAt(address_, type());
  if (inodes.empty()) return nobody;
  const auto may_hold = [&](int pid) { return MayHold(pid, inodes); };
  if (std::ranges::any_of(Descendants(), may_hold)) return absl::OkStatus();
  return ListenersAt(address_, type()) == inodes ? Stranger() : nobody;
}

Descriptor Endpoint::NewSocket() const {
  Descriptor made(socket(family(), type() | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (type() == SOCK_DGRAM) {
    SetOption(made.get(), SOL_SOCKET, SO_RCVBUF, kDatagramBufferBytes);
  } else if (family() != AF_UNIX) {
    // Nagle's algorithm and pacing wait in real time. Accepted sockets inherit these.
    constexpr absl::string_view kReno = "reno";
    SetOption(made.get(), IPPROTO_TCP, TCP_NODELAY, 1);
    setsockopt(made.get(), IPPROTO_TCP, TCP_CONGESTION, kReno.data(), kReno.size());
    SetOption(made.get(), SOL_SOCKET, SO_REUSEADDR, 1);
  }
  return made;
}

// The kernel picks the name or the port. Only a remote peer needs more than the loopback interface.
absl::StatusOr<Descriptor> Endpoint::BindSender() const {
  if (family() == AF_UNIX && !UnixSocketLives()) {
    return absl::UnavailableError("nothing listens at " + text_);
  }
  SocketAddress own = {.storage = {.ss_family = address_.storage.ss_family}};
  if (family() == AF_UNIX) {
    own.size = sizeof own.storage.ss_family;
  } else if (address_.IsLoopback()) {
    own = address_;
    reinterpret_cast<sockaddr_in*>(own.get())->sin_port = 0;
  }
  Descriptor made = NewSocket();
  if (bind(made.get(), own.get(), own.size) == 0) return made;
  return absl::UnknownError(absl::StrCat("cannot connect to ", text_, ": ", strerror(errno)));
}

bool Endpoint::SharesHostWith(const SocketAddress& sender) const {
  return family() == AF_UNIX || address_.IsLoopback() ||
         std::ranges::equal(sender.host(), address_.host());
}

absl::StatusOr<Descriptor> Endpoint::Connect() const {
  if (is_device()) return OpenDevice(text_, connection_.baud);
  if (type() == SOCK_DGRAM) return BindSender();
  Descriptor made = NewSocket();
  int error = connect(made.get(), address_.get(), address_.size) == 0 ? 0 : errno;
  if (error == EINPROGRESS) {
    pollfd entry = {made.get(), POLLOUT};
    socklen_t size = sizeof error;
    error = ETIMEDOUT;
    if (poll(&entry, 1, kConnectMilliseconds) > 0) {
      getsockopt(made.get(), SOL_SOCKET, SO_ERROR, &error, &size);
    }
  }
  if (error != 0) {
    const bool may_change = error == ECONNREFUSED || error == ENOENT || error == EAGAIN;
    return absl::Status(may_change ? absl::StatusCode::kUnavailable : absl::StatusCode::kUnknown,
                        absl::StrCat("cannot connect to ", text_, ": ", strerror(error)));
  }
  if (outside_ || family() != AF_UNIX) return made;
  ucred peer{};
  socklen_t size = sizeof peer;
  getsockopt(made.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size);
  if (peer.pid == 0) return Stranger();  // It is outside our pid namespace.
  // A server that has put itself in the background may have listened in a process that is gone.
  if (std::ranges::count(Descendants(), peer.pid) > 0 || vclock::ProcessHasEnded(peer.pid)) {
    return made;
  }
  return absl::FailedPreconditionError(
      absl::StrCat("process ", peer.pid, ", which is outside the test, listens at ", text_));
}

void Endpoint::RemoveLeftovers() const {
  std::error_code error;
  if (is_device()) {
    const fs::path target = fs::read_symlink(text_, error);
    if (target.parent_path() == "/dev/pts" && !exists(target, error)) unlink(text_.c_str());
  } else if (has_file() && is_socket(fs::symlink_status(text_, error))) {
    // Only a refusal shows that nobody is there: a socket of another user may be out of our reach.
    if (ProbeUnixSocket() == ECONNREFUSED) unlink(text_.c_str());
  }
}

absl::Status Endpoint::Vacate() const {
  if (outside_) return absl::OkStatus();
  RemoveLeftovers();
  const bool taken =
      is_device() ? access(text_.c_str(), F_OK) == 0 : !absl::IsUnavailable(CheckListener());
  return taken ? Stranger() : absl::OkStatus();
}

absl::StatusOr<Descriptor> Endpoint::Listen() const {
  Descriptor made = NewSocket();
  if (bind(made.get(), address_.get(), address_.size) == 0 &&
      (type() == SOCK_DGRAM || listen(made.get(), SOMAXCONN) == 0)) {
    return made;
  }
  return absl::ErrnoToStatus(errno, "cannot listen at " + text_);
}

}  // namespace lockstep::adapter
