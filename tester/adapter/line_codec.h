// Actions as lines of text, by a spec's `send`, `match`, `ready` and `ignore`.
#ifndef TESTER_ADAPTER_LINE_CODEC_H_
#define TESTER_ADAPTER_LINE_CODEC_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "tester/online/adapter.h"
#include "tester/spec/spec.h"

namespace re2 {
class RE2;
}  // namespace re2

namespace lockstep::adapter {

class LineCodec {
 public:
  // Refuses a bad pattern or placeholder, with its place.
  static absl::StatusOr<LineCodec> Create(const spec::Spec& spec);

  // The bytes to send, with their line end.
  std::string Encode(const online::Action& input) const;

  // An output or a fault, or nothing for an ignored line. `line` has no line end.
  std::optional<online::Observation> Decode(absl::string_view line) const;

  // The output that the program's exit with this status stands for, if any.
  std::optional<online::Action> DecodeExit(int status) const;

  bool has_ready_pattern() const { return ready_ != nullptr; }
  bool IsReady(absl::string_view line) const;

 private:
  using Pattern = std::shared_ptr<const re2::RE2>;

  // Literal text, and then one of the action's values.
  struct Piece {
    std::string text;
    std::optional<size_t> value;
  };

  struct OutputRule {
    int declaration = 0;
    Pattern pattern;
    std::vector<int> groups;  // For each value.
  };

  absl::Status AddInput(int declaration, const spec::Spec& spec);
  absl::Status AddOutput(int declaration, const spec::Spec& spec);

  std::vector<std::vector<Piece>> inputs_;  // By declaration.
  std::vector<OutputRule> outputs_;
  std::optional<online::Action> exit_;  // With room for the status, if that travels.
  Pattern ready_;
  std::vector<Pattern> ignored_;
};

// A program's text in quotes, cut short and escaped so that it is safe to print on one line.
std::string Quote(absl::string_view text);

}  // namespace lockstep::adapter

#endif  // TESTER_ADAPTER_LINE_CODEC_H_
