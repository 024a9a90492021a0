// The TOML file that describes a network. docs/net.md has the format.
#ifndef TESTER_SPEC_TOPOLOGY_H_
#define TESTER_SPEC_TOPOLOGY_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "tester/text/source.h"
#include "vclock/net/medium.h"
#include "vclock/world/world.h"

namespace lockstep::net {

inline constexpr int kMostNodes = 4096;

// The seed picks from it. Both ends are included.
struct Span {
  int64_t low = 0;
  int64_t high = 0;
};

struct Topology {
  std::string path;
  Hearers hearers;
  Duration duration = std::chrono::minutes(1);
  std::vector<std::string> command;
  std::string command_folder;  // Relative paths in `command` start here.
  std::string monitor;         // A spec's path that can be opened as it is, or empty.
  Radio radio;
  uint32_t link_type = 147;  // LINKTYPE_USER0.

  // One for each node, in parts per billion or nanoseconds.
  std::vector<Span> drift;
  std::vector<Span> offset;
  std::vector<Span> boot;
  std::optional<text::PlacedText> beat;

  int size() const { return static_cast<int>(hearers.size()); }
};

// An error is one line that starts with "FILE:LINE: ", or "FILE: " if it has no line.
absl::StatusOr<Topology> ReadTopology(const std::string& path);
absl::StatusOr<Topology> ParseTopology(absl::string_view text, const std::string& path);

using vclock::NodeClock;

std::vector<NodeClock> PickClocks(const Topology& topology, uint64_t seed);

}  // namespace lockstep::net

#endif  // TESTER_SPEC_TOPOLOGY_H_
