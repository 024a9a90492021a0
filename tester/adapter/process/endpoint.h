// The kernel's side of a connection: the address of a socket or device, and who listens at it.
#ifndef TESTER_ADAPTER_PROCESS_ENDPOINT_H_
#define TESTER_ADAPTER_PROCESS_ENDPOINT_H_

#include <string>

#include "absl/status/statusor.h"
#include "tester/adapter/process/socket_table.h"
#include "tester/spec/connection.h"
#include "vclock/base/descriptor.h"

namespace lockstep::adapter {

// Its descriptors never block, and never hold data back. Errors are clauses.
class Endpoint {
 public:
  // `connection` must outlive this.
  explicit Endpoint(const spec::Connection& connection) : connection_(connection) {}

  // `text` is "HOST:PORT", a path or "@NAME". Unless `outside`, a host must be this one.
  absl::Status Resolve(const std::string& text, bool outside);

  const std::string& text() const { return text_; }
  const SocketAddress& address() const { return address_; }
  bool outside() const { return outside_; }
  bool has_file() const { return !connection_.has_port() && !text_.starts_with('@'); }

  // Removes what a killed run has left: the file of a Unix socket that no process holds, or a link
  // to a pseudo-terminal that is gone.
  void RemoveLeftovers() const;

  // The same before the program starts, and an error if someone is there.
  absl::Status Vacate() const;

  // Both are Unavailable if nobody listens. Unless it is `outside`, the listener must be a
  // descendant. The check goes unnoticed by it, but leaves a Unix socket's owner to Connect().
  // A socket for datagrams stays unconnected, since a reply may come from another address.
  absl::Status CheckListener() const;
  absl::StatusOr<vclock::Descriptor> Connect() const;

  // Whether a datagram from there can be a reply from this endpoint's host.
  bool SharesHostWith(const SocketAddress& sender) const;

  // Not for a device.
  absl::StatusOr<vclock::Descriptor> Listen() const;

 private:
  bool is_device() const { return connection_.kind == spec::Connection::Kind::kDevice; }
  int family() const { return address_.storage.ss_family; }
  int type() const { return connection_.has_datagrams() ? SOCK_DGRAM : SOCK_STREAM; }
  vclock::Descriptor NewSocket() const;
  absl::StatusOr<vclock::Descriptor> BindSender() const;
  int ProbeUnixSocket() const;
  bool UnixSocketLives() const;
  absl::Status Stranger() const;

  const spec::Connection& connection_;
  std::string text_;
  bool outside_ = false;
  SocketAddress address_;
};

// No echo, no line editing and no change to line ends. A `baud` of 0 leaves the speed as it is.
bool MakeRaw(int terminal, int baud);

}  // namespace lockstep::adapter

#endif  // TESTER_ADAPTER_PROCESS_ENDPOINT_H_
