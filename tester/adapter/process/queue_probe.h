// Finds out whether a program has read any of what was written to it. Each write makes the
// kernel's queue grow, so a queue that is shorter than expected has been read from. Once that has
// been seen, it costs nothing more.
#ifndef TESTER_ADAPTER_PROCESS_QUEUE_PROBE_H_
#define TESTER_ADAPTER_PROCESS_QUEUE_PROBE_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "tester/adapter/process/socket_table.h"
#include "tester/online/adapter.h"
#include "vclock/base/descriptor.h"

namespace lockstep::adapter {

class QueueProbe {
 public:
  // Comes before each write. `descriptor` is the pipe or socket that is written to, or the
  // program's end of a terminal; -1 if the queue is out of sight. A datagram may have a `to`.
  void Expect(int descriptor, size_t bytes, const SocketAddress* to = nullptr);

  // Closes a descriptor as far as the program can tell, but keeps its queue in sight.
  void Close(vclock::Descriptor descriptor);

  // The program has closed its end of a socket, or half of it. With data unread that is a reset,
  // and not `orderly`.
  void NotePeersClose(int descriptor, bool orderly);

  bool has_written() const { return expected_.has_value(); }
  bool IsConfirmed();
  bool IsOutOfSight() { return has_written() && !Length(); }

 private:
  enum class Queue { kHidden, kPipe, kTerminal, kUnix, kTcp, kUdp };

  void Watch(int descriptor, const SocketAddress* to);
  std::optional<uint64_t> Length();

  Queue queue_ = Queue::kHidden;
  int descriptor_ = -1;
  vclock::Descriptor kept_;
  SocketAddress own_;
  SocketAddress peer_;
  std::optional<uint64_t> expected_;  // The least length, if nothing has been read.
  bool peer_was_seen_ = false;
  bool confirmed_ = false;
};

// Of all the inputs that went through these queues.
online::Evidence::Inputs FateOfInputs(const std::vector<QueueProbe*>& probes);

}  // namespace lockstep::adapter

#endif  // TESTER_ADAPTER_PROCESS_QUEUE_PROBE_H_
