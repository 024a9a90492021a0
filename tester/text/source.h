// text/ is what every reader of a user's files shares: it decodes bytes (encoding.h), opens TOML
// and XML (toml_file.h, xml_file.h), cuts expressions into tokens (scanner.h), and words errors. It
// knows no format's meaning. Much is checked long after it is read, so a text keeps its place, and
// every error starts with "FILE:LINE: ", which editors can jump to. Readers keep their first error
// and wind down on dummy results, so that no step has to pass a status on.
#ifndef TESTER_TEXT_SOURCE_H_
#define TESTER_TEXT_SOURCE_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "vclock/base/containers.h"
#include "vclock/base/errors.h"

namespace lockstep::text {

// A short text that is only ever blamed as a whole, such as a value in a spec.
struct PlacedText {
  std::string text;
  std::string place;  // "FILE:LINE".
};

// A text that messages point into: a whole file, or one label of an XML file.
struct Source {
  std::string file;
  int first_line = 1;  // 0 for a text that is in no file.
  std::string text;
};

// A position in one of a list of sources.
struct Place {
  int32_t source = 0;
  int32_t offset = 0;
};

// For a reader that needs the lines of many offsets in one text.
class LineIndex {
 public:
  explicit LineIndex(absl::string_view text = "");

  int At(ptrdiff_t offset) const;

 private:
  std::vector<ptrdiff_t> ends_;
};

// "FILE:LINE".
std::string FileLine(absl::string_view file, int64_t line);

// An InvalidArgument error that says "PLACE: MESSAGE".
absl::Status InvalidAt(absl::string_view place, const auto&... message) {
  return Invalid(place, ": ", message...);
}

// "FILE:LINE: MESSAGE", then the line of text with a caret under `offset`. No final newline.
std::string PointAt(const Source& source, int offset, absl::string_view message);

// An InvalidArgument error that says the same.
absl::Status InvalidAt(const Source& source, int offset, const auto&... message) {
  return Invalid(PointAt(source, offset, absl::StrCat(message...)));
}

// With one blank for each run of blanks and control characters.
std::string OneLine(absl::string_view text);

// The same, and cut short if it is long.
std::string Shortened(absl::string_view text);

// The candidate that `name` is most likely a slip for, if any is close.
std::optional<std::string> NearestName(absl::string_view name,
                                       const std::vector<std::string>& candidates);

// "; did you mean 'x'?" for that candidate, or nothing.
std::string Suggestion(absl::string_view name, const std::vector<std::string>& candidates);

std::vector<std::string> NamesOf(const auto& items) {
  return Map(items, [](const auto& item) { return std::string(item.name); });
}

}  // namespace lockstep::text

#endif  // TESTER_TEXT_SOURCE_H_
