// Reads a TOML file of limited size. `kind` names it in errors: "spec", say.
#ifndef TESTER_TEXT_TOML_FILE_H_
#define TESTER_TEXT_TOML_FILE_H_

#include <cerrno>
#include <cstring>
#include <fstream>
#include <string>

#include "absl/strings/str_split.h"
#include "tester/text/table_reader.h"

namespace lockstep::toml_file {

inline constexpr size_t kMaxFileBytes = size_t{1} << 20;
inline constexpr size_t kMaxLineBytes = size_t{16} << 10;  // toml++ recurses for each dot in a key.

// It stops one byte past the limit.
inline absl::StatusOr<std::string> ReadTomlText(const std::string& path, absl::string_view kind) {
  std::ifstream file(path, std::ios::binary);
  std::string text(kMaxFileBytes + 1, '\0');
  file.read(text.data(), static_cast<std::streamsize>(text.size()));
  if (!file.is_open() || file.bad()) {
    return absl::NotFoundError(
        absl::StrCat(path, ": cannot read the ", kind, ": ", strerror(errno)));
  }
  text.resize(file.gcount());
  return text;
}

inline absl::StatusOr<toml::table> ParseToml(absl::string_view text, const std::string& path,
                                             absl::string_view kind) {
  if (text.size() > kMaxFileBytes) {
    return absl::InvalidArgumentError(absl::StrCat(path, ": a ", kind, " can have 1 MiB at most"));
  }
  int number = 0;
  for (const absl::string_view line : absl::StrSplit(text, '\n')) {
    ++number;
    if (line.size() <= kMaxLineBytes) continue;
    return absl::InvalidArgumentError(
        absl::StrCat(path, ":", number, ": a line of a ", kind, " can have 16 KiB at most"));
  }
  toml::parse_result parsed = toml::parse(std::string_view(text.data(), text.size()));
  if (parsed) return std::move(parsed).table();
  return absl::InvalidArgumentError(absl::StrCat(
      path, ":", parsed.error().source().begin.line, ": a ", kind,
      " is TOML in UTF-8, and this is not: ", std::string(parsed.error().description())));
}

}  // namespace lockstep::toml_file

#endif  // TESTER_TEXT_TOML_FILE_H_
