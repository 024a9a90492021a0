// The bytes of one connection: it opens, closes, writes bytes and reads frames. It never waits for
// the program, and knows nothing of actions.
#ifndef TESTER_ADAPTER_PROCESS_TRANSPORT_H_
#define TESTER_ADAPTER_PROCESS_TRANSPORT_H_

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/adapter/codec/binary.h"
#include "tester/adapter/process/endpoint.h"
#include "tester/adapter/process/queue_probe.h"
#include "tester/spec/connection.h"
#include "vclock/base/descriptor.h"

namespace lockstep::adapter {

struct WireEvent {
  enum class Kind { kFrame, kConnect, kClose, kFault, kObstacle };

  Kind kind = Kind::kFrame;
  std::string text;   // A frame, what was left of one at a close, or a clause.
  bool half = false;  // The program has closed only its sending side.
};

// Makes `epoll` report the descriptor's input with this tag.
void WatchInput(int epoll, int descriptor, size_t tag);

class Transport {
 public:
  // `epoll` reports `tag` whenever Read() has work. `connection` must outlive this.
  Transport(const spec::Connection& connection, int epoll, size_t tag)
      : connection_(connection), epoll_(epoll), tag_(tag) {}
  ~Transport();

  // For stdio and pty. Returns the program's standard input and output.
  absl::StatusOr<std::array<vclock::Descriptor, 2>> MakeConsole();

  // For the others, once their endpoint is resolved.
  absl::Status Listen();
  absl::Status Open();

  void Close();
  absl::Status Write(absl::string_view bytes);

  // Adds what has come to events(). Returns how many bytes that was, or at least 1 if anything
  // happened.
  size_t Read();

  // For when the program has ended: whatever is still open closes.
  void Finish();

  std::vector<WireEvent>& events() { return events_; }  // The caller empties this.
  Endpoint& endpoint() { return endpoint_; }
  bool has_opened() const { return has_opened_; }
  bool has_heard() const { return has_heard_; }

  // The end that we read, and the other if we hold it; -1 for each that there is not.
  std::array<int, 2> terminal_ends() const;

  // The start of a frame that has not ended.
  absl::string_view unfinished() const;

  // How much of what we wrote to a pipe or our own terminal is still there.
  int unread() const;

  QueueProbe& probe() { return probe_; }

 private:
  struct Stream {
    vclock::Descriptor descriptor;
    Splitter splitter;
  };

  void Add(vclock::Descriptor descriptor);
  void Drop(Stream& stream);
  absl::StatusOr<std::string> AddOwnTerminal();  // Returns its path.
  size_t ReadStream(Stream& stream);
  size_t ReadDatagrams(Stream& stream);
  void Split(Splitter& splitter, absl::string_view bytes);

  const spec::Connection& connection_;
  int epoll_;
  size_t tag_;
  Endpoint endpoint_{connection_};
  bool made_file_ = false;

  vclock::Descriptor listener_;
  std::vector<Stream> streams_;  // Several only under `listen`. Inputs go to the last.
  vclock::Descriptor input_pipe_;
  vclock::Descriptor far_end_;  // Of our own terminal.
  std::optional<SocketAddress> last_peer_;
  std::vector<WireEvent> events_;
  bool has_opened_ = false;
  bool has_heard_ = false;
  QueueProbe probe_;
};

}  // namespace lockstep::adapter

#endif  // TESTER_ADAPTER_PROCESS_TRANSPORT_H_
