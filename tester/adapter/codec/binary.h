// Binary data: cutting a stream into frames, and frames as rows of fields.
#ifndef TESTER_ADAPTER_CODEC_BINARY_H_
#define TESTER_ADAPTER_CODEC_BINARY_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "tester/spec/connection.h"
#include "vclock/base/streams.h"

namespace lockstep::adapter {

// Gives the same frames however the bytes arrive. Not for Framing::Kind::kDatagram.
class Splitter {
 public:
  explicit Splitter(spec::Framing framing = {}) : framing_(std::move(framing)) {}

  void Append(absl::string_view bytes) { buffer_.Append(bytes); }

  // The next whole frame, without its line end or delimiter, and valid until the next change.
  // Errors are clauses: ResourceExhausted past the size limit, DataLoss for an impossible length.
  absl::StatusOr<std::optional<absl::string_view>> Take();

  absl::string_view rest() const { return buffer_.rest(); }

 private:
  // Of the first frame in rest(), or 0 if that is not known yet.
  absl::StatusOr<size_t> DeclaredSize() const;

  spec::Framing framing_;
  vclock::LineBuffer buffer_;
};

// A frame as a row of fields, such as `40 02 {id:u16} "ok" ?? ...`. Every field's content passes
// as text: a number in decimal, and bytes as they are.
struct BytePattern {
  struct Field {
    enum class Type { kUnsigned, kSigned, kFloat, kVarint, kBytes };

    Type type = Type::kBytes;
    int bits = 0;  // Of a number of fixed size.
    bool little_endian = false;
    std::optional<size_t> count;       // Of bytes. With neither this nor `counted_by`, the rest.
    std::optional<size_t> counted_by;  // An earlier field.
    std::string name;                  // Empty for a constant or a wildcard.
    std::optional<std::string> constant;

    static Field Literal(std::string bytes) { return {.count = bytes.size(), .constant = bytes}; }
  };

  // The notation of `send_bytes` and `match_bytes`. An error names the part that is wrong.
  static absl::StatusOr<BytePattern> Parse(const std::string& text);

  // The notation of `send`: text with placeholders such as {id}.
  static BytePattern ParseText(const std::string& text);

  // The content of each field, if the whole frame matches.
  std::optional<std::vector<std::string>> Match(absl::string_view frame) const;

  // Requires that there is no wildcard. Fails if a content does not fit its field.
  absl::StatusOr<std::string> Fill(
      absl::FunctionRef<absl::StatusOr<std::string>(const Field&)> content) const;

  std::vector<Field> fields;
};

// A program's text in quotes, cut short and escaped so that it is safe to print on one line.
std::string Quote(absl::string_view text);

// The same as hex digits, such as "[20 02 00 00]".
std::string QuoteBytes(absl::string_view bytes);

}  // namespace lockstep::adapter

#endif  // TESTER_ADAPTER_CODEC_BINARY_H_
