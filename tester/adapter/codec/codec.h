// codec/ turns actions into text or bytes and back, by a spec's wordings, `ready` and `ignore`. It
// is what lets a program be tested as it is: the spec says how an action looks on the wire, and the
// program needs no adapter of its own. binary.h has frames and byte patterns, and scaling.h the
// units of real signals.
//
// A codec does no I/O and keeps no state; what a run must remember is in the caller's Echoes. So
// pipes, sockets, terminals and a network's nodes all share it, and every pattern is checked before
// anything starts. Numbers pass between patterns and actions as text, so that a regular
// expression's group and a binary field are read by the same code. Output that matches nothing is
// a fault unless the spec ignores it, since dropping it in silence could pass a wrong program.
#ifndef TESTER_ADAPTER_CODEC_CODEC_H_
#define TESTER_ADAPTER_CODEC_CODEC_H_

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "tester/adapter/codec/binary.h"
#include "tester/online/adapter.h"
#include "tester/spec/spec.h"

namespace re2 {
class RE2;
}  // namespace re2

namespace lockstep::adapter {

// How the fault of an output that no pattern matches ends. A log keeps only a fault's text.
inline constexpr char kUnmatchedClause[] =
    "which matches no [[output]] and nothing in [sut] ignore";

// Contents by the name of the group or field that caught them.
using Captures = std::map<std::string, std::string>;

// What outputs have said that inputs may repeat. A connection's own word comes before another's.
struct Echoes {
  std::map<size_t, Captures> by_connection;
  Captures latest;
};

// `word` and the action's fixed indices, as in "appr[2]". Indices that travel as values are left
// out.
std::string WithFixedIndices(std::string word, const online::ActionDeclaration& declared);

class Codec {
 public:
  // Refuses a bad pattern or placeholder, with its place.
  static absl::StatusOr<Codec> Create(const spec::Spec& spec);

  const spec::Spec& spec() const { return *spec_; }

  // The bytes to send, with their line end. Each signal becomes the value that those bytes say,
  // which lies in its `offered` interval if there is one. An error is a clause.
  absl::StatusOr<std::string> Encode(online::Action& input,
                                     const std::vector<online::Interval>& offered,
                                     const Echoes& echoes) const;

  struct Decoded {
    size_t frames = 0;                        // That it took; 0 if a reply is not whole yet.
    std::optional<online::Observation> seen;  // An output or a fault; nothing if ignored.
  };

  // Reads one output from the start of `frames`, which is not empty.
  Decoded Decode(size_t connection, std::span<const std::string> frames, Echoes& echoes) const;

  // The outputs that these events stand for, if any.
  std::optional<online::Action> DecodeExit(int status) const;
  std::optional<online::Action> DecodeDeath(int signal) const;
  std::optional<online::Action> DecodeChange(size_t connection, spec::Wording::Change change) const;

  bool has_ready_pattern() const { return ready_ != nullptr; }

  // The named groups of `ready`, if the line matches.
  std::optional<Captures> MatchReady(absl::string_view line) const;
  bool ReadyHasGroup(const std::string& name) const;

  // Quotes the bytes as text or as hex, whichever the connection's outputs are written in.
  std::string Show(size_t connection, absl::string_view bytes) const;

 private:
  using Pattern = std::shared_ptr<const re2::RE2>;

  // Its captures are the groups of all its lines, or else its fields.
  struct OutputRule {
    int declaration = -1;  // -1 for what is ignored.
    std::vector<Pattern> lines;
    std::optional<BytePattern> bytes;
    std::vector<std::string> names;  // Of each capture.
    std::vector<size_t> sources;     // The capture for each value, and then for each signal.
  };

  absl::Status AddInput(int declaration);
  absl::Status AddOutput(int declaration);
  absl::Status AddIgnored(size_t connection);
  online::Observation Observe(const OutputRule& rule, const std::vector<std::string>& captures,
                              std::span<const std::string> frames) const;
  online::Observation Fault(size_t connection, std::span<const std::string> frames,
                            const std::string& why) const;

  std::shared_ptr<const spec::Spec> spec_;
  std::vector<BytePattern> inputs_;               // By declaration.
  std::vector<std::vector<OutputRule>> outputs_;  // By connection, with the ignored ones last.
  Pattern ready_;
};

}  // namespace lockstep::adapter

#endif  // TESTER_ADAPTER_CODEC_CODEC_H_
