// The nodes' standard streams, as a device that yields what they print, line by line.
#ifndef TESTER_ADAPTER_NET_CONSOLES_H_
#define TESTER_ADAPTER_NET_CONSOLES_H_

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "vclock/base/streams.h"
#include "vclock/net/quota.h"
#include "vclock/world/device.h"

namespace lockstep::net {

class Consoles final : public vclock::Device {
 public:
  // Hears a node, STDOUT_FILENO or STDERR_FILENO, and a line without its end.
  using Listener = std::function<void(int, int, absl::string_view)>;

  // `quota` must outlive this.
  Consoles(Quota& quota, Listener listener);

  // Makes the next node's standard input, output and error, and returns its ends of them. Unless it
  // `takes_input`, the first is /dev/null.
  absl::StatusOr<std::array<vclock::Descriptor, 3>> AddNode(bool takes_input);

  // Writes to the node's standard input. An error is a clause.
  absl::Status Type(int node, const std::string& text);

  // Whether something was typed, and no node has read any of it.
  bool AllInputIsUnread() const;

  // The node has ended, so what it has printed since its last line is a line too.
  void Finish(int node);

  // What the node has printed on standard output since its last whole line.
  absl::string_view unended_line(int node) const {
    return nodes_[node][STDOUT_FILENO].lines.rest();
  }

  std::vector<int> descriptors() const override { return {ready_set_.get()}; }
  bool Read(size_t position, vclock::Instant now) override;

 private:
  struct Pipe {
    vclock::Descriptor descriptor;
    vclock::LineBuffer lines;
  };

  void ReadPipe(int node, int stream);
  void TakeLines(int node, int stream);

  Quota& quota_;
  Listener listener_;
  size_t bytes_typed_ = 0;
  vclock::Descriptor ready_set_;
  std::vector<std::array<Pipe, 3>> nodes_;  // By node and stream.
};

}  // namespace lockstep::net

#endif  // TESTER_ADAPTER_NET_CONSOLES_H_
