// Internet sockets of other processes, as the kernel tells of them.
#ifndef TESTER_ADAPTER_PROCESS_SOCKET_TABLE_H_
#define TESTER_ADAPTER_PROCESS_SOCKET_TABLE_H_

#include <sys/socket.h>

#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>

namespace lockstep::adapter {

struct SocketAddress {
  sockaddr* get() { return reinterpret_cast<sockaddr*>(&storage); }
  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&storage); }

  // These require an Internet address. The host is one word or four, in network order.
  std::span<const uint32_t> host() const;
  uint16_t port() const;
  bool IsLoopback() const;

  sockaddr_storage storage{};
  socklen_t size = sizeof storage;
};

// The inodes of the sockets of `type`, SOCK_STREAM or SOCK_DGRAM, that listen at `address`.
std::set<std::string> ListenersAt(const SocketAddress& address, int type);

struct FoundSocket {
  uint32_t inode = 0;    // Or 0, if no process holds it.
  bool listens = false;  // For connections.
  uint64_t unread = 0;   // Bytes of a stream, or the memory of datagrams plus the number dropped.
};

// The one socket that gets what is sent to `address` from `sender`. Nothing if there is none, or if
// the kernel has no sock_diag for the protocol.
std::optional<FoundSocket> FindSocket(const SocketAddress& address, const SocketAddress& sender,
                                      int type);

// After the end of a stream socket's input: whether its peer has closed only its sending side.
bool PeerStillReads(int descriptor);

}  // namespace lockstep::adapter

#endif  // TESTER_ADAPTER_PROCESS_SOCKET_TABLE_H_
