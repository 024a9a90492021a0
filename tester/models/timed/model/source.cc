#include "tester/models/timed/model/source.h"

#include <algorithm>
#include <cstddef>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

namespace lockstep::model {
namespace {

// Whole models come on one line, so only this many bytes on each side of the caret are shown.
constexpr size_t kExcerptReach = 70;

bool ContinuesCharacter(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80; }

std::string Printable(absl::string_view text) {
  std::string shown(text);
  std::ranges::replace_if(shown, absl::ascii_iscntrl, ' ');
  return shown;
}

}  // namespace

int LineAt(const Source& source, int offset) {
  const absl::string_view before = absl::string_view(source.text).substr(0, offset);
  return source.first_line + static_cast<int>(std::ranges::count(before, '\n'));
}

std::string PointAt(const Source& source, int offset, absl::string_view message) {
  absl::string_view before = absl::string_view(source.text).substr(0, offset);
  absl::string_view after = absl::string_view(source.text).substr(before.size());
  before = absl::StripLeadingAsciiWhitespace(before.substr(before.rfind('\n') + 1));
  after = absl::StripTrailingAsciiWhitespace(after.substr(0, after.find('\n')));
  while (before.size() > kExcerptReach || (!before.empty() && ContinuesCharacter(before[0]))) {
    before.remove_prefix(1);
  }
  size_t end = std::min(after.size(), kExcerptReach);
  while (end < after.size() && ContinuesCharacter(after[end])) ++end;

  std::string text = source.file;
  if (source.first_line > 0) absl::StrAppend(&text, ":", LineAt(source, offset));
  absl::StrAppend(&text, ": ", message);
  if (before.empty() && after.empty()) return text;
  const size_t column = before.size() - std::ranges::count_if(before, ContinuesCharacter);
  return absl::StrCat(text, "\n    ", Printable(before), Printable(after.substr(0, end)), "\n    ",
                      std::string(column, ' '), "^");
}

}  // namespace lockstep::model
