// Turns the bytes of a file into text.
#ifndef TESTER_TEXT_ENCODING_H_
#define TESTER_TEXT_ENCODING_H_

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace lockstep::text {

// What becomes of a byte that is not of a file's 8-bit encoding, or of all if that is unknown.
enum class StrayBytes {
  kRefuse,
  kKeep,  // For a language of ASCII, whose comments may be in any encoding.
};

// With plain line ends and no byte-order mark. The encoding is found as XML prescribes: from a
// byte-order mark, the width of the first character or an XML declaration, or else it is UTF-8.
absl::StatusOr<std::string> ToUtf8(absl::string_view bytes, const std::string& path,
                                   StrayBytes stray = StrayBytes::kRefuse);

}  // namespace lockstep::text

#endif  // TESTER_TEXT_ENCODING_H_
