#include "tester/text/encoding.h"

#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "pugixml.hpp"
#include "tester/text/source.h"

namespace lockstep::text {
namespace {

constexpr absl::string_view kByteOrderMark = "\xEF\xBB\xBF";

// As iconv names it. pugixml knows only Unicode and Latin-1, but tools also write windows-1252.
std::string EncodingOf(absl::string_view bytes) {
  const absl::string_view head = bytes.substr(0, 256);
  pugi::xml_document start;
  const pugi::xml_encoding found =
      start.load_buffer(head.data(), head.size(), pugi::parse_declaration).encoding;
  if (found == pugi::encoding_utf16_le) return "UTF-16LE";
  if (found == pugi::encoding_utf16_be) return "UTF-16BE";
  if (found == pugi::encoding_utf32_le) return "UTF-32LE";
  if (found == pugi::encoding_utf32_be) return "UTF-32BE";
  // pugixml knows the width only of a '<', but XTA starts with any ASCII.
  if (head.size() >= 2 && (head[0] == '\0') != (head[1] == '\0')) {
    return head[0] == '\0' ? "UTF-16BE" : "UTF-16LE";
  }
  const std::string declared = start.child("xml").attribute("encoding").value();
  // The declaration has been read as 8-bit text, so it is wrong if it names a wide form of Unicode.
  for (const absl::string_view unicode : {"UTF", "UCS", "UNICODE"}) {
    if (absl::StartsWithIgnoreCase(declared, unicode)) return "UTF-8";
  }
  return declared.empty() || absl::StartsWith(bytes, kByteOrderMark) ? "UTF-8" : declared;
}

std::string Plain(absl::string_view text) {
  return absl::StrReplaceAll(absl::StripPrefix(text, kByteOrderMark),
                             {{"\r\n", "\n"}, {"\r", "\n"}});
}

}  // namespace

absl::StatusOr<std::string> ToUtf8(absl::string_view bytes, const std::string& path,
                                   StrayBytes stray) {
  const std::string encoding = EncodingOf(bytes);
  const bool is_wide = encoding.starts_with("UTF-16") || encoding.starts_with("UTF-32");
  const bool keeps = stray == StrayBytes::kKeep && !is_wide;
  if (keeps && encoding == "UTF-8") return Plain(bytes);
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<intptr_t>(converter) == -1) {
    if (keeps) return Plain(bytes);
    return InvalidAt(FileLine(path, 1), "unknown encoding '", encoding,
                     "'; save the file as UTF-8");
  }
  std::string text((encoding == "UTF-8" ? 1 : 3) * bytes.size(), '\0');
  char* from = const_cast<char*>(bytes.data());  // iconv does not write to it.
  char* to = text.data();
  size_t unread = bytes.size();
  size_t room = text.size();
  while (iconv(converter, &from, &unread, &to, &room) == static_cast<size_t>(-1)) {
    if (!keeps || errno == E2BIG || room == 0 || unread == 0) break;
    *to++ = *from++;
    --room;
    --unread;
  }
  iconv_close(converter);
  text = Plain({text.data(), text.size() - room});
  if (unread == 0) return text;
  return InvalidAt(FileLine(path, std::ranges::count(text, '\n') + 1), "this line is not ",
                   encoding, "; save the file as UTF-8, or name its encoding in <?xml ...?>");
}

}  // namespace lockstep::text
