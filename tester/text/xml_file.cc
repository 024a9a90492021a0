#include "tester/text/xml_file.h"

#include <iconv.h>

#include <algorithm>
#include <cstdint>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "vclock/base/files.h"
#include "vclock/base/status_macros.h"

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
  const std::string declared = start.child("xml").attribute("encoding").value();
  const bool is_utf8 = declared.empty() || absl::StartsWith(bytes, kByteOrderMark) ||
                       absl::StartsWithIgnoreCase(declared, "UTF");
  return is_utf8 ? "UTF-8" : declared;
}

struct DepthCheck : pugi::xml_tree_walker {
  bool for_each(pugi::xml_node& node) override {
    last = node;
    return depth() < kMaxXmlDepth;
  }

  pugi::xml_node last;
};

}  // namespace

absl::StatusOr<std::string> ToUtf8(absl::string_view bytes, const std::string& path) {
  const std::string encoding = EncodingOf(bytes);
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<intptr_t>(converter) == -1) {
    return absl::InvalidArgumentError(
        absl::StrCat(path, ":1: unknown encoding '", encoding, "'; save the file as UTF-8"));
  }
  std::string text((encoding == "UTF-8" ? 1 : 3) * bytes.size(), '\0');
  char* from = const_cast<char*>(bytes.data());  // iconv does not write to it.
  char* to = text.data();
  size_t unread = bytes.size();
  size_t room = text.size();
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  text.resize(text.size() - room);
  text =
      absl::StrReplaceAll(absl::StripPrefix(text, kByteOrderMark), {{"\r\n", "\n"}, {"\r", "\n"}});
  if (unread == 0) return text;
  return absl::InvalidArgumentError(
      absl::StrCat(path, ":", std::ranges::count(text, '\n') + 1, ": this line is not ", encoding,
                   "; save the file as UTF-8, or name its encoding in <?xml ...?>"));
}

absl::string_view LocalName(absl::string_view name) { return name.substr(name.rfind(':') + 1); }

absl::StatusOr<XmlFile> XmlFile::Read(const std::string& path) {
  ASSIGN_OR_RETURN(const std::string bytes, vclock::ReadFile(path, kMaxXmlBytes));
  return Parse(bytes, path);
}

absl::StatusOr<XmlFile> XmlFile::Parse(absl::string_view bytes, const std::string& path) {
  RETURN_IF_ERROR(vclock::CheckFileSize(bytes, path, kMaxXmlBytes));
  ASSIGN_OR_RETURN(const std::string text, ToUtf8(bytes, path));

  XmlFile file;
  file.path_ = path;
  for (size_t at = text.find('\n'); at != std::string::npos; at = text.find('\n', at + 1)) {
    file.line_ends_.push_back(static_cast<ptrdiff_t>(at));
  }
  file.document_ = std::make_unique<pugi::xml_document>();
  const pugi::xml_parse_result parsed = file.document_->load_buffer(
      text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
  if (!parsed) {
    return absl::InvalidArgumentError(absl::StrCat(file.PlaceAt(parsed.offset), ": not valid XML: ",
                                                   absl::AsciiStrToLower(parsed.description())));
  }
  if (DepthCheck check; !file.document_->traverse(check)) {
    return absl::InvalidArgumentError(absl::StrCat(
        file.Place(check.last), ": elements are nested more than ", kMaxXmlDepth, " deep"));
  }
  return file;
}

int XmlFile::LineAt(ptrdiff_t offset) const {
  return static_cast<int>(std::ranges::lower_bound(line_ends_, offset) - line_ends_.begin()) + 1;
}

std::string XmlFile::PlaceAt(ptrdiff_t offset) const {
  return absl::StrCat(path_, ":", LineAt(offset));
}

}  // namespace lockstep::text
