#include "interpose/calls/time_wait.h"

#include <fcntl.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/tcp.h>

namespace lockstep::shim {
namespace {

using Host = InetAddress::Host;

// What the kernel gives a connection to this host as its own; nothing unless that is loopback.
std::optional<Host> LoopbackSource(const Host& peer) {
  constexpr Host kSix = {0, 0, 0, __builtin_bswap32(1)};
  constexpr Host kFour = {0, 0, InetAddress::kMapped, __builtin_bswap32(INADDR_LOOPBACK)};
  if (peer == kSix) return kSix;
  const bool is_four = Host{peer[0], peer[1], peer[2], peer[3] & 0xff} ==
                       Host{0, 0, InetAddress::kMapped, IN_LOOPBACKNET};
  return is_four ? std::optional(kFour) : std::nullopt;
}

bool IsWildcard(const Host& host) {
  return host == Host{} || host == Host{0, 0, InetAddress::kMapped, 0};
}

// A TCP state, or a negative errno. It is one look-up, where a listing would take milliseconds.
int StateOf(const inet_diag_sockid& connection) {
  const struct {
    nlmsghdr head;
    inet_diag_req_v2 body;
  } question = {{sizeof question, SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST},
                {.sdiag_family = AF_INET6, .sdiag_protocol = IPPROTO_TCP, .id = connection}};
  struct {
    nlmsghdr head;
    union {
      inet_diag_msg found;
      int error;
    };
  } answer{};
  const long line = Sys(SYS_socket, AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
  Sys(SYS_write, line, &question, sizeof question);
  const long size = Sys(SYS_recvfrom, line, &answer, sizeof answer, MSG_DONTWAIT, 0, 0);
  Sys(SYS_close, line);
  if (size < 0) return static_cast<int>(size);
  return answer.head.nlmsg_type == NLMSG_ERROR ? answer.error : answer.found.idiag_state;
}

// Without them, the kernel does not cut TIME_WAIT short.
bool UsesTimestamps() {
  char setting = '0';
  const long file = Sys(SYS_open, "/proc/sys/net/ipv4/tcp_timestamps", O_RDONLY | O_CLOEXEC);
  Sys(SYS_read, file, &setting, 1);
  Sys(SYS_close, file);
  return setting != '0';
}

// Nothing unless the peer is a loopback address.
std::optional<inet_diag_sockid> ConnectionOf(const InetAddress& own, const InetAddress& peer) {
  const Host to = peer.host();
  std::optional<Host> from = LoopbackSource(to);
  if (!from) return std::nullopt;
  if (!IsWildcard(own.host())) from = own.host();
  inet_diag_sockid connection = {.idiag_sport = own.raw.sin6_port,
                                 .idiag_dport = peer.raw.sin6_port,
                                 .idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}};
  std::ranges::copy(*from, connection.idiag_src);
  std::ranges::copy(to, connection.idiag_dst);
  return connection;
}

}  // namespace

bool CanConnectAgain(const InetAddress& own, const InetAddress& peer) {
  const std::optional<inet_diag_sockid> connection = ConnectionOf(own, peer);
  if (!connection) return false;
  const int state = StateOf(*connection);
  return state == -ENOENT || (state == TCP_TIME_WAIT && UsesTimestamps());
}

bool PeerLingers(const InetAddress& own, const InetAddress& peer) {
  std::optional<inet_diag_sockid> connection = ConnectionOf(own, peer);
  if (!connection) return false;
  std::swap(connection->idiag_sport, connection->idiag_dport);
  std::swap(connection->idiag_src, connection->idiag_dst);
  return StateOf(*connection) == TCP_TIME_WAIT;
}

}  // namespace lockstep::shim
