#include "interpose/calls/ports.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>

#include "interpose/calls/mover.h"
#include "interpose/calls/random.h"
#include "interpose/calls/sockets.h"
#include "interpose/calls/time_wait.h"
#include "interpose/runtime/cancellation.h"
#include "interpose/runtime/waiter.h"

namespace lockstep::shim {
namespace {

using Kind = vclock::Request::Kind;

constexpr int kMostTries = 1000;  // Then the kernel chooses.
constexpr int kPortRange = 51;    // IP_LOCAL_PORT_RANGE, from Linux 6.3.

// Set on a TCP socket, to which it means nothing, it says that HidesReuse(). It follows the socket
// through dup, fork and accept.
constexpr int kHidingMark = SO_NO_CHECK;

void SetOption(long socket, int level, int option, int value) {
  Sys(SYS_setsockopt, socket, level, option, &value, sizeof value);
}

int ProtocolOf(int socket) { return SocketOption(socket, SOL_SOCKET, SO_PROTOCOL); }
bool Reuses(int socket) { return SocketOption(socket, SOL_SOCKET, SO_REUSEADDR) > 0; }
bool IsChosen(uint16_t port) { return Ask({.kind = Kind::kIsChosenPort, .value = port}) == 1; }

// Whether SO_REUSEADDR is off as far as the program knows, whatever the kernel says.
bool HidesReuse(int socket) {
  return SocketOption(socket, SOL_SOCKET, kHidingMark) > 0 && ProtocolOf(socket) == IPPROTO_TCP;
}

long BindTo(long socket, const InetAddress& address) {
  return Sys(SYS_bind, socket, &address.raw, address.size);
}

// The address of a TCP or UDP socket that has no port yet.
std::optional<InetAddress> AddressIfUnbound(int socket) {
  const std::optional<InetAddress> own = InetAddress::Of(socket);
  if (!own || own->port() != 0) return std::nullopt;
  const int protocol = ProtocolOf(socket);
  return protocol == IPPROTO_TCP || protocol == IPPROTO_UDP ? own : std::nullopt;
}

// It tries another socket, since the program's may have options that let it share a port.
bool IsFree(bool tcp, const InetAddress& address, const InetAddress* peer) {
  if (peer != nullptr && peer->port() == address.port()) return false;  // It would reach itself.
  const int type = tcp ? SOCK_STREAM : SOCK_DGRAM;
  const long probe = Sys(SYS_socket, address.family(), type | SOCK_CLOEXEC, 0);
  bool free = BindTo(probe, address) != -EADDRINUSE;
  if (!free && tcp) {
    SetOption(probe, SOL_SOCKET, SO_REUSEADDR, 1);
    free = BindTo(probe, address) == 0 && (peer == nullptr || CanConnectAgain(address, *peer));
  }
  Sys(SYS_close, probe);
  return free;
}

// A plain bind comes first: if a port's first socket has the option, the kernel remembers that.
long BindPastTimeWait(int socket, const InetAddress& address) {
  long result = BindTo(socket, address);
  if (Reuses(socket)) return result;
  if (result == -EADDRINUSE) {
    SetOption(socket, SOL_SOCKET, SO_REUSEADDR, 1);
    result = BindTo(socket, address);
    SetOption(socket, SOL_SOCKET, SO_REUSEADDR, 0);
  }
  if (result == 0) SetOption(socket, SOL_SOCKET, kHidingMark, 1);
  return result;
}

// Gives `use` the address with each free port in turn, until that returns other than EADDRINUSE.
// Returns whether it has succeeded.
template <typename Use>
bool WithNextPort(bool tcp, InetAddress address, const InetAddress* peer, Use use) {
  long result = -EADDRINUSE;
  for (int tries = 0; result == -EADDRINUSE && tries < kMostTries; ++tries) {
    const long port = Ask({.kind = Kind::kDrawPort, .value = tries > 0 ? 1U : 0U});
    if (port < 0) break;
    address.set_port(port);
    if (IsFree(tcp, address, peer)) result = use(address);
  }
  return result == 0;
}

// Whether the kernel is to choose, because the socket has a range of its own. One that only
// PrepareFirstDatagram() has set is given up if its port has been taken since.
bool KeepsOwnRange(int socket, InetAddress address) {
  const int range = SocketOption(socket, IPPROTO_IP, kPortRange);
  if (range == 0 || range == -1) return false;
  address.set_port(range);
  if (static_cast<uint32_t>(range) >> 16 != address.port() || ProtocolOf(socket) != IPPROTO_UDP ||
      IsFree(false, address, nullptr) || !IsChosen(address.port())) {
    return true;
  }
  SetOption(socket, IPPROTO_IP, kPortRange, 0);
  return false;
}

// If this fails, the program's own call gets the kernel's port or error.
bool BindNextPort(int socket, const InetAddress& address, const InetAddress* peer = nullptr) {
  if (KeepsOwnRange(socket, address)) return false;
  const bool tcp = ProtocolOf(socket) == IPPROTO_TCP;
  return WithNextPort(tcp, address, peer, [&](const InetAddress& next) {
    return tcp ? BindPastTimeWait(socket, next) : BindTo(socket, next);
  });
}

// Its connections, and their TIME_WAIT, inherit the option.
void ReuseForGood(int socket) {
  if (HidesReuse(socket)) SetOption(socket, SOL_SOCKET, SO_REUSEADDR, 1);
}

// If nobody listens there now, the peer's TIME_WAIT answers the first SYN, and only a second one,
// milliseconds of real time later, is refused. The thread keeps its turn meanwhile.
long ConnectPastTimeWait(const Call& call) {
  constexpr int kMostMilliseconds = 3000;
  pollfd socket{call.Int(0), POLLOUT};
  const long result = CallWithoutBlocking(call);
  if (result != -EINPROGRESS) return result;
  const uint64_t mask = BlockProgramSignals();
  Waiter(call, kNever).Expire(MakeCall(SYS_poll, &socket, 1, kMostMilliseconds));
  SetSignalMask(mask);
  return (Sys(SYS_fcntl, socket.fd, F_GETFL) & O_NONBLOCK) != 0 ? result : CallCancellable(call);
}

// As the kernel's: five hexadecimal digits in the abstract namespace.
long BindToRandomName(const Call& call) {
  struct {
    sa_family_t family = AF_UNIX;
    char abstract = '\0';
    std::array<char, 5> digits;
  } name{};
  for (int tries = 0; tries < kMostTries; ++tries) {
    DrawRandom(name.digits);
    for (char& digit : name.digits) digit = "0123456789abcdef"[digit & 15];
    const long result = Sys(SYS_bind, call.Int(0), &name, sizeof name);
    if (result == 0) return 0;
    if (result != -EADDRINUSE) break;
  }
  return CallKernel(call);
}

}  // namespace

long Bind(Call& call) {
  const int socket = call.Int(0);
  if (sa_family_t family = 0; call.Int(2) == sizeof family &&
                              CopyIn(call.Pointer<sa_family_t>(1), &family) && family == AF_UNIX) {
    return BindToRandomName(call);
  }
  const auto wanted = InetAddress::From(call.Pointer<void>(1), call.Int(2));
  if (!wanted || !AddressIfUnbound(socket)) return CallKernel(call);
  if (wanted->port() != 0) {
    // A program may find a free port, close it, and have another bind it by its number.
    const bool lingers = ProtocolOf(socket) == IPPROTO_TCP && IsChosen(wanted->port());
    return lingers ? BindPastTimeWait(socket, *wanted) : CallKernel(call);
  }
  const bool leaves_it_to_connect = SocketOption(socket, IPPROTO_IP, IP_BIND_ADDRESS_NO_PORT) > 0;
  return !leaves_it_to_connect && BindNextPort(socket, *wanted) ? 0 : CallKernel(call);
}

long Connect(Call& call) {
  const int socket = call.Int(0);
  if (const auto peer = InetAddress::From(call.Pointer<void>(1), call.Int(2))) {
    const auto unbound = AddressIfUnbound(socket);
    const bool is_seeded = unbound && BindNextPort(socket, *unbound, &*peer);
    ReuseForGood(socket);
    const auto own = is_seeded ? InetAddress::Of(socket) : std::nullopt;
    if (own && ProtocolOf(socket) == IPPROTO_TCP && PeerLingers(*own, *peer)) {
      return ConnectPastTimeWait(call);
    }
  }
  return CallCancellable(call);
}

// A send binds the socket too, but is too frequent to trap. So the kernel is left a range of one.
void PrepareFirstDatagram(int socket) {
  if (!World().settings.order.seeded || SocketOption(socket, IPPROTO_IP, kPortRange) != 0) return;
  const std::optional<InetAddress> own = AddressIfUnbound(socket);
  if (!own) return;
  WithNextPort(false, *own, nullptr, [&](const InetAddress& next) {
    SetOption(socket, IPPROTO_IP, kPortRange, static_cast<int>(next.port() * 0x10001U));
    return 0L;
  });
}

void PrepareToListen(int socket) {
  if (!World().settings.order.seeded || ProtocolOf(socket) != IPPROTO_TCP) return;
  if (const auto own = AddressIfUnbound(socket)) BindNextPort(socket, *own);
  ReuseForGood(socket);
}

long SetReuse(const Call& call) {
  const int socket = call.Int(0);
  const long result = CallKernel(call);
  if (result == 0 && Reuses(socket) && HidesReuse(socket)) {
    SetOption(socket, SOL_SOCKET, kHidingMark, 0);
  }
  return result;
}

long GetReuse(const Call& call) {
  const long result = CallKernel(call);
  if (result == 0 && HidesReuse(call.Int(0))) {
    std::memset(call.Pointer<char>(3), 0, *call.Pointer<socklen_t>(4));
  }
  return result;
}

}  // namespace lockstep::shim
