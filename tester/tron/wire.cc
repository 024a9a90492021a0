#include "tester/tron/wire.h"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <memory>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "tester/adapter/process/socket_table.h"
#include "vclock/base/ending.h"
#include "vclock/base/errors.h"
#include "vclock/base/wording.h"

namespace lockstep::tron {
namespace {

constexpr size_t kLongestString = 127;
constexpr size_t kMostHexBytes = 16;
constexpr Duration kLongestPoll = std::chrono::milliseconds(100);
constexpr Duration kConnectPause = std::chrono::milliseconds(20);
constexpr timeval kLongestAttempt = {.tv_sec = 5};
constexpr std::array kInterrupts = {SIGINT, SIGTERM, SIGHUP};

std::atomic<int> caught_signal;
std::atomic<bool> interrupted;

void Enable(int socket, int level, int option) {
  const int on = 1;
  setsockopt(socket, level, option, &on, sizeof on);
}

// Returns a socket for the first of the host's addresses that `use` succeeds with.
absl::StatusOr<Descriptor> Open(absl::string_view verb, const std::string& host, int port,
                                int flags, absl::FunctionRef<bool(int, const addrinfo&)> use) {
  const auto cannot = [&](const char* why) {
    return absl::StrCat("cannot ", verb, " ", host, " port ", port, ": ", why);
  };
  const addrinfo hints = {.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(host.c_str(), absl::StrCat(port).c_str(), &hints, &found)) {
    return Invalid(cannot(gai_strerror(error)));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, freeaddrinfo);
  int error = 0;
  for (const addrinfo* address = found; address != nullptr; address = address->ai_next) {
    Descriptor opened(socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | flags, 0));
    if (opened.valid() && use(opened.get(), *address)) {
      Enable(opened.get(), IPPROTO_TCP, TCP_NODELAY);  // Accepted sockets inherit it.
      return opened;
    }
    error = errno;
  }
  return absl::UnavailableError(cannot(std::strerror(error)));
}

}  // namespace

absl::StatusOr<Descriptor> Listen(const std::string& address, int port) {
  return Open("listen on", address, port, SOCK_NONBLOCK, [](int socket, const addrinfo& where) {
    Enable(socket, SOL_SOCKET, SO_REUSEADDR);
    return bind(socket, where.ai_addr, where.ai_addrlen) == 0 && listen(socket, SOMAXCONN) == 0;
  });
}

int PortOf(const Descriptor& listener) {
  adapter::SocketAddress address;
  getsockname(listener.get(), address.get(), &address.size);
  return address.port();
}

absl::StatusOr<Descriptor> Accept(const Descriptor& listener) {
  Descriptor accepted(accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC));
  if (accepted.valid() || errno == EAGAIN || errno == ECONNABORTED) return accepted;
  return absl::UnavailableError(absl::StrCat("cannot accept a connection: ", std::strerror(errno)));
}

absl::StatusOr<Descriptor> Connect(const std::string& host, int port) {
  return Open("connect to", host, port, 0, [](int socket, const addrinfo& where) {
    setsockopt(socket, SOL_SOCKET, SO_SNDTIMEO, &kLongestAttempt, sizeof kLongestAttempt);
    return connect(socket, where.ai_addr, where.ai_addrlen) == 0;
  });
}

absl::StatusOr<Descriptor> ConnectPatiently(
    const std::string& host, int port,
    absl::FunctionRef<absl::Status(vclock::RealInstant)> wait_until) {
  const vclock::RealInstant last = vclock::RealClock::now() + kConnectPatience;
  while (true) {
    absl::StatusOr<Descriptor> socket = Connect(host, port);
    if (!absl::IsUnavailable(socket.status()) || vclock::RealClock::now() > last) return socket;
    RETURN_IF_ERROR(wait_until(vclock::RealClock::now() + kConnectPause));
  }
}

bool SendAtOnce(const Descriptor& socket, absl::string_view bytes) {
  return send(socket.get(), bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL) ==
         std::ssize(bytes);
}

std::string Int16(uint16_t number) {
  return {static_cast<char>(number >> 8), static_cast<char>(number)};
}

std::string Int32(int32_t number) {
  return Int16(static_cast<uint16_t>(number >> 16)) + Int16(static_cast<uint16_t>(number));
}

std::string ShortString(absl::string_view text) {
  text = text.substr(0, kLongestString);
  return static_cast<char>(text.size()) + std::string(text);
}

absl::string_view Fields::Take(size_t count) {
  complete_ = complete_ && count <= rest_.size();
  if (!complete_) return {};
  const absl::string_view taken = rest_.substr(0, count);
  rest_.remove_prefix(count);
  return taken;
}

uint64_t Fields::Number(size_t width) {
  uint64_t number = 0;
  for (const char byte : Take(width)) number = (number << 8) | static_cast<uint8_t>(byte);
  return number;
}

std::string Hex(absl::string_view bytes) {
  const std::string digits = absl::BytesToHexString(bytes.substr(0, kMostHexBytes));
  const std::string text = absl::StrJoin(absl::StrSplit(digits, absl::ByLength(2)), " ");
  return bytes.size() > kMostHexBytes ? text + " ..." : text;
}

void NoteInterruptsDuring(absl::FunctionRef<void()> work) {
  caught_signal = 0;
  interrupted = false;
  const auto note = [](int number) {
    caught_signal = number;
    interrupted = true;
    vclock::NoteEndingSignal(number);
  };
  vclock::CatchDuring(kInterrupts, note, work);
}

int CaughtInterrupt() { return caught_signal; }

void ResumeAfterInterrupt() { interrupted = false; }

absl::Status CheckInterrupts() {
  if (!interrupted) return absl::OkStatus();
  return absl::CancelledError("the test was cut short by " + vclock::SignalName(caught_signal));
}

bool AwaitReadable(std::span<pollfd> watched, Duration patience) {
  const timespec limit = vclock::ToTimespec(std::clamp(patience, Duration::zero(), kLongestPoll));
  for (pollfd& one : watched) one.events = POLLIN;
  int ready = 0;
  do {
    ready = ppoll(watched.data(), watched.size(), &limit, nullptr);
  } while (ready < 0 && errno == EINTR && patience <= Duration::zero());
  return ready > 0;
}

}  // namespace lockstep::tron
