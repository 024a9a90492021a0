// The kernel's side of a connection: socket addresses, who listens at them, and terminals.
#ifndef TESTER_ADAPTER_PROCESS_ENDPOINT_H_
#define TESTER_ADAPTER_PROCESS_ENDPOINT_H_

#include <sys/socket.h>

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/adapter/process/socket_table.h"
#include "tester/spec/connection.h"
#include "vclock/base/descriptor.h"

namespace lockstep::adapter {

// Its sockets never block, and never hold data back. Errors are clauses.
class Endpoint {
 public:
  // `text` is "HOST:PORT", a path or "@NAME". Unless `outside`, a host must be this one.
  static absl::StatusOr<Endpoint> Resolve(spec::Connection::Kind kind, const std::string& text,
                                          bool outside);

  enum class Listener { kNone, kOurs, kForeign };

  // Ours is a descendant's. The listener notices nothing. A Unix socket's always counts as ours.
  Listener FindListener() const;

  // Unavailable if nobody listens. Unless `outside`, a Unix socket's listener must be ours.
  // A socket for datagrams stays unconnected, since a reply may come from another address.
  absl::StatusOr<vclock::Descriptor> Connect(bool outside) const;

  const SocketAddress& address() const { return address_; }

  // Whether a datagram from there can be a reply from this endpoint's host.
  bool SharesHostWith(const SocketAddress& sender) const;

  absl::StatusOr<vclock::Descriptor> Listen() const;

  // Removes the file of a Unix socket that no process holds, as one that was killed leaves it.
  void RemoveDeadSocket() const;

 private:
  int family() const { return address_.storage.ss_family; }
  vclock::Descriptor NewSocket() const;
  absl::StatusOr<vclock::Descriptor> BindSender() const;
  std::vector<std::string> ListeningSockets() const;
  int ProbeUnixSocket() const;
  bool UnixSocketLives() const;

  SocketAddress address_;
  int type_ = SOCK_STREAM;
  std::string text_;
};

// Terminals are raw: no echo, no line editing and no change to line ends.
struct TerminalPair {
  vclock::Descriptor master;  // Never blocks.
  vclock::Descriptor slave;
  std::string path;
};
absl::StatusOr<TerminalPair> MakeTerminal();

// Removes a symbolic link to a pseudo-terminal that is gone, as a run that was killed leaves it.
void RemoveDeadTerminalLink(const std::string& path);

// Unavailable if there is no such device yet.
absl::StatusOr<vclock::Descriptor> OpenDevice(const std::string& path, int baud);

// Returns when the kernel's worker has delivered what was written to the terminal's other end.
void AwaitDelivery(int terminal);

// Whether the kernel has dropped a datagram for this socket.
bool LostDatagrams(int socket);

}  // namespace lockstep::adapter

#endif  // TESTER_ADAPTER_PROCESS_ENDPOINT_H_
