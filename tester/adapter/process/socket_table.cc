#include "tester/adapter/process/socket_table.h"

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/rtnetlink.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "vclock/base/descriptor.h"

namespace lockstep::adapter {
namespace {

inet_diag_req_v2 Query(const SocketAddress& address, const SocketAddress& sender, int type) {
  const bool stream = type == SOCK_STREAM;
  // For UDP, the kernel wants them the other way round.
  const SocketAddress& source = stream ? address : sender;
  const SocketAddress& destination = stream ? sender : address;
  inet_diag_req_v2 query = {
      .sdiag_family = static_cast<uint8_t>(address.storage.ss_family),
      .sdiag_protocol = static_cast<uint8_t>(stream ? IPPROTO_TCP : IPPROTO_UDP),
      .idiag_ext = 1U << (INET_DIAG_SKMEMINFO - 1),
      .id = {.idiag_sport = htons(source.port()),
             .idiag_dport = htons(destination.port()),
             .idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}}};
  std::ranges::copy(source.host(), query.id.idiag_src);
  std::ranges::copy(destination.host(), query.id.idiag_dst);
  return query;
}

uint32_t DropsIn(nlmsghdr* message) {
  std::array<uint32_t, SK_MEMINFO_VARS> counts{};
  auto* attribute = reinterpret_cast<rtattr*>(static_cast<inet_diag_msg*>(NLMSG_DATA(message)) + 1);
  for (auto left = static_cast<int>(NLMSG_PAYLOAD(message, sizeof(inet_diag_msg)));
       RTA_OK(attribute, left); attribute = RTA_NEXT(attribute, left)) {
    if (attribute->rta_type != INET_DIAG_SKMEMINFO) continue;
    std::memcpy(counts.data(), RTA_DATA(attribute),
                std::min(sizeof counts, RTA_PAYLOAD(attribute)));
  }
  return counts[SK_MEMINFO_DROPS];
}

std::optional<FoundSocket> LookUp(const SocketAddress& address, const SocketAddress& sender,
                                  int type) {
  const vclock::Descriptor kernel(socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG));
  const struct {
    nlmsghdr header;
    inet_diag_req_v2 body;
  } request = {{sizeof request, SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST}, Query(address, sender, type)};
  alignas(nlmsghdr) std::array<char, 4096> reply{};
  auto* message = reinterpret_cast<nlmsghdr*>(reply.data());
  if (send(kernel.get(), &request, sizeof request, 0) < 0 ||
      recv(kernel.get(), reply.data(), reply.size(), 0) <= 0 ||
      message->nlmsg_type != SOCK_DIAG_BY_FAMILY) {
    return std::nullopt;
  }
  const auto* found = static_cast<const inet_diag_msg*>(NLMSG_DATA(message));
  return FoundSocket{
      .inode = found->idiag_inode,
      .listens = found->idiag_state == TCP_LISTEN,
      .unread = found->idiag_rqueue + (type == SOCK_DGRAM ? DropsIn(message) : uint64_t{0})};
}

}  // namespace

std::span<const uint32_t> SocketAddress::host() const {
  const auto* four = reinterpret_cast<const sockaddr_in*>(get());
  if (storage.ss_family == AF_INET) return {&four->sin_addr.s_addr, 1};
  return reinterpret_cast<const sockaddr_in6*>(get())->sin6_addr.s6_addr32;
}

uint16_t SocketAddress::port() const {
  return ntohs(reinterpret_cast<const sockaddr_in*>(get())->sin_port);
}

bool SocketAddress::IsLoopback() const {
  if (storage.ss_family == AF_INET) return ntohl(host()[0]) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
  return std::ranges::equal(host(), in6addr_loopback.s6_addr32);
}

std::set<std::string> ListenersAt(const SocketAddress& address, int type) {
  std::string host;
  for (const uint32_t word : address.host()) absl::StrAppendFormat(&host, "%08X", word);
  const std::string port = absl::StrFormat(":%04X", address.port());
  std::vector<std::string> covering = {host + port, std::string(32, '0') + port};
  if (address.storage.ss_family == AF_INET) {
    covering.insert(covering.end(), {"00000000" + port, "0000000000000000FFFF0000" + host + port});
  }
  // The tables in /proc/net may skip a socket while others come and go. A lookup does not, but it
  // gives only one of those that share a port.
  std::set<std::string> inodes;
  if (const auto one = LookUp(address, address, type);
      one && (one->listens || type == SOCK_DGRAM)) {
    inodes.insert(absl::StrCat(one->inode));
  }
  for (const char* version : {"", "6"}) {
    std::ifstream table(absl::StrCat("/proc/net/", type == SOCK_STREAM ? "tcp" : "udp", version));
    for (std::string line; std::getline(table, line);) {
      const std::vector<std::string> columns = absl::StrSplit(line, ' ', absl::SkipEmpty());
      if (columns.size() < 10 || std::ranges::count(covering, columns[1]) == 0) continue;
      if (type == SOCK_DGRAM || columns[3] == "0A") inodes.insert(columns[9]);
    }
  }
  return inodes;
}

std::optional<FoundSocket> FindSocket(const SocketAddress& address, const SocketAddress& sender,
                                      int type) {
  const std::optional<FoundSocket> found = LookUp(address, sender, type);
  return found && found->listens ? std::nullopt : found;  // Then the connection is gone.
}

bool PeerStillReads(int descriptor) {
  SocketAddress own;
  SocketAddress peer;
  if (getsockname(descriptor, own.get(), &own.size) != 0) return false;
  if (own.storage.ss_family == AF_UNIX) {
    pollfd hang_up = {descriptor};
    return poll(&hang_up, 1, 0) == 0;
  }
  return getpeername(descriptor, peer.get(), &peer.size) == 0 &&
         FindSocket(peer, own, SOCK_STREAM).value_or(FoundSocket()).inode != 0;
}

}  // namespace lockstep::adapter
