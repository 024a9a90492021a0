// Internet sockets of other processes, as the tables in /proc/net list them.
#ifndef TESTER_ADAPTER_SOCKET_TABLE_H_
#define TESTER_ADAPTER_SOCKET_TABLE_H_

#include <sys/socket.h>

#include <cstdint>
#include <string>
#include <vector>

namespace lockstep::adapter {

struct SocketAddress {
  sockaddr* get() { return reinterpret_cast<sockaddr*>(&storage); }
  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&storage); }

  // These require an Internet address. The host is spelt as in the tables.
  std::string host() const;
  uint16_t port() const;
  bool IsLoopback() const;

  sockaddr_storage storage{};
  socklen_t size = sizeof storage;
};

struct ListedSocket {
  std::string inode;
  bool listens = false;
  uint32_t remote_port = 0;
  uint64_t unread = 0;   // Bytes of a stream, or the memory that datagrams take.
  uint64_t dropped = 0;  // Datagrams.
};

// The sockets of `type`, SOCK_STREAM or SOCK_DGRAM, that get what is sent to `address`.
std::vector<ListedSocket> SocketsAt(const SocketAddress& address, int type);

}  // namespace lockstep::adapter

#endif  // TESTER_ADAPTER_SOCKET_TABLE_H_
