#include "vclock/base/terminal.h"

#include <cstdio>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"

namespace lockstep::vclock {

void Warn(const std::string& message) { std::fprintf(stderr, "lockstep: %s\n", message.c_str()); }

std::string OnOneLine(absl::string_view text) {
  std::string line;
  for (const unsigned char byte : text) {
    if (line.ends_with('\xc2') && byte >= 0x80 && byte <= 0x9f) {
      line.back() = ' ';  // U+0080 to U+009F are controls too.
    } else {
      line += absl::ascii_iscntrl(byte) ? ' ' : static_cast<char>(byte);
    }
  }
  return line;
}

std::string EscapeControls(absl::string_view text) {
  return absl::StrReplaceAll(absl::Utf8SafeCHexEscape(text),
                             {{"\\\"", "\""}, {"\\'", "'"}, {"\\\\", "\\"}, {"\\t", "\t"}});
}

}  // namespace lockstep::vclock
