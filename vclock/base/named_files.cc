#include "vclock/base/named_files.h"

#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <set>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"

namespace lockstep::vclock {
namespace {

// The script's language is unknown, so a word is cut in each of these ways: at quotes, as a shell
// would, and at all that separates a name from an option or from the rest of a list.
constexpr const char* kSeparators[] = {"'\"", "=", " \t\n;&|<>()`'\"", " \t\n;&|<>()`'\"=,:@[]{}"};

// Holds the place of a space that a backslash protects.
constexpr char kEscapedSpace[] = "\1";

void AddParts(const std::string& word, std::set<std::string>& parts) {
  parts.insert(word);
  const std::string marked = absl::StrReplaceAll(word, {{"\\ ", kEscapedSpace}});
  for (const char* separators : kSeparators) {
    for (const absl::string_view piece :
         absl::StrSplit(marked, absl::ByAnyChar(separators), absl::SkipEmpty())) {
      const std::string part = absl::StrReplaceAll(piece, {{kEscapedSpace, " "}});
      parts.insert(part);
      if (part.size() > 2 && part[0] == '-' && part[1] != '-') parts.insert(part.substr(2));
    }
  }
}

}  // namespace

std::vector<std::string> FilesNamedBy(const std::vector<std::string>& words,
                                      const std::string& folder,
                                      const std::vector<std::string>& environment) {
  using std::filesystem::path;
  const char* inherited = std::getenv("PATH");
  std::string search_path = inherited == nullptr ? "/usr/bin:/bin" : inherited;
  std::set<std::string> parts;
  for (const std::string& word : words) AddParts(word, parts);
  for (const std::string& entry : environment) {
    const std::string value = entry.substr(entry.find('=') + 1);
    if (entry.starts_with("PATH=")) {
      search_path = value;
    } else {
      AddParts(value, parts);
    }
  }

  std::error_code missing;
  std::vector<path> starts = {folder};
  for (const std::string& part : parts) {
    const path start = path(folder) / part;
    if (std::filesystem::is_directory(start, missing)) starts.push_back(start);
  }
  std::set<std::string> files;
  for (const std::string& part : parts) {
    for (const path& start : starts) {
      if (std::filesystem::is_regular_file(start / part, missing)) files.insert(start / part);
    }
    if (absl::StrContains(part, '/')) continue;
    for (const absl::string_view entry : absl::StrSplit(search_path, ':')) {
      const path program = path(folder) / std::string(entry) / part;
      if (std::filesystem::is_regular_file(program, missing) &&
          access(program.c_str(), X_OK) == 0) {
        files.insert(program);
        break;
      }
    }
  }
  return {files.begin(), files.end()};
}

}  // namespace lockstep::vclock
