// A network's events as a monitor's actions, and its inputs as what is typed on a node. It picks
// the events, nodes and senders, and leaves bytes and lines to the codec that programs use.
#ifndef TESTER_ADAPTER_NET_NODE_CODEC_H_
#define TESTER_ADAPTER_NET_NODE_CODEC_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/adapter/codec/codec.h"
#include "tester/adapter/net/node_event.h"

namespace lockstep::net {

class NodeCodec {
 public:
  // Refuses a bad pattern, and what cannot apply to a network, with its place.
  static absl::StatusOr<NodeCodec> Create(const spec::Spec& spec);

  // An output, a fault, or nothing if the monitor has no interest in the event.
  std::optional<online::Observation> Decode(const NodeEvent& event);

  struct Input {
    int64_t node = 0;  // There may be no such node.
    std::string text;
    int signal = 0;  // In place of the text.
  };

  // Rounds the input's signals as Codec::Encode() does. An error is a clause.
  absl::StatusOr<Input> Encode(online::Event& input) const;

 private:
  explicit NodeCodec(adapter::Codec codec) : codec_(std::move(codec)) {}

  // For a spec whose actions lack the values that are nodes. Connection 0 has the patterns for
  // events as lines of text, and each typed output has a connection of its own.
  adapter::Codec codec_;
  std::vector<size_t> typed_outputs_;
  bool matches_text_ = false;
  adapter::Echoes echoes_;
};

}  // namespace lockstep::net

#endif  // TESTER_ADAPTER_NET_NODE_CODEC_H_
