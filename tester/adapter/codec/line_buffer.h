// Cuts a stream of bytes into lines.
#ifndef TESTER_ADAPTER_CODEC_LINE_BUFFER_H_
#define TESTER_ADAPTER_CODEC_LINE_BUFFER_H_

#include <optional>
#include <string>

#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"

namespace lockstep::adapter {

class LineBuffer {
 public:
  void Append(absl::string_view bytes) {
    bytes_.erase(0, taken_);
    taken_ = 0;
    bytes_.append(bytes.data(), bytes.size());
  }

  // At the end of the stream, what is left is a line too.
  void Finish() {
    if (!bytes_.empty() && bytes_.back() != '\n') Append("\n");
  }

  // The next whole line, without its LF or CRLF. It is valid until the next change.
  std::optional<absl::string_view> TakeLine() {
    const size_t end = rest().find('\n');
    if (end == absl::string_view::npos) return std::nullopt;
    const absl::string_view line = rest().substr(0, end);
    taken_ += end + 1;
    return absl::StripSuffix(line, "\r");
  }

  // What has not been taken.
  absl::string_view rest() const { return absl::string_view(bytes_).substr(taken_); }

 private:
  std::string bytes_;
  size_t taken_ = 0;
};

}  // namespace lockstep::adapter

#endif  // TESTER_ADAPTER_CODEC_LINE_BUFFER_H_
