#include "tester/adapter/process/last_words.h"

#include <algorithm>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"

namespace lockstep::adapter {

std::vector<std::string> LastLines(const std::string& tail) {
  constexpr int kTailLines = 10;
  std::vector<std::string> lines = absl::StrSplit(tail, absl::ByAnyChar("\r\n"), absl::SkipEmpty());
  lines.erase(lines.begin(), lines.end() - std::min<ptrdiff_t>(std::ssize(lines), kTailLines));
  for (std::string& line : lines) {
    line = absl::StrReplaceAll(absl::Utf8SafeCHexEscape(line),
                               {{"\\\"", "\""}, {"\\'", "'"}, {"\\\\", "\\"}, {"\\t", "\t"}});
  }
  return lines;
}

}  // namespace lockstep::adapter
