#include "vclock/base/terminal.h"

#include "absl/strings/ascii.h"

namespace lockstep::vclock {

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

}  // namespace lockstep::vclock
