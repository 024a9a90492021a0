#include "tester/text/source.h"

#include <algorithm>
#include <cstddef>
#include <numeric>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "vclock/base/terminal.h"

namespace lockstep::text {
namespace {

// Whole models come on one line, so only this many bytes on each side of the caret are shown.
constexpr size_t kExcerptReach = 70;
constexpr size_t kLongestQuote = 120;

bool ContinuesCharacter(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80; }

// Counts insertions, deletions, replacements and swaps of neighbours.
size_t EditDistance(absl::string_view a, absl::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<size_t> above = row;
  std::vector<size_t> two_above = row;
  for (size_t i = 1; i <= a.size(); ++i) {
    two_above.swap(above);
    above.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t replaced = above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1);
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, replaced});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], two_above[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

LineIndex::LineIndex(absl::string_view text) {
  for (size_t at = text.find('\n'); at != std::string::npos; at = text.find('\n', at + 1)) {
    ends_.push_back(static_cast<ptrdiff_t>(at));
  }
}

int LineIndex::At(ptrdiff_t offset) const {
  return static_cast<int>(std::ranges::lower_bound(ends_, offset) - ends_.begin()) + 1;
}

std::string FileLine(absl::string_view file, int64_t line) { return absl::StrCat(file, ":", line); }

std::string PointAt(const Source& source, int offset, absl::string_view message) {
  absl::string_view before = absl::string_view(source.text).substr(0, offset);
  absl::string_view after = absl::string_view(source.text).substr(before.size());
  const int64_t line = source.first_line + std::ranges::count(before, '\n');
  before = absl::StripLeadingAsciiWhitespace(before.substr(before.rfind('\n') + 1));
  after = absl::StripTrailingAsciiWhitespace(after.substr(0, after.find('\n')));
  while (before.size() > kExcerptReach || (!before.empty() && ContinuesCharacter(before[0]))) {
    before.remove_prefix(1);
  }
  size_t end = std::min(after.size(), kExcerptReach);
  while (end < after.size() && ContinuesCharacter(after[end])) ++end;

  std::string text = source.file;
  if (source.first_line > 0) absl::StrAppend(&text, ":", line);
  absl::StrAppend(&text, ": ", message);
  if (before.empty() && after.empty()) return text;
  const size_t column = before.size() - std::ranges::count_if(before, ContinuesCharacter);
  const std::string excerpt = vclock::OnOneLine(absl::StrCat(before, after.substr(0, end)));
  return absl::StrCat(text, "\n    ", excerpt, "\n    ", std::string(column, ' '), "^");
}

std::string OneLine(absl::string_view text) {
  std::string line = vclock::OnOneLine(text);
  absl::RemoveExtraAsciiWhitespace(&line);
  return line;
}

std::string Shortened(absl::string_view text) {
  std::string line = OneLine(text);
  if (line.size() <= kLongestQuote) return line;
  size_t end = kLongestQuote;
  while (end > 0 && ContinuesCharacter(line[end])) --end;
  return line.substr(0, end) + "...";
}

std::optional<std::string> NearestName(absl::string_view name,
                                       const std::vector<std::string>& candidates) {
  const std::string wanted = absl::AsciiStrToLower(name);
  std::optional<std::string> nearest;
  size_t too_far = std::min<size_t>((name.size() + 1) / 3, 3) + 1;
  for (const std::string& candidate : candidates) {
    if (std::max(name.size(), candidate.size()) - std::min(name.size(), candidate.size()) >=
        too_far) {
      continue;
    }
    const size_t distance = EditDistance(wanted, absl::AsciiStrToLower(candidate));
    if (distance < too_far) {
      too_far = distance;
      nearest = candidate;
    }
  }
  return nearest;
}

std::string Suggestion(absl::string_view name, const std::vector<std::string>& candidates) {
  const std::optional<std::string> nearest = NearestName(name, candidates);
  return nearest ? absl::StrCat("; did you mean '", *nearest, "'?") : "";
}

}  // namespace lockstep::text
