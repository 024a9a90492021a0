#include "tester/adapter/socket_table.h"

#include <netinet/in.h>

#include <algorithm>
#include <fstream>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"

namespace lockstep::adapter {
namespace {

uint64_t HexAfterColon(const std::string& column) {
  return std::strtoull(&column[column.find(':') + 1], nullptr, 16);
}

}  // namespace

std::string SocketAddress::host() const {
  if (storage.ss_family == AF_INET) {
    return absl::StrFormat("%08X", reinterpret_cast<const sockaddr_in*>(get())->sin_addr.s_addr);
  }
  std::string host;
  for (const uint32_t word : reinterpret_cast<const sockaddr_in6*>(get())->sin6_addr.s6_addr32) {
    absl::StrAppendFormat(&host, "%08X", word);
  }
  return host;
}

uint16_t SocketAddress::port() const {
  return ntohs(reinterpret_cast<const sockaddr_in*>(get())->sin_port);
}

bool SocketAddress::IsLoopback() const {
  const std::string text = host();
  return text.size() == 8 ? absl::EndsWith(text, "7F") : text == std::string(24, '0') + "01000000";
}

std::vector<ListedSocket> SocketsAt(const SocketAddress& address, int type) {
  const std::string host = address.host();
  const std::string port = absl::StrFormat(":%04X", address.port());
  std::vector<std::string> covering = {host + port, std::string(32, '0') + port};
  if (address.storage.ss_family == AF_INET) {
    covering.insert(covering.end(), {"00000000" + port, "0000000000000000FFFF0000" + host + port});
  }
  std::vector<ListedSocket> sockets;
  for (const char* version : {"", "6"}) {
    std::ifstream table(absl::StrCat("/proc/net/", type == SOCK_STREAM ? "tcp" : "udp", version));
    for (std::string line; std::getline(table, line);) {
      const std::vector<std::string> columns = absl::StrSplit(line, ' ', absl::SkipEmpty());
      if (columns.size() < 10 || std::ranges::count(covering, columns[1]) == 0) continue;
      const bool datagrams = type == SOCK_DGRAM;
      sockets.push_back(
          {.inode = columns[9],
           .listens = datagrams || columns[3] == "0A",
           .remote_port = static_cast<uint32_t>(HexAfterColon(columns[2])),
           .unread = HexAfterColon(columns[4]),
           .dropped = datagrams ? std::strtoull(columns.back().c_str(), nullptr, 10) : 0});
    }
  }
  return sockets;
}

}  // namespace lockstep::adapter
